use cascade::prelude::*;

#[fact]
struct Walk {
    #[index]
    to: u32,
}

fn main() {}
