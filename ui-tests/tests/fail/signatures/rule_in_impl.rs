use cascade::prelude::*;

#[fact]
struct Hit;

struct Combat;

impl Combat {
    #[reducer(on = Hit)]
    fn flinch(_: &Hit) {}
}

fn main() {}
