use cascade::prelude::*;

#[output]
struct Armour;

type Mail = Armour;

#[output(requires = [Armour, Mail])]
struct Health(u32);

#[reducer(each_tick)]
fn recruit(_: Spawn<(Health, Armour)>) {}

fn main() {}
