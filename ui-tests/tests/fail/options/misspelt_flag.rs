use cascade::prelude::*;

#[reducer(each_tik)]
fn think() {}

fn main() {}
