use cascade::prelude::*;

#[output]
struct Mana(u32);

#[committer(each_tick)]
fn regenerate(mana: &mut Mana) {
    mana.0 += 1;
}

fn main() {}
