use cascade::prelude::*;

#[fact(set, bag)]
struct Sting;

fn main() {}
