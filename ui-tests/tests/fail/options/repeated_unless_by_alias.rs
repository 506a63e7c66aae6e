use cascade::prelude::*;

#[fact]
struct Hit;

type Blow = Hit;

#[veto(Destroy, unless = [Hit, Blow])]
fn spare() -> bool {
    true
}

fn main() {}
