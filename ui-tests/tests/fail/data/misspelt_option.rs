use cascade::prelude::*;

#[fact]
struct Hit;

#[output(afected_by = Hit)]
struct Health(u32);

#[committer]
fn wound(_: &Hit) -> Health {
    Health(0)
}

fn main() {}
