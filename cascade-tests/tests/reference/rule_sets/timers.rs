//! Facts that are sent to a later tick.

use cascade::Entity;

use super::{Saw, saw};
use crate::{host::Game, model::Refused};

data! {
    #[fact] struct Light(Entity, u8);
    #[fact] struct Burn(u8);
    #[fact(bag)] struct Ring(u8);
    #[fact] struct Douse();
    #[output] struct Soot(u8);
}

rules! {
    #[cascade::feature]
    mod fuses {
        #[reducer(on = Light)]
        fn light(fuse: &Light, burn: Later<Burn>) {
            burn.after(fuse.1.into(), fuse.0, Burn(fuse.1));
        }

        #[reducer(on = Burn, unless = Douse)]
        fn smoulder(me: Entity, burn: &Burn, rest: Later<Burn>) -> Ring {
            if burn.0 > 0 {
                rest.after(2, me, Burn(burn.0 - 1));
            }
            Ring(burn.0)
        }
    }

    #[cascade::feature]
    mod bells {
        #[reducer(each_tick, every = 4)]
        fn chime(me: Entity, soot: &Soot, ring: Later<Ring>) {
            ring.after(soot.0.into(), me, Ring(9));
        }

        #[committer]
        fn blacken(me: Entity, rings: Facts<Ring>, log: Publish<Saw>) -> Result<Soot, Refused> {
            log.publish(me, saw(rings.iter()));
            if rings.len() == 3 { Err(Refused) } else { Ok(Soot(rings.len() as u8 % 4)) }
        }
    }
}

#[test]
fn timers_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| values![Soot(dice.below(3))],
        inputs: |dice| {
            let number = dice.below(4);
            values![Light(dice.entity(), number), Burn(number), Ring(number), Douse()]
        },
        extras: &[],
        must_reach: &["blamed timer or reaction", "blamed again"],
    }
    .check();
}
