use cascade::prelude::*;

struct Fire;

#[fact]
struct Damage<Element>(std::marker::PhantomData<Element>);

#[reducer(on = Damage<Fire>)]
fn burn() {}

fn main() {}
