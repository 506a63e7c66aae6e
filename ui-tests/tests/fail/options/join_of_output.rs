use cascade::prelude::*;

#[fact]
struct Hit;

#[output]
struct Armour(u32);

#[reduce_when(Hit, Armour)]
fn absorb(_: &Hit, _: &Armour) {}

fn main() {}
