use cascade::prelude::*;

#[fact]
struct Seen;

#[output]
struct Visible(bool);

#[committer(also_when_missing = Seen)]
fn reveal(_: &Seen) -> Visible {
    Visible(true)
}

fn main() {}
