use cascade::__private::{ByValue, Field, OwnOps, Shape};

fn main() {
    Field::<String>::of(ByValue).at("", std::ptr::null_mut(), std::ptr::null_mut());
    Shape::of_struct::<String>("", &[], OwnOps::NONE, false);
}
