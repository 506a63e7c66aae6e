use cascade::prelude::*;

#[output]
struct Purse(i32);

#[invariant]
fn solvent(purse: &Purse) {
    assert!(purse.0 >= 0);
}

fn main() {}
