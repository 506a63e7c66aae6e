use cascade::prelude::*;

#[fact]
struct Attack(Entity);

#[output]
struct Health(u32);

#[reducer(on = Attack)]
fn wound(attack: &Attack, state: State) {
    state.get::<Health>(attack.0).unwrap().0 -= 1;
}

fn main() {}
