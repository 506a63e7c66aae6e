use cascade::prelude::*;

#[fact]
struct Bankrupt;

#[output]
struct Purse(i32);

#[invariant]
fn solvent(purse: &Purse, _: Emit<Bankrupt>) -> bool {
    purse.0 >= 0
}

fn main() {}
