use std::cell::Cell;

use cascade::prelude::*;

#[output]
struct Health(Cell<u32>);

fn main() {}
