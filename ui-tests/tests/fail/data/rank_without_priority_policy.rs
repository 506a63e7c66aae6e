use cascade::prelude::*;

#[fact]
struct Walk;

#[fact]
struct Teleport;

#[output(affected_by = [Walk, Teleport(priority = 1)])]
struct Position(i32);

fn main() {}
