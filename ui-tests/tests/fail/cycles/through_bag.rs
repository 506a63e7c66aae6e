use cascade::prelude::*;

#[cascade::feature]
mod combat {
    use super::*;

    #[fact(bag)]
    pub struct Damage(u32);

    #[reducer(on = Damage)]
    fn echo(damage: &Damage) -> Damage {
        Damage(damage.0 / 2)
    }
}

#[cascade::schema(combat)]
struct Game;

fn main() {}
