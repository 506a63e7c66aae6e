use cascade::prelude::*;

#[fact]
struct Hit;

#[reducer(on = Hit)]
fn flinch(_: &Hit, _seconds: f32) {}

fn main() {}
