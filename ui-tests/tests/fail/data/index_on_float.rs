use cascade::prelude::*;

#[output]
struct Height(#[index] f32);

fn main() {}
