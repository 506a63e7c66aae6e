use cascade::prelude::*;

#[fact]
struct Hit;

#[event]
struct Victory;

#[cascade::feature(may_emit = [])]
mod plugin {
    use super::*;

    #[reducer(on = Hit)]
    fn boast(_: Publish<Victory>) {}
}

#[cascade::schema(plugin)]
struct Game;

fn main() {}
