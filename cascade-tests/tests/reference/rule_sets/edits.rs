//! Committers with `on =`: their order, their running values, and what is left of those after several steps.

use cascade::Entity;

use super::{Saw, digest, saw};
use crate::host::Game;

data! {
    #[fact(bag)] struct Hit(u8);
    #[fact] struct Volley(Entity, u8);
    #[fact(bag)] struct Wound(u8);
    #[fact(set)] struct Heal(u8);
    #[fact] struct Curse();
    #[fact(set)] struct Brace(u8);
    #[fact(set)] struct Tilt(f32);
    #[fact(set)] struct Sway(f32);
    #[fact(set)] struct Ring(u8);
    #[fact(bag)] struct Cry(u8);
    #[output] struct Block(u8);
    #[output] struct Health(u8);
    #[output] struct Foe(Entity);
    #[output] struct Angle(f32);
    #[output] struct Fame(u8);
    #[output(policy = latest)] struct LastCry(u8);
    #[output(policy = marker)] struct Bell();
}

rules! {
    #[cascade::feature]
    mod armour {
        #[reducer(on = Volley)]
        fn shoot(volley: &Volley, hit: Emit<Hit>, brace: Emit<Brace>) {
            hit.emit(volley.0, Hit(volley.1));
            brace.emit(volley.0, Brace(1));
            hit.emit(volley.0, Hit(2));
        }

        #[committer(on = Hit)]
        fn absorb(block: &mut Option<Block>, hit: &Hit) -> Option<Wound> {
            let held = block.take().map_or(0, |block| block.0);
            *block = (held > hit.0).then(|| Block(held - hit.0));
            (hit.0 > held).then(|| Wound(hit.0 - held))
        }

        #[committer(on = Brace, unless = Curse)]
        fn brace(block: &mut Option<Block>, brace: &Brace) {
            let block = block.get_or_insert(Block(0));
            block.0 = (block.0 + brace.0) % 4;
        }
    }

    #[cascade::feature]
    mod body {
        #[committer(on = Wound)]
        fn bleed(
            health: &mut Health,
            me: Entity,
            wound: &Wound,
            foe: Option<&Foe>,
            before: &Health,
            hit: Emit<Hit>,
            log: Publish<Saw>,
        ) -> (Cry, Option<Heal>) {
            log.publish(me, saw([before.0, health.0, wound.0]));
            health.0 = (health.0 + 5 - wound.0) % 5;
            if let Some(foe) = foe {
                hit.emit(foe.0, Hit(wound.0 - 1));
            }
            (Cry(health.0), (health.0 < 2).then_some(Heal(wound.0)))
        }

        #[committer(on = Heal)]
        fn heal(
            health: &mut Health,
            me: Entity,
            heal: &Heal,
            wounds: Facts<Wound>,
            state: State,
            log: Publish<Saw>,
        ) -> Brace {
            log.publish(me, saw([(wounds.len(), state.get::<Health>(me), state.get::<Block>(me))]));
            health.0 = (health.0 + heal.0) % 5;
            Brace(heal.0)
        }

        #[committer]
        fn spread_fame(fame: &Fame, cries: Facts<Cry>) -> Commit<Fame> {
            match digest(cries.iter().map(|cry| cry.0).chain([fame.0])) % 16 {
                15 => Commit::Remove,
                fame => Commit::Set(Fame(fame % 3)),
            }
        }

        #[committer]
        fn remember(cry: &Cry) -> LastCry {
            LastCry(cry.0)
        }
    }

    #[cascade::feature]
    mod tower {
        #[committer(on = Tilt)]
        fn tilt(angle: &mut Angle, tilt: &Tilt) -> Sway {
            Sway(-std::mem::replace(&mut angle.0, tilt.0))
        }

        #[committer(on = Sway)]
        fn sway(angle: &mut Option<Angle>, sway: &Sway) {
            *angle = Some(Angle(sway.0));
        }

        #[committer(on = Ring)]
        fn ring(bell: &mut Option<Bell>, ring: &Ring, tick: Tick) -> Option<Ring> {
            *bell = (u64::from(ring.0) != tick.0 % 3).then_some(Bell());
            ring.0.checked_sub(1).map(Ring)
        }

        #[reducer(on = Mutation<Angle>)]
        fn notice(me: Entity, change: &Mutation<Angle>, log: Publish<Saw>) -> Heal {
            log.publish(me, saw([change.previous(), change.next()]));
            Heal(1)
        }
    }
}

#[test]
fn running_values_and_net_mutations_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| {
            let number = dice.below(3);
            values![Block(number), Health(dice.below(5)), Foe(dice.entity()), Angle(dice.float()), Fame(number), Bell()]
        },
        inputs: |dice| {
            let (number, other) = (dice.below(4), dice.entity());
            values![Hit(number), Volley(other, number), Heal(number), Curse(), Tilt(dice.float()), Ring(number)]
        },
        extras: &[],
        must_reach: &[
            "four steps",
            "skipped",
            "a value came back",
            "removed and created again",
            "created and removed again",
            "suspended late",
            "rolled back late",
        ],
    }
    .check();
}
