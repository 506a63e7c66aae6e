//! Roots other than inputs: `each_tick`, `also_when_missing` and reactions.

use super::{Saw, digest, saw};
use crate::host::Game;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Sender {
    EachTick(&'static str),
    Other,
}

/// Sorts each run of nudges from `each_tick` calls by rule, since the contract does not order the rules.
fn sorted_by_rule<'a>(nudges: impl Iterator<Item = &'a Nudge>) -> Vec<&'a Nudge> {
    let mut nudges = Vec::from_iter(nudges);
    for run in nudges.chunk_by_mut(|a, b| a.1 != Sender::Other && b.1 != Sender::Other) {
        run.sort_by_key(|nudge| nudge.1);
    }
    nudges
}

data! {
    #[fact(bag)] struct Nudge(u8, Sender);
    #[fact] struct Sleep();
    #[fact(set)] struct Push(u8);
    #[fact(set)] struct Brake();
    #[output] struct Hunger(u8);
    #[output] struct Speed(u8);
    #[output] struct Mood(u8);
}

rules! {
    #[cascade::feature]
    mod needs {
        #[reducer(each_tick, unless = Sleep)]
        fn crave(hunger: &Hunger, tick: Tick) -> Option<Nudge> {
            (tick.0 % 3 != u64::from(hunger.0)).then_some(Nudge(hunger.0, Sender::EachTick("crave")))
        }

        #[reducer(each_tick, every = 3)]
        fn wander(_hunger: &Hunger, speed: &Speed) -> Push {
            Push(speed.0 + 1)
        }

        #[committer]
        fn feel(me: Entity, nudges: Facts<Nudge>, log: Publish<Saw>) -> Commit<Mood> {
            let nudges = sorted_by_rule(nudges.iter());
            log.publish(me, saw(&nudges));
            match digest(nudges.iter().map(|nudge| nudge.0)) % 4 {
                0 => Commit::Remove,
                mood => Commit::Set(Mood(mood)),
            }
        }
    }

    #[cascade::feature]
    mod crowd {
        #[reducer(each_tick, every = 2)]
        fn report(me: Entity, mood: Option<&Mood>, nudge: Emit<Nudge>) {
            let number = me.slot() as u8 ^ mood.map_or(0, |mood| mood.0);
            nudge.emit(Entity::GLOBAL, Nudge(number, Sender::EachTick("report")));
        }

        #[reducer(each_tick)]
        fn follow(speed: &Speed, pushes: Facts<Push>, moods: StateOf<Mood>, nudge: Emit<Nudge>) {
            if let Some((leader, _)) = moods.iter().find(|(_, mood)| mood.0 == speed.0) {
                nudge.emit(leader, Nudge(pushes.len() as u8, Sender::EachTick("follow")));
            }
        }
    }

    #[cascade::feature]
    mod motion {
        #[committer(also_when_missing = Push)]
        fn coast(speed: Option<&Speed>, pushes: Facts<Push>, brakes: Facts<Brake>) -> Commit<Speed> {
            match (pushes.latest(), speed) {
                (Some(push), _) => Commit::Set(Speed(push.0 % 4)),
                (None, Some(Speed(speed @ 1..))) if brakes.is_empty() => Commit::Set(Speed(speed - 1)),
                (None, _) => Commit::Remove,
            }
        }

        #[reducer(on = Mutation<Speed>)]
        fn lurch(me: Entity, change: &Mutation<Speed>, log: Publish<Saw>) -> Nudge {
            log.publish(me, saw([change.previous(), change.next()]));
            Nudge(7, Sender::Other)
        }

        #[reducer(on = Mutation<Mood>, unless = Brake)]
        fn stir(change: &Mutation<Mood>) -> Option<Push> {
            change.previous().map(|mood| Push(mood.0))
        }
    }
}

#[test]
fn ticking_rules_and_reactions_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| values![Hunger(dice.below(3)), Speed(dice.below(4)), Mood(1)],
        inputs: |dice| values![Nudge(dice.below(3), Sender::Other), Push(dice.below(4)), Sleep(), Brake()],
        extras: &[],
        must_reach: &[],
    }
    .check();
}
