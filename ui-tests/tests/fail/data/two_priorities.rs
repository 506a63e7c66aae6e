use cascade::prelude::*;

#[fact]
struct Walk {
    #[priority]
    urgency: u8,
    #[priority]
    rank: u8,
}

fn main() {}
