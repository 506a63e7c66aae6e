//! Two different facts where a rule takes one, behind each kind of root.

use cascade::Entity;

use super::{Saw, saw};
use crate::host::{Extra, Game};

data! {
    #[fact] struct Post(Entity, u8);
    #[fact] struct Parcel(u8);
    #[fact] struct Open();
    #[fact(bag)] struct Stamp(u8);
    #[fact] struct Drift(u8);
    #[output] struct Desk(Entity);
    #[output] struct Heading(u8);
}

rules! {
    #[cascade::feature]
    mod post {
        #[reducer(on = Post)]
        fn deliver(post: &Post, parcel: Emit<Parcel>) {
            parcel.emit(post.0, Parcel(post.1));
        }

        #[reducer(on = Open)]
        fn unwrap(me: Entity, parcel: Option<&Parcel>, _desk: &Desk, log: Publish<Saw>) {
            log.publish(me, saw([parcel]));
        }

        #[reduce_when(Stamp, Parcel, unless = Open)]
        fn frank(stamp: &Stamp) -> Drift {
            Drift(stamp.0)
        }
    }

    #[cascade::feature]
    mod ship {
        #[reducer(each_tick, every = 2)]
        fn drift(me: Entity, desk: &Desk, drift: Emit<Drift>) {
            drift.emit(desk.0, Drift(me.slot() as u8 % 3));
        }

        #[reducer(on = Mutation<Heading>)]
        fn swerve(change: &Mutation<Heading>) -> Option<Drift> {
            change.previous().map(|heading| Drift(heading.0))
        }

        #[committer]
        fn steer(drift: &Drift) -> Heading {
            Heading(drift.0)
        }
    }
}

#[test]
fn conflicts_and_their_blame_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| values![Desk(dice.entity())],
        inputs: |dice| {
            let number = dice.below(3);
            values![Post(dice.entity(), number), Parcel(number), Open(), Stamp(number), Drift(number)]
        },
        extras: &[Extra::SmallStorms],
        must_reach: &["Conflict", "blamed input", "blamed timer or reaction", "blamed call"],
    }
    .check();
}
