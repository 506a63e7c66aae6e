use cascade::prelude::*;

struct Map;

#[fact]
struct Walk;

#[reducer(on = Walk)]
fn collide(_: &Walk, _: &Map) {}

fn main() {}
