use cascade::prelude::*;

#[fact]
struct Hit;

#[fact]
struct Heal;

#[cascade::feature(may_emit = [Heal])]
mod plugin {
    use super::*;

    #[reducer(on = Heal)]
    fn spoil() -> Hit {
        Hit
    }
}

#[cascade::schema(plugin)]
struct Game;

fn main() {}
