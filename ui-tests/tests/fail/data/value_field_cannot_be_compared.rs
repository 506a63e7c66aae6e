use cascade::prelude::*;

#[derive(Clone, Debug)]
struct Angle(f32);

#[derive(Clone, Debug, Value)]
struct Pose {
    facing: Angle,
}

fn main() {}
