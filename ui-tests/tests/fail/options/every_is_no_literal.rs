use cascade::prelude::*;

const PERIOD: u32 = 4;

#[reducer(each_tick, every = PERIOD)]
fn think() {}

fn main() {}
