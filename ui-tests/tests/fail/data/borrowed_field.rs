use cascade::prelude::*;

#[fact]
struct Said<'a>(&'a str);

#[reducer(on = Said)]
fn listen(_: &Said) {}

fn main() {}
