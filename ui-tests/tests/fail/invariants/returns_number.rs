use cascade::prelude::*;

#[output]
struct Purse(i32);

#[invariant]
fn solvent(purse: &Purse) -> i32 {
    purse.0
}

fn main() {}
