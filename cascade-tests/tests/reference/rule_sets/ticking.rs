//! Roots other than inputs: `each_tick`, `also_when_missing` and reactions.

use super::{Saw, digest, saw};
use crate::host::Game;

data! {
    #[fact(bag)] struct Nudge(u8);
    #[fact] struct Sleep();
    #[fact] struct Push(u8);
    #[fact] struct Brake();
    #[output] struct Hunger(u8);
    #[output] struct Speed(u8);
    #[output] struct Mood(u8);
}

rules! {
    #[cascade::feature]
    mod needs {
        #[reducer(each_tick, unless = Sleep)]
        fn crave(hunger: &Hunger, tick: Tick) -> Option<Nudge> {
            (tick.0 % 3 != u64::from(hunger.0)).then_some(Nudge(hunger.0))
        }

        #[reducer(each_tick, every = 3)]
        fn wander(_hunger: &Hunger, speed: &Speed) -> Push {
            Push(speed.0 + 1)
        }

        #[committer]
        fn feel(me: Entity, nudges: Facts<Nudge>, log: Publish<Saw>) -> Commit<Mood> {
            log.publish(me, saw(nudges.iter()));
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
            nudge.emit(Entity::GLOBAL, Nudge(me.slot() as u8 ^ mood.map_or(0, |mood| mood.0)));
        }

        #[reducer(each_tick)]
        fn follow(speed: &Speed, pushes: Facts<Push>, moods: StateOf<Mood>, nudge: Emit<Nudge>) {
            if let Some((leader, _)) = moods.iter().find(|(_, mood)| mood.0 == speed.0) {
                nudge.emit(leader, Nudge(pushes.len() as u8));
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
            Nudge(7)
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
        inputs: |dice| values![Nudge(dice.below(3)), Push(dice.below(4)), Sleep(), Brake()],
        must_reach: &[],
    }
    .check();
}
