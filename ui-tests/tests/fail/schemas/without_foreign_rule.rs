use cascade::prelude::*;

#[fact]
struct Hit;

#[reducer(on = Hit)]
fn flinch() {}

#[cascade::schema(Hit, without = [flinch])]
struct Game;

fn main() {}
