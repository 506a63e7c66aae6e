use cascade::prelude::*;

#[fact]
struct Hit;

type Blow = Hit;

#[output(affected_by = [Hit, Blow])]
struct Health(u32);

fn main() {}
