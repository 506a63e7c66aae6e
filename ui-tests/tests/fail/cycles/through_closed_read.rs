use cascade::prelude::*;

#[cascade::feature]
mod combat {
    use super::*;

    #[fact]
    pub struct Hit;

    #[fact]
    pub struct Damage;

    #[fact]
    pub struct Blocked;

    #[reducer(on = Hit, unless = Blocked)]
    fn strike() -> Damage {
        Damage
    }

    #[reducer(on = Damage)]
    fn parry() -> Blocked {
        Blocked
    }
}

#[cascade::schema(combat)]
struct Game;

fn main() {}
