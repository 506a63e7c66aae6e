use cascade::prelude::*;

#[invariant]
fn bounded(state: State) -> bool {
    state.entity_count() < 1000
}

fn main() {}
