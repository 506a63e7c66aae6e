use cascade::prelude::*;

#[event]
struct Said(std::rc::Rc<str>);

fn main() {}
