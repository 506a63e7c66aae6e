use cascade::prelude::*;

#[fact]
struct Walk;

#[fact]
struct Blocked;

#[veto(Walk)]
fn forbid() -> Option<Blocked> {
    Some(Blocked)
}

fn main() {}
