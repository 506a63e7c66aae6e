use cascade::prelude::*;

#[fact]
struct Hit;

#[reduce_when(Hit, Hit)]
fn combine() {}

fn main() {}
