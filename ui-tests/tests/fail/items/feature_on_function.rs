#[cascade::feature]
fn combat() {}

fn main() {}
