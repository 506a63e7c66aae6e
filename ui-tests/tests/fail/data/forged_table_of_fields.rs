use cascade::__private::{OwnOps, Shape};

fn main() {
    Shape::of_struct::<String>("", &[], OwnOps::NONE, false);
}
