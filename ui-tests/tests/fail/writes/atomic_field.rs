use std::sync::atomic::AtomicU32;

use cascade::prelude::*;

#[output]
struct Health(AtomicU32);

fn main() {}
