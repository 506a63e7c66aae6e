use cascade::prelude::*;

#[output]
struct Texture(u32);

impl Drop for Texture {
    fn drop(&mut self) {}
}

#[cascade::schema(Texture)]
struct Game;

fn main() {}
