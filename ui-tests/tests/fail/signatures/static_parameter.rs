use cascade::prelude::*;

#[fact]
struct Hit;

#[reducer(on = Hit)]
fn remember(_: State<'static>) {}

fn main() {}
