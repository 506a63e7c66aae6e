#![deny(dead_code)]

mod combat {
    use cascade::prelude::*;

    #[fact]
    pub struct Hit;

    #[reducer(on = Hit)]
    fn flinch() {}

    #[reducer(on = Hit)]
    fn forgotten() {}

    cascade::register!(flinch);
}

#[cascade::schema(combat)]
struct Game;

fn main() {
    cascade::Simulation::new(Game).emit(cascade::Entity::GLOBAL, combat::Hit);
}
