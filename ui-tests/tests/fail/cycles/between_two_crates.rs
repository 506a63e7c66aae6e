#[cascade::schema(armour::rules, thorns::rules)]
struct Game;

fn main() {}
