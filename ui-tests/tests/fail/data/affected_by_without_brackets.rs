use cascade::prelude::*;

#[fact]
struct Walk;

#[fact]
struct Teleport;

#[output(affected_by = Walk, Teleport)]
struct Position(i32);

fn main() {}
