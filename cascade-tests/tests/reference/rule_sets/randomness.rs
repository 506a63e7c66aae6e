//! The random numbers of each kind of rule.

use cascade::{Entity, rand_core::Rng as _};

use super::{Born, Saw, saw};
use crate::{host::Game, model::Refused};

data! {
    #[fact] struct Swing(Entity, u8);
    #[fact(bag)] struct Hit(u8);
    #[fact(set)] struct Aim(u8);
    #[fact] struct Spark(u8);
    #[fact] struct Flare(u8);
    #[fact] struct Summon();
    #[fact(bag)] struct Roll();
    #[fact(bag)] struct Rolled(u32);
    #[output] struct Luck(u32);
}

rules! {
    #[cascade::feature]
    mod combat {
        #[reducer(on = Swing)]
        fn swing(swing: &Swing, mut rng: Rng, hit: Emit<Hit>) {
            if rng.chance(0.7) {
                hit.emit(swing.0, Hit(swing.1 + rng.below(6) as u8));
            }
        }

        #[veto(Hit)]
        fn dodge(mut rng: Rng) -> bool {
            rng.chance(0.25)
        }

        #[reducer(on = Hit)]
        fn bleed(me: Entity, mut first: Rng, mut second: Rng, log: Publish<Saw>) {
            log.publish(me, saw([first.next_u64(), first.next_u32().into(), second.next_u64()]));
        }

        #[reduce_when(Aim, Hit)]
        fn counter(me: Entity, aims: Facts<Aim>, mut rng: Rng, log: Publish<Saw>) {
            log.publish(me, saw(rng.pick(&Vec::from_iter(aims.iter()))));
        }

        #[reducer(on = Summon)]
        fn summon(spawn: Spawn<()>, born: Publish<Born>, aim: Emit<Aim>) {
            let spirit = spawn.spawn(());
            born.publish(spirit, Born("summon"));
            aim.emit(spirit, Aim(0));
        }

        #[committer]
        fn reroll(aims: Facts<Aim>, mut rng: Rng) -> Result<Luck, Refused> {
            // A failure shows that the retry draws the same numbers.
            if aims.len() == 2 { Err(Refused) } else { Ok(Luck(rng.below(u32::MAX))) }
        }
    }

    #[cascade::feature(again = [Spark])]
    mod fire {
        #[reducer(on = Spark)]
        fn flare(me: Entity, mut rng: Rng, log: Publish<Saw>) -> Flare {
            let number = rng.below(1_000);
            log.publish(me, saw([number]));
            Flare(number as u8 % 4)
        }

        #[reduce_when(Flare, each_pass)]
        fn scatter(mut rng: Rng) -> Spark {
            Spark(rng.below(5) as u8)
        }
    }

    #[cascade::feature]
    mod casino {
        #[reducer(each_tick, every = 2)]
        fn gamble(_luck: &Luck, mut rng: Rng) -> Option<Roll> {
            rng.chance(0.5).then_some(Roll())
        }

        #[reducer(on = Roll)]
        fn roll(mut rng: Rng) -> Rolled {
            Rolled(rng.next_u32())
        }

        #[reduce_when(Rolled)]
        fn pay_out(me: Entity, rolls: Facts<Rolled>, log: Publish<Saw>) {
            log.publish(me, saw(rolls.iter()));
        }
    }
}

#[test]
fn random_numbers_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| values![Luck(dice.below(9).into())],
        inputs: |dice| {
            let number = dice.below(3);
            if dice.one_in(30) {
                return values![Summon()];
            }
            values![Swing(dice.entity(), number), Swing(dice.entity(), 0), Aim(number), Spark(number), Roll()]
        },
        extras: &[],
        must_reach: &["drew for a later trigger", "drew in a later pass", "Committer", "three passes"],
    }
    .check();
}
