use cascade::prelude::*;

#[fact]
struct Bite;

#[reduce_batch_when(Bite)]
fn bleed(_: Batch<(Entity, Facts<Bite>)>) {}

fn main() {}
