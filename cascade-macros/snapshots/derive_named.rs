#[derive(Named)]
struct Fire;

// expands to

const _: () = {
    use ::cascade::__private::{self as __cascade, traits::*};
    impl __cascade::Named for Fire {
        const NAME: __cascade::Name = __cascade::Name::new(
            __cascade::site!(365983659u32, "Fire"),
        );
    }
};
