use cascade::prelude::*;

#[output]
struct Health(u32);

#[output]
struct Block(u32);

#[committer(on_change = Health)]
fn crumble(block: &mut Block) {
    block.0 = 0;
}

fn main() {}
