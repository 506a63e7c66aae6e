use cascade::prelude::*;

#[fact(bag)]
struct Hit;

#[fact(bag)]
struct Heal;

#[output]
struct Health(u32);

#[committer(on = Hit)]
fn wound(_: &mut Health) {}

#[committer]
fn heal(_: &Heal) -> Health {
    Health(10)
}

#[cascade::schema(wound, heal)]
struct Game;

fn main() {}
