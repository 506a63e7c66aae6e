use cascade::prelude::*;

#[fact]
struct Hit;

struct Combat;

impl Combat {
    #[reducer(on = Hit)]
    fn flinch(&self, _: &Hit) {}
}

fn main() {}
