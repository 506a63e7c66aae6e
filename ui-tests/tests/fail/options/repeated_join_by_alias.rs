use cascade::prelude::*;

#[fact]
struct Hit;

type Blow = Hit;

#[reduce_when(Hit, any(Destroy, Blow))]
fn combine() {}

fn main() {}
