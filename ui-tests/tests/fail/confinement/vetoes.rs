use cascade::prelude::*;

#[fact]
struct Hit;

#[cascade::feature(may_emit = [])]
mod plugin {
    use super::*;

    #[veto(Hit)]
    fn shield() -> bool {
        true
    }
}

#[cascade::schema(plugin)]
struct Game;

fn main() {}
