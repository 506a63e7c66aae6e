use cascade::prelude::*;

#[fact(set)]
struct Hit;

#[fact]
struct Heal;

#[output(affected_by = [Hit, Heal])]
struct Health(usize);

#[committer]
fn wound(hits: Facts<Hit>, health: &Health) -> Health {
    Health(health.0 - hits.len())
}

fn main() {}
