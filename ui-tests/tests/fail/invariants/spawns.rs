use cascade::prelude::*;

#[output]
struct Bankrupt;

#[output]
struct Purse(i32);

#[invariant]
fn solvent(purse: &Purse, _: Spawn<Bankrupt>) -> bool {
    purse.0 >= 0
}

fn main() {}
