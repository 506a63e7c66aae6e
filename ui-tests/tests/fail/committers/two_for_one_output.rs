use cascade::prelude::*;

#[cascade::feature]
mod combat {
    use super::*;

    #[fact]
    pub struct Hit;

    #[fact]
    pub struct Heal;

    #[output]
    pub struct Health(u32);

    #[committer]
    fn wound(_: &Hit, health: &Health) -> Health {
        Health(health.0 - 1)
    }

    #[committer]
    fn heal(_: &Heal, health: &Health) -> Health {
        Health(health.0 + 1)
    }
}

#[cascade::schema(combat)]
struct Game;

fn main() {}
