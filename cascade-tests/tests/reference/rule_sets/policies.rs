//! The four commit policies, with ranks and `#[priority]` fields.

use super::{Saw, digest, saw};
use crate::host::Game;

data! {
    #[fact] struct Wish(#[priority] i8, u8);
    #[fact(bag)] struct Order(#[priority] u8);
    #[fact] struct Decree(#[priority] u8);
    #[fact(set)] struct Habit(u8);
    #[fact(set)] struct Open(u8);
    #[fact(bag)] struct Close();
    #[fact(set)] struct Knock(u8);
    #[fact(set)] struct Light(f32);
    #[output(policy = priority, affected_by = [Wish, Order(priority = 1), Decree(priority = 1), Habit(priority = -1)])]
    struct Plan(u8);
    #[output(policy = priority, affected_by = [Wish])] struct Hope(u8);
    #[output(policy = latest)] struct Door(u8);
    #[output(policy = marker)] struct Knocked(u8);
    #[output(policy = marker)] struct Lit(f32);
    #[output(policy = fold)] struct Wear(u8);
}

rules! {
    #[cascade::feature]
    mod will {
        #[reducer(on = Knock)]
        fn answer(knock: &Knock) -> (Wish, Open) {
            (Wish(knock.0 as i8 - 1, 0), Open(knock.0))
        }

        #[committer]
        fn decide(wish: Option<&Wish>, orders: Facts<Order>, decree: Option<&Decree>, habits: Facts<Habit>) -> Plan {
            let chosen = [wish.map(|it| it.1), orders.latest().map(|it| it.0), decree.map(|it| it.0)];
            Plan(digest(chosen.map(|it| it.unwrap_or(9))) ^ (orders.len() + 2 * habits.len()) as u8)
        }

        #[committer]
        fn hope(wish: &Wish, _before: &Hope) -> Hope {
            Hope(wish.1 ^ wish.0 as u8)
        }
    }

    #[cascade::feature]
    mod doors {
        #[committer]
        fn swing(me: Entity, open: Option<&Open>, closes: Facts<Close>, log: Publish<Saw>) -> Commit<Door> {
            log.publish(me, saw([(open, closes.len())]));
            open.map_or(Commit::Remove, |open| Commit::Set(Door(open.0)))
        }

        #[committer]
        fn wear(wear: &Wear, opens: Facts<Open>, closes: Facts<Close>) -> Wear {
            Wear((usize::from(wear.0) + opens.len() + 2 * closes.len()) as u8 % 3)
        }
    }

    #[cascade::feature]
    mod signals {
        #[committer]
        fn mark(knocks: Facts<Knock>) -> Commit<Knocked> {
            match digest(knocks.iter().map(|knock| knock.0)) % 4 {
                0 => Commit::Keep,
                1 => Commit::Remove,
                _ => Commit::Set(Knocked(0)),
            }
        }

        #[committer]
        fn shine(lights: Facts<Light>) -> Lit {
            Lit(lights.iter().map(|light| light.0).product())
        }

        #[reducer(on = Mutation<Knocked>)]
        fn remember(change: &Mutation<Knocked>) -> Habit {
            Habit(u8::from(change.previous() == change.next()))
        }
    }
}

#[test]
fn commit_policies_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| values![Plan(0), Hope(0), Door(dice.below(3)), Knocked(0), Wear(dice.below(3))],
        inputs: |dice| {
            let (number, light) = (dice.below(3), Light(dice.float()));
            let wish = Wish(number as i8 - 1, dice.below(2));
            values![wish, Order(number), Decree(number), Habit(number), Open(number), Close(), Knock(number), light]
        },
        extras: &[],
        must_reach: &["Tie", "skipped"],
    }
    .check();
}
