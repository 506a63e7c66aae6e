use cascade::prelude::*;

#[cascade::feature(agian = [Damage])]
mod combat {
    use super::*;

    #[fact(bag)]
    pub struct Damage;

    #[reducer(on = Damage)]
    fn echo() -> Damage {
        Damage
    }
}

#[cascade::schema(combat)]
struct Game;

fn main() {}
