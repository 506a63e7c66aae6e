//! Panics and committers' errors, behind each kind of root.

use cascade::Entity;

use super::{Saw, panic_if, saw};
use crate::{
    host::{Extra, Game},
    model::Refused,
};

data! {
    #[fact] struct Post(Entity, u8);
    #[fact(set)] struct Parcel(u8);
    #[fact] struct Open();
    #[fact(bag)] struct Stamp(u8);
    #[fact(set)] struct Pay(u8);
    #[fact(set)] struct Enter(u8);
    #[fact(set)] struct Drift(u8);
    #[output] struct Desk(Entity);
    #[output] struct Gold(u8);
    #[output] struct Fuel(u8);
    #[output] struct Heading(u8);
}

rules! {
    #[cascade::feature]
    mod post {
        #[reducer(on = Post)]
        fn deliver(post: &Post, parcel: Emit<Parcel>) {
            parcel.emit(post.0, Parcel(post.1));
        }

        #[reducer(on = Parcel)]
        fn forward(parcel: &Parcel, desk: &Desk, pay: Emit<Pay>, tick: Tick) {
            pay.emit(desk.0, Pay(parcel.0 / 2));
            panic_if(parcel.0 == 3 && tick.0.is_multiple_of(2));
        }

        #[reducer(on = Open)]
        fn unwrap(me: Entity, parcels: Facts<Parcel>, _gold: &Gold, log: Publish<Saw>) {
            log.publish(me, saw(parcels.iter()));
            panic_if(parcels.len() == 2);
        }

        #[reduce_when(Stamp, Pay)]
        fn frank(stamps: Facts<Stamp>) -> Enter {
            panic_if(stamps.len() == 2);
            Enter(stamps.len() as u8)
        }
    }

    #[cascade::feature]
    mod bank {
        #[veto(Pay)]
        fn audit(pay: &Pay, gold: &Gold) -> bool {
            panic_if(pay.0 == 3 && gold.0 == 3);
            pay.0 == gold.0
        }

        #[reduce_batch_when(Enter)]
        fn admit(guests: Batch<(Entity, Facts<Enter>, &Gold, Option<&Desk>)>, log: Publish<Saw>) {
            panic_if(guests.len() == 3);
            guests.for_each(|(guest, entries, ..)| log.publish(guest, saw(entries.iter())));
        }

        #[committer]
        fn book(gold: &Gold, payments: Facts<Pay>) -> Result<Gold, Refused> {
            let gold = payments.iter().fold(gold.0, |gold, pay| (gold + pay.0) % 5);
            if gold == 4 { Err(Refused) } else { Ok(Gold(gold)) }
        }
    }

    #[cascade::feature]
    mod ship {
        #[reducer(each_tick, every = 2)]
        fn drift(fuel: &Fuel, desk: &Desk, out: Emit<Drift>) {
            out.emit(desk.0, Drift(fuel.0 % 2));
        }

        #[reducer(on = Mutation<Gold>)]
        fn list(change: &Mutation<Gold>) -> Option<Drift> {
            panic_if(change.next().is_some_and(|gold| gold.0 == 3));
            change.next().map(|gold| Drift(gold.0 % 2))
        }

        #[committer]
        fn steer(drifts: Facts<Drift>) -> Result<Heading, Refused> {
            drifts.latest().filter(|_| drifts.len() == 1).map(|drift| Heading(drift.0)).ok_or(Refused)
        }

        #[committer(also_when_missing = Stamp)]
        fn burn(fuel: &Fuel, stamps: Facts<Stamp>, tick: Tick) -> Result<Fuel, Refused> {
            let fuel = (usize::from(fuel.0) + stamps.len() + 1) % 5;
            if fuel == 0 && tick.0.is_multiple_of(3) { Err(Refused) } else { Ok(Fuel(fuel as u8)) }
        }
    }
}

#[test]
fn failures_and_their_blame_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| values![Desk(dice.entity()), Gold(dice.below(4)), Fuel(dice.below(5))],
        inputs: |dice| {
            let (number, bit) = (dice.below(4), dice.below(2));
            values![
                Post(dice.entity(), number),
                Parcel(number),
                Open(),
                Stamp(bit),
                Pay(number),
                Enter(bit),
                Drift(bit)
            ]
        },
        extras: &[Extra::SmallStorms],
        must_reach: &[
            "Committer",
            "Panic",
            "blamed input",
            "blamed timer or reaction",
            "blamed call",
            "blamed again",
            "several failures",
        ],
    }
    .check();
}
