use cascade::prelude::*;

#[fact]
struct Hit;

#[cascade::feature(may_emit = [])]
mod plugin {
    use super::*;

    #[reducer(on = Hit)]
    fn smite() -> Destroy {
        Destroy
    }
}

#[cascade::schema(plugin)]
struct Game;

fn main() {}
