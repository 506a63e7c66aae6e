use cascade::prelude::*;

#[output]
struct Health(u32);

#[cascade::schema(Health)]
struct Base;

#[cascade::schema(Base)]
struct Expansion;

fn main() {}
