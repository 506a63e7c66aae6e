use cascade::prelude::*;

#[veto]
fn forbid() -> bool {
    true
}

fn main() {}
