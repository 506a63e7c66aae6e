use cascade::prelude::*;

#[fact]
struct Quake;

#[output]
struct Health(u32);

#[reducer(on = Quake)]
fn shake(state: State) {
    state.query::<&mut Health>();
}

fn main() {}
