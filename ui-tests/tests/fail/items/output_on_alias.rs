use cascade::prelude::*;

#[output]
type Health = u32;

fn main() {}
