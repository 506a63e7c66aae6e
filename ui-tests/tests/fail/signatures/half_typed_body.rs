use cascade::prelude::*;

#[cascade::feature]
mod combat {
    use super::*;

    #[fact]
    pub struct Hit(pub u32);

    #[reducer(on = Hit)]
    pub fn flinch(hit: &Hit) {
        let _ = hit.;
    }
}

#[cascade::schema(combat)]
struct Game;

fn main() {
    combat::flinch(&combat::Hit(1));
}
