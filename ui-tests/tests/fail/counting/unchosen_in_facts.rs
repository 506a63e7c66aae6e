use cascade::prelude::*;

#[fact]
struct Bite;

#[reduce_when(Bite)]
fn bleed(_: Facts<Bite>) {}

fn main() {}
