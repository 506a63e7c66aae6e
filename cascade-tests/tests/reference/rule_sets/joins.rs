//! Closed reads: joins, `any`, `unless`, batches, and the facts of other entities.

use cascade::Entity;

use super::{Saw, digest, saw, sorted};
use crate::host::Game;

data! {
    #[fact(set)] struct Aim(Entity);
    #[fact(set)] struct Fire(u8);
    #[fact(bag)] struct Throw(u8);
    #[fact] struct Stun();
    #[fact] struct Dazed();
    #[fact] struct Jam();
    #[fact(bag)] struct Ready();
    #[fact(set)] struct Hit(u8);
    #[fact(set)] struct Bid(u8);
    #[fact(set)] struct Award(u8);
    #[output] struct Skill(u8);
    #[output] struct Score(u8);
}

rules! {
    #[cascade::feature]
    mod shooting {
        #[reduce_when(Aim, any(Fire, Throw), unless = [Dazed, Jam])]
        fn shoot(aims: Facts<Aim>, shots: Facts<Fire>, throws: Facts<Throw>, hit: Emit<Hit>) {
            let shots = shots.ordered().map(|(order, shot)| (order, shot.0));
            let both = sorted(shots.chain(throws.ordered().map(|(order, throw)| (order, throw.0 + 4))));
            let power = digest(both.into_iter().map(|(_, power)| power)) % 6;
            aims.iter().for_each(|aim| hit.emit(aim.0, Hit(power)));
        }

        #[reduce_when(Ready, Fire, Bid)]
        fn show_off(_ready: &Ready, skill: &Skill, jam: Option<&Jam>) -> Hit {
            Hit(skill.0 + u8::from(jam.is_some()))
        }

        #[reducer(on = Throw, unless = Dazed)]
        fn fumble(throw: &Throw, ready: Facts<Ready>) -> Option<Hit> {
            ready.is_empty().then_some(Hit(throw.0))
        }
    }

    #[cascade::feature]
    mod status {
        #[reducer(on = Stun)]
        fn daze(_stun: &Stun, _skill: &Skill) -> Dazed {
            Dazed()
        }

        #[reduce_when(any(Hit, Award))]
        fn witness(me: Entity, hits: Facts<Hit>, log: Publish<Saw>) {
            let victims = sorted(hits.entities()).into_iter().take(4);
            log.publish(me, saw(victims.map(|victim| (victim, hits.of(victim).len()))));
        }
    }

    #[cascade::feature]
    mod auction {
        #[reduce_batch_when(Bid, unless = Jam)]
        fn settle(bidders: Batch<(Entity, Facts<Bid>, &Skill, Facts<Hit>)>, award: Emit<Award>) {
            award.emit(Entity::GLOBAL, Award(bidders.len() as u8));
            for (bidder, bids, skill, hits) in bidders {
                award.emit(bidder, Award((digest(bids.iter().map(|bid| bid.0)) ^ skill.0 ^ hits.len() as u8) % 4));
            }
        }

        #[reduce_batch_when(Aim, any(Ready, Stun))]
        fn survey(aimers: Batch<(Entity, Facts<Aim>, &Ready, Option<&Skill>)>, hit: Emit<Hit>) {
            // The contract does not order a batch.
            let mut aimers = Vec::from_iter(aimers);
            aimers.sort_by_key(|aimer| aimer.0);
            for (_, aims, _, skill) in aimers {
                aims.iter().for_each(|aim| hit.emit(aim.0, Hit(skill.map_or(9, |skill| skill.0))));
            }
        }

        #[committer]
        fn tally(me: Entity, hits: Facts<Hit>, awards: Facts<Award>, log: Publish<Saw>) -> Score {
            let hits = hits.ordered().map(|(order, hit)| (order, format!("{hit:?}")));
            let both = sorted(hits.chain(awards.ordered().map(|(order, award)| (order, format!("{award:?}")))));
            log.publish(me, saw(both.iter().map(|(_, fact)| fact)));
            Score(both.len() as u8)
        }
    }
}

#[test]
fn joins_and_batches_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| values![Skill(dice.below(3))],
        inputs: |dice| {
            let number = dice.below(3);
            let hindrance = if dice.one_in(2) { values![Stun(), Jam(), Hit(number)] } else { Vec::new() };
            [values![Aim(dice.entity()), Fire(number), Throw(number), Ready(), Bid(number)], hindrance].concat()
        },
        extras: &[],
        must_reach: &[],
    }
    .check();
}
