use cascade::prelude::*;

#[cascade::feature]
mod combat {
    use super::*;

    #[fact]
    pub struct Hit;

    #[output]
    pub struct Health(u32);

    #[reducer(on = Hit)]
    fn wound(_: Emit<Health>) {}
}

#[cascade::schema(combat)]
struct Game;

fn main() {
    Simulation::new(Game);
}
