use cascade::prelude::*;

#[fact]
struct Walk;

#[fact]
struct Step;

#[reduce_batch_when(Walk)]
fn plan(_: Batch<(&Walk,)>) -> Step {
    Step
}

fn main() {}
