use cascade::prelude::*;

#[reduce_when()]
fn combine() {}

fn main() {}
