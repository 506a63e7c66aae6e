//! Uses every macro with no prelude, no warnings, no `unsafe`, and cascade under another name.
//!
//! `missing_docs` is among the warnings, so this also fails if a macro drops a doc comment.

#![no_implicit_prelude]
#![deny(warnings, missing_docs, unused_qualifications, unused_results)]
#![forbid(unsafe_code)]

/// Takes the names that a careless expansion would rely on.
pub mod shadows {
    #![expect(missing_docs, non_camel_case_types, reason = "they are only names")]

    pub struct bool;
    pub struct Option;
    pub struct Result;
    pub struct Some;
    pub struct None;
    pub mod core {}
    pub mod std {}
}

/// Types and rules of every kind.
#[::engine::feature]
pub mod archery {
    use ::engine::{Batch, Emit, Entity, Facts, Publish};

    pub use crate::shadows::*;

    /// An element.
    #[derive(::engine::Named)]
    pub struct Fire;

    /// A field with a float.
    #[derive(::core::clone::Clone, ::core::fmt::Debug, ::engine::Value)]
    pub struct Angle(pub f32);

    /// An enum, with a priority.
    #[::engine::fact]
    pub enum Shot {
        /// Hits.
        Aimed {
            /// Where to.
            angle: Angle,
            /// How hard.
            #[priority]
            power: u32,
        },
        /// Is vetoed.
        Wild,
    }

    /// A generic bag.
    #[::engine::fact(bag)]
    pub struct Damage<Element>(pub u32, pub ::core::marker::PhantomData<Element>);

    /// An archer who scores gets one.
    #[::engine::fact]
    pub struct Applause;

    /// A change of score.
    #[::engine::fact]
    pub struct Scored(pub u32);

    /// An output, with an index.
    #[::engine::output(affected_by = Scored, policy = latest)]
    pub struct Score(#[index] pub u32);

    /// An event.
    #[::engine::event]
    pub struct Cheered(pub u32);

    /// A veto.
    #[::engine::veto(Shot)]
    pub fn miss(shot: &Shot) -> ::core::primitive::bool {
        ::core::matches!(shot, Shot::Wild)
    }

    /// A reducer.
    #[::engine::reducer(on = Shot)]
    pub fn burn(shot: &Shot) -> Damage<Fire> {
        Damage(if let Shot::Aimed { power, .. } = shot { *power } else { 100 }, ::core::marker::PhantomData)
    }

    /// A join.
    #[::engine::reduce_when(Damage<Fire>)]
    pub fn add(damage: Facts<Damage<Fire>>) -> Scored {
        use ::core::iter::Iterator;
        Scored(damage.iter().map(|damage| damage.0).sum())
    }

    /// A batch.
    #[::engine::reduce_batch_when(Scored)]
    pub fn applaud(archers: Batch<(Entity,)>, applause: Emit<Applause>) {
        for (archer,) in archers {
            applause.emit(archer, Applause);
        }
    }

    /// A committer.
    #[::engine::committer]
    pub fn record(scored: &Scored) -> Score {
        Score(scored.0)
    }

    /// An invariant.
    #[::engine::invariant]
    pub fn bounded(score: &Score) -> ::core::primitive::bool {
        score.0 < 1000
    }

    /// A feature by listing.
    pub mod crowd {
        use super::{Applause, Cheered, Entity, Publish, Scored};

        #[::engine::reducer(on = Applause)]
        fn cheer(archer: Entity, scored: &Scored, cheers: Publish<Cheered>) {
            cheers.publish(archer, Cheered(scored.0));
        }

        ::engine::register!(cheer);
    }
}

/// The schema.
#[::engine::schema(archery)]
pub struct Game;

/// The forgotten rules that a library is warned of. An `expect` that is not met fails the build.
#[deny(dead_code, reason = "trybuild allows it, which would count every rule as used")]
pub mod forgetful {
    ::engine::register!(listed);

    #[::engine::reducer(each_tick)]
    fn listed() {}

    #[::engine::reducer(each_tick)]
    #[expect(dead_code, reason = "it is private, and not listed")]
    fn unlisted() {}

    #[::engine::feature]
    mod private {
        #[::engine::reducer(each_tick)]
        #[expect(dead_code, reason = "its feature is private, and not listed")]
        pub fn in_unlisted_feature() {}
    }
}
