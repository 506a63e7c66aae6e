use cascade::prelude::*;

#[cascade::feature]
mod combat {
    use super::*;

    #[fact]
    pub struct Hit;

    #[fact]
    pub struct Blocked;

    #[reducer(on = Hit, unles = Blocked)]
    pub fn flinch(_: &Hit) {}
}

#[cascade::schema(combat)]
struct Game;

fn main() {
    combat::flinch(&combat::Hit);
}
