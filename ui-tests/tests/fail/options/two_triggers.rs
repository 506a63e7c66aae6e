use cascade::prelude::*;

#[fact]
struct Hit;

#[fact]
struct Burn;

#[reducer(on = [Hit, Burn])]
fn flinch() {}

fn main() {}
