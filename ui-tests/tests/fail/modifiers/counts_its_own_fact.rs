use cascade::prelude::*;

#[fact(bag)]
struct Hit(u32);

#[modifier(Hit)]
fn share(hit: Hit, all: Facts<Hit>) -> Hit {
    Hit(hit.0 / all.len() as u32)
}

#[cascade::schema(share)]
struct Game;

fn main() {}
