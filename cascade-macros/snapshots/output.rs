#[output(affected_by = Moved, policy = latest)]
pub struct Position {
    #[index]
    pub cell: Cell,
}

// expands to

#[derive(::cascade::__private::Describe)]
#[cascade(output affected_by = Moved, policy = latest)]
pub struct Position {
    #[index]
    pub cell: Cell,
}
const _: () = {
    use ::cascade::__private::{self as __cascade, traits::*};
    impl __cascade::Data for Position {
        const INFO: &'static __cascade::TypeInfo = &__cascade::TypeInfo {
            name: __cascade::Name::new(__cascade::site!(365983657u32, "Position"), &[]),
            kind: __cascade::Kind::Output(__cascade::OutputInfo {
                policy: __cascade::Policy::Latest,
                affected_by: &[__cascade::Affecting::of::<Moved>(0)],
                indexes: &[
                    || __cascade::MultiIndex::<
                        Self,
                        Cell,
                    >::create("cell", |__output| { &__output.cell }),
                ],
                requires: __cascade::None,
                is_unsaved: false,
            }),
            shape: unsafe {
                __cascade::Shape::of_struct::<
                    Self,
                >(
                    "Position",
                    &[
                        __cascade::Probe::<Cell>::WAY
                            .field::<Cell>()
                            .at("cell", __cascade::offset_of!(Self, cell)),
                    ],
                    __cascade::None,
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
                    .same(&self.cell, &__other.cell)
        }
    }
    impl Position {
        ///The index on `cell`, for `State::index`.
        pub const BY_CELL: __cascade::MultiIndex<Self, Cell> = __cascade::MultiIndex::at(
            0usize,
        );
    }
};
