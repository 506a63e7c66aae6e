use cascade::prelude::*;

// However it is spelt.
#[fact]
#[r#repr(C, packed)]
struct Packet(u8, u32);

fn main() {}
