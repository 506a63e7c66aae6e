#[cascade::schema(strict::forgetful, without = [strict::forgetful::listed])]
struct Game;

fn main() {}
