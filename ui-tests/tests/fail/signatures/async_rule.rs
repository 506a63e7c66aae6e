use cascade::prelude::*;

#[fact]
struct Hit;

#[reducer(on = Hit)]
async fn flinch() {}

fn main() {}
