use cascade::prelude::*;

#[fact]
struct Hit;

#[reducer(on = Hit)]
fn flinch<S: cascade::Output>(_: &S) {}

fn main() {}
