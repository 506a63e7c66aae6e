use std::sync::{Arc, Mutex};

use cascade::prelude::*;

#[output]
struct Health(Arc<Mutex<u32>>);

fn main() {}
