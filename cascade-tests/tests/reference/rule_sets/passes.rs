//! A cycle through closed reads, which `again` runs in passes.
//!
//! The contract does not order two calls of a join that have one root, and so not the `Hit` and
//! `Rage` that follow from them either. The rules sort those.

use cascade::Entity;

use super::{Saw, digest, saw, sorted};
use crate::host::Game;

data! {
    #[fact] struct Blast(u8);
    #[fact(bag)] struct Hit(u8);
    #[fact] struct Brace();
    #[fact(set)] struct Wound(u8);
    #[fact(set)] struct Rage(u8);
    #[fact] struct Calm();
    #[fact(set)] struct Debris(u8);
    #[output] struct Near(Entity, Entity);
    #[output] struct Shield(u8);
    #[output] struct Health(u8);
}

rules! {
    #[cascade::feature(again = [Blast])]
    mod barrels {
        #[reducer(on = Blast)]
        fn explode(blast: &Blast, near: &Near, hit: Emit<Hit>) -> Debris {
            hit.emit(near.0, Hit(blast.0));
            hit.emit(near.1, Hit(blast.0 / 2));
            Debris(blast.0)
        }

        #[reduce_when(Wound, each_pass, unless = Calm)]
        fn detonate(wound: &Wound, rage: Facts<Rage>) -> Blast {
            Blast((wound.0 + rage.len() as u8) % 5)
        }
    }

    #[cascade::feature]
    mod shields {
        #[reduce_when(Hit, each_pass)]
        fn absorb(me: Entity, hits: Facts<Hit>, brace: Option<&Brace>, log: Publish<Saw>) -> Option<Wound> {
            log.publish(me, saw([sorted(hits.earlier().map(|hit| hit.0)), sorted(hits.fresh().map(|hit| hit.0))]));
            brace.is_none().then(|| Wound(digest(sorted(hits.iter().map(|hit| hit.0))) % 4))
        }

        #[reduce_batch_when(Hit, each_pass)]
        fn provoke(victims: Batch<(Entity, Facts<Hit>, &Shield, &Near)>, rage: Emit<Rage>) {
            for (_, hits, shield, near) in victims {
                rage.emit(near.0, Rage((hits.fresh().count() as u8 ^ shield.0) % 3));
            }
        }

        #[veto(Hit)]
        fn glance(hit: &Hit, shield: &Shield) -> bool {
            hit.0 < shield.0
        }
    }

    #[cascade::feature]
    mod aftermath {
        #[reduce_when(any(Debris, Rage))]
        fn survey(me: Entity, debris: Facts<Debris>, rage: Facts<Rage>, log: Publish<Saw>) {
            log.publish(me, saw(debris.fresh()));
            log.publish(me, saw(sorted(rage.iter().map(|rage| rage.0))));
        }

        #[committer]
        fn bleed(wounds: Facts<Wound>) -> Health {
            Health(digest(wounds.iter().map(|wound| wound.0)))
        }
    }
}

#[test]
fn passes_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| values![Near(dice.entity(), dice.entity()), Shield(dice.below(3))],
        inputs: |dice| {
            let number = dice.below(5);
            values![Blast(number), Blast(4), Hit(number), Rage(number), Brace(), Calm()]
        },
        extras: &[],
        must_reach: &["three passes"],
    }
    .check();
}
