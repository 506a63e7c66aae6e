use cascade::prelude::*;

#[fact]
#[repr(C, packed)]
struct Packet(u8, u32);

fn main() {}
