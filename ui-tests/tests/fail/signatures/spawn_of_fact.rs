use cascade::prelude::*;

#[fact]
struct Hit;

#[reducer(on = Destroy)]
fn burst(shards: Spawn<(Hit,)>) {
    shards.spawn((Hit,));
}

fn main() {}
