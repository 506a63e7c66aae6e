use cascade::prelude::*;

#[fact]
struct Hit;

#[output]
struct Gold(u32);

#[cascade::feature(may_emit = [])]
mod plugin {
    use super::*;

    #[reducer(on = Hit)]
    fn mint(_: Spawn<(Gold,)>) {}
}

#[cascade::schema(plugin)]
struct Game;

fn main() {}
