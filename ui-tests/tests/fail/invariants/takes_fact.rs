use cascade::prelude::*;

#[fact]
struct Pay;

#[output]
struct Purse(i32);

#[invariant]
fn solvent(purse: &Purse, _: &Pay) -> bool {
    purse.0 >= 0
}

fn main() {}
