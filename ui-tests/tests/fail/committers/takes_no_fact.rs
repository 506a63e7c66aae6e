use cascade::prelude::*;

#[output]
struct Age(u32);

#[committer]
fn grow(age: &Age) -> Age {
    Age(age.0 + 1)
}

fn main() {}
