use cascade::prelude::*;

#[cascade::feature]
mod combat {
    use super::*;

    #[fact]
    pub struct Hit;

    #[output(affected_by = Hit)]
    pub struct Health(u32);
}

#[cascade::schema(combat)]
struct Game;

fn main() {}
