use cascade::prelude::*;

#[fact(set)]
struct Hit;

#[output]
struct Health(u32);

#[committer(on = Hit)]
fn wound(_: &Hit) -> Health {
    Health(0)
}

fn main() {}
