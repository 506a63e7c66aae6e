use cascade::prelude::*;

#[fact]
struct Walk {
    #[priority]
    urgency: f32,
}

fn main() {}
