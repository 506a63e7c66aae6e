use cascade::prelude::*;

#[fact]
struct Hit;

#[fact(set)]
struct Heal;

#[output(affected_by = [Hit, Heal])]
struct Health(usize);

#[committer]
fn wound(_: &Hit, heals: Facts<Heal>) -> Health {
    Health(heals.len())
}

fn main() {}
