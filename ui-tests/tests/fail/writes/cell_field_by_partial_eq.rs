use std::cell::Cell;

use cascade::prelude::*;

#[output]
struct Health(#[value(partial_eq)] Cell<u32>);

fn main() {}
