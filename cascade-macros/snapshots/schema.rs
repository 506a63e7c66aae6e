#[cascade::schema(movement, traps, without = [traps::spike])]
pub struct Game;

// expands to

pub struct Game;
const _: () = {
    const __WITHOUT: &[::cascade::__private::Item<'static>] = {
        trait __OrPrivate<T> {
            const __CASCADE_FEATURE_OR_ITEM: ::cascade::__private::PrivateRule<T> = ::cascade::__private::PrivateRule::NEW;
        }
        impl<T> __OrPrivate<T> for T {}
        &[traps::spike::__CASCADE_FEATURE_OR_ITEM.left_out()]
    };
    {
        use ::cascade::__private::{self as __cascade, traits::*};
        const ROOT: &__cascade::Root<'static> = &__cascade::Root {
            feature: &__cascade::Feature {
                site: __cascade::site!(365983662u32),
                items: &[
                    movement::__CASCADE_FEATURE_OR_ITEM,
                    traps::__CASCADE_FEATURE_OR_ITEM,
                ],
                again: &[],
                confinement: __cascade::Confinement {
                    may_emit: __cascade::None,
                    may_read: __cascade::None,
                },
            },
            without: __WITHOUT,
        };
        #[allow(long_running_const_eval)]
        const TOTALS: __cascade::Totals = __cascade::Totals::of(ROOT);
        #[allow(long_running_const_eval)]
        static TABLES: __cascade::tables!(TOTALS) = __cascade::Tables::link::<
            { TOTALS.scratch() },
        >(ROOT, TOTALS);
        static SCHEMA: __cascade::Schema = TABLES.schema();
        impl Game {
            /// The rules, linked at compile time.
            pub const SCHEMA: &'static __cascade::Schema = &SCHEMA;
            #[doc(hidden)]
            pub const __CASCADE_FEATURE_OR_ITEM: __cascade::Item<'static> = __cascade::Item::Schema(
                &__cascade::site!(365983662u32, "Game"),
            );
        }
        impl __cascade::From<Game> for __cascade::Schema {
            fn from(_: Game) -> Self {
                __cascade::From::from(Game::SCHEMA)
            }
        }
    }
};
