use cascade::prelude::*;

#[output]
struct Health(u32);

#[output]
struct Block(u32);

#[reducer(on_change = [Health, Block])]
fn flinch() {}

fn main() {}
