use cascade::prelude::*;

#[fact]
struct Walk;

#[reduce_batch_when(Walk)]
fn plan(_: Batch<(&Walk,)>, _: Entity) {}

fn main() {}
