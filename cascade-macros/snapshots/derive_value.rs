#[derive(Value)]
struct Point {
    x: f32,
    y: f32,
}

// expands to

const _: () = {
    use ::cascade::__private::{self as __cascade, traits::*};
    impl __cascade::Value for Point {
        #[inline]
        fn same(&self, __other: &Self) -> __cascade::bool {
            true && __cascade::Probe::<f32>::WAY.field::<f32>().same(&self.x, &__other.x)
                && __cascade::Probe::<f32>::WAY.field::<f32>().same(&self.y, &__other.y)
        }
        #[inline]
        fn hash_value(&self, __hasher: &mut __cascade::ValueHasher) {
            match *self {
                Self { x: ref __a0, y: ref __a1, .. } => {
                    __cascade::Probe::<f32>::WAY.field::<f32>().hash(__a0, __hasher);
                    __cascade::Probe::<f32>::WAY.field::<f32>().hash(__a1, __hasher);
                }
            }
        }
    }
};
