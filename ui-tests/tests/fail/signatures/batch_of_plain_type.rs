use cascade::prelude::*;

#[fact]
struct Hit;

#[reduce_batch_when(Hit)]
fn cull(hits: Batch<(Entity, &u32)>, destroy: Emit<Destroy>) {
    for (victim, _) in hits {
        destroy.emit(victim, Destroy);
    }
}

fn main() {}
