use cascade::prelude::*;

// In the expansion, this name is the runtime's.
mod __cascade {
    pub type Site = [usize; 6];
}

#[fact]
struct Hit(__cascade::Site);

fn main() {}
