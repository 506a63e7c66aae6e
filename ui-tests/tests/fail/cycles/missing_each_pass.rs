use cascade::prelude::*;

#[cascade::feature(again = [Hit])]
mod combat {
    use super::*;

    #[fact]
    pub struct Hit;

    #[fact]
    pub struct Guard;

    #[reduce_when(Hit, Guard)]
    fn riposte() -> Hit {
        Hit
    }
}

#[cascade::schema(combat)]
struct Game;

fn main() {}
