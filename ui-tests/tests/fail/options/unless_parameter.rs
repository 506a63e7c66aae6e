use cascade::prelude::*;

#[fact]
struct Hit;

type Blow = Hit;

#[reduce_batch_when(Destroy, unless = Blow)]
fn mourn(_: Batch<(Entity, &Hit)>) {}

fn main() {}
