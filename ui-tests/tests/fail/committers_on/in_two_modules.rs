use cascade::prelude::*;

#[fact(bag)]
struct Hit;

#[fact(bag)]
struct Heal;

#[output]
struct Health(u32);

#[committer(on = Hit)]
fn wound(_: &mut Health) {}

#[cascade::feature]
mod potions {
    use super::*;

    #[committer(on = Heal)]
    fn heal(_: &mut Health) {}
}

#[cascade::schema(wound, potions)]
struct Game;

fn main() {}
