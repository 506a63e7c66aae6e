use cascade::prelude::*;

#[fact]
struct Turn;

#[cascade::feature(may_read = [Turn])]
mod opponent {
    use super::*;

    #[reducer(on = Turn)]
    fn peek(_: State) {}
}

#[cascade::schema(opponent)]
struct Game;

fn main() {}
