#[output(affected_by = Moved, policy = latest)]
pub struct Position(#[index] pub Cell);

// expands to

#[derive(::cascade::__private::Describe)]
#[cascade(output affected_by = Moved, policy = latest)]
pub struct Position(#[index] pub Cell);
const _: () = {
    use ::cascade::__private::{self as __cascade, traits::*};
    impl __cascade::Data for Position {
        const INFO: &'static __cascade::TypeInfo = &__cascade::TypeInfo {
            name: __cascade::Name::new(__cascade::site!(365983657u32, "Position")),
            kind: __cascade::Kind::Output(__cascade::OutputInfo {
                policy: __cascade::Policy::Latest,
                affected_by: &[__cascade::Affecting::of::<Moved>(0)],
                indexes: &[
                    || __cascade::MultiIndex::<
                        Self,
                        Cell,
                    >::create("0", |__output| { &__output.0 }),
                ],
                has_unique_index: false,
                requires: __cascade::None,
                is_unsaved: false,
            }),
            shape: unsafe {
                __cascade::Shape::of_struct(
                    "Position",
                    const {
                        let mut __room = __cascade::MaybeUninit::<Self>::uninit();
                        let __value = &raw mut __room as *mut Self;
                        let Self { 0: ref mut __a0 } = *__value;
                        &[
                            __cascade::Probe::<Cell>::WAY
                                .field::<Cell>()
                                .at("", __value as _, __a0),
                        ]
                    },
                    __cascade::Probe::<Self>::OWN_OPS,
                    __cascade::Probe::<Self>::HAS_DROP,
                )
            },
            codec: __cascade::Probe::<Self>::CODEC,
        };
        type Class = __cascade::IsOutput;
    }
    impl __cascade::Output for Position {
        #[inline]
        fn unchanged(&self, __other: &Self) -> __cascade::bool {
            true
                && __cascade::Probe::<Cell>::WAY
                    .field::<Cell>()
                    .same(&self.0, &__other.0)
        }
    }
    impl Position {
        ///The index on `0`, for `State::index`.
        pub const BY_VALUE: __cascade::MultiIndex<Self, Cell> = __cascade::MultiIndex::at(
            0usize,
        );
    }
};
