use cascade::prelude::*;

#[fact]
struct Hit;

#[reduce_when(Hit, any())]
fn combine() {}

fn main() {}
