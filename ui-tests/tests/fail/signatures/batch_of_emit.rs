use cascade::prelude::*;

#[fact]
struct Hit;

#[reduce_batch_when(Hit)]
fn cull(hits: Batch<(Entity, Emit<Destroy>)>) {
    hits.for_each(|(victim, destroy)| destroy.emit(victim, Destroy));
}

fn main() {}
