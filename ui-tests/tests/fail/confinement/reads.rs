use cascade::prelude::*;

#[fact]
struct Turn;

#[output]
struct Hand(u32);

#[cascade::feature(may_read = [Turn])]
mod opponent {
    use super::*;

    #[reducer(on = Turn)]
    fn peek(_: &Hand) {}
}

#[cascade::schema(opponent)]
struct Game;

fn main() {}
