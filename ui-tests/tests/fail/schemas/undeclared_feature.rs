#[cascade::schema(combat)]
struct Game;

fn main() {}
