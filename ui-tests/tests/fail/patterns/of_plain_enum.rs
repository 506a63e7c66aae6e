use cascade::prelude::*;

enum Plain {
    Rest,
}

#[reducer(on = Plain::Rest)]
fn flinch() {}

fn main() {}
