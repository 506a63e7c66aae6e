#[cascade::schema()]
mod game {}

fn main() {}
