use cascade::prelude::*;

#[fact(set)]
struct Hit;

#[fact(set)]
struct Heal;

#[output(affected_by = Hit)]
struct Health(usize);

#[committer]
fn wound(hits: Facts<Hit>, heals: Facts<Heal>) -> Health {
    Health(heals.len() - hits.len())
}

fn main() {}
