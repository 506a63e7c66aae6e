//! Invariants on the next and the previous state, failing behind each kind of root.
//!
//! They let `GLOBAL` be born with anything, since the contract does not say how its spawn would be undone.

use cascade::Entity;

use super::{Born, Saw, panic_if, saw};
use crate::{host::Game, model::Refused};

data! {
    #[fact] struct Give(Entity, u8);
    #[fact(set)] struct Earn(u8);
    #[fact] struct Promote(u8);
    #[fact] struct Retire();
    #[fact] struct Hire(u8);
    #[fact(set)] struct Wave();
    #[output] struct Gold(u8);
    #[output(policy = latest)] struct Rank { #[index] level: u8 }
    #[output] struct Boss(Entity);
    #[output] struct Age(u8);
    #[output(policy = marker)] struct Waved();
}

rules! {
    #[cascade::feature]
    mod work {
        #[reducer(on = Give)]
        fn give(gift: &Give, earn: Emit<Earn>) {
            earn.emit(gift.0, Earn(gift.1));
        }

        #[reducer(on = Mutation<Rank>)]
        fn reward(change: &Mutation<Rank>) -> Option<Earn> {
            change.next().map(|rank| Earn(rank.level))
        }

        #[reducer(on = Hire)]
        fn hire(me: Entity, hire: &Hire, spawn: Spawn<(Gold, Boss)>, born: Publish<Born>, promote: Emit<Promote>) {
            let worker = spawn.spawn((Gold(hire.0), Boss(me)));
            born.publish(worker, Born("hire"));
            promote.emit(worker, Promote(hire.0 % 4));
        }

        #[committer]
        fn bank(me: Entity, gold: Option<&Gold>, earnings: Facts<Earn>, log: Publish<Saw>) -> Gold {
            log.publish(me, saw(earnings.iter()));
            Gold(earnings.iter().fold(gold.map_or(0, |gold| gold.0), |gold, earn| (gold + earn.0) % 8))
        }

        #[committer]
        fn appoint(promote: Option<&Promote>, _retire: Option<&Retire>) -> Commit<Rank> {
            promote.map_or(Commit::Remove, |promote| Commit::Set(Rank { level: promote.0 }))
        }

        #[committer(also_when_missing = Wave)]
        fn grow_old(age: Option<&Age>, waves: Facts<Wave>) -> Age {
            Age(age.filter(|_| waves.is_empty()).map_or(0, |age| age.0 + 1))
        }

        #[committer]
        fn wave(_wave: &Wave) -> Waved {
            Waved()
        }
    }

    #[cascade::feature]
    mod laws {
        #[invariant]
        fn is_not_rich(me: Entity, gold: &Gold, previous: Previous<Gold>) -> Result<(), Refused> {
            let is_exempt = me == Entity::GLOBAL && previous.get().is_none();
            if gold.0 < 7 || is_exempt { Ok(()) } else { Err(Refused) }
        }

        #[invariant]
        fn keeps_high_rank(rank: Option<&Rank>, previous: Previous<Rank>) -> bool {
            rank.is_some() || previous.get().is_none_or(|rank| rank.level < 2)
        }

        #[invariant]
        fn is_paid_for_rank(gold: &Gold, rank: &Rank) -> bool {
            gold.0 + 1 >= rank.level
        }

        #[invariant]
        fn does_not_pass_boss(boss: &Boss, gold: Previous<Gold>, state: State) -> bool {
            let (before, after) = (gold.of(boss.0), state.get::<Gold>(boss.0));
            gold.get().is_none() || before.map(|gold| gold.0) <= after.map(|gold| gold.0)
        }

        #[invariant]
        fn is_lone_chief(rank: &Rank, state: State) -> bool {
            rank.level < 3 || state.index(Rank::BY_LEVEL).get(&3).len() == 1
        }

        #[invariant]
        fn is_young(age: &Age, tick: Tick) -> bool {
            age.0 < 4 || tick.0.is_multiple_of(2)
        }

        #[invariant]
        fn waves_in_time(_waved: &Waved, previous: Previous<Waved>, tick: Tick) -> bool {
            panic_if(previous.get().is_some() && tick.0.is_multiple_of(5));
            true
        }
    }

    fn ranks(state: State) -> String {
        saw((0..4).map(|level| Vec::from_iter(state.index(Rank::BY_LEVEL).get(&level)))).0
    }
}

#[test]
fn invariants_and_their_blame_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| {
            values![Gold(dice.below(8)), Rank { level: dice.below(3) }, Boss(dice.entity()), Age(dice.below(3))]
        },
        inputs: |dice| {
            let number = dice.below(4);
            if dice.one_in(40) {
                return values![Hire(dice.below(8))];
            }
            values![Give(dice.entity(), number), Earn(number), Promote(number), Retire(), Wave()]
        },
        extras: &[],
        must_reach: &[
            "Invariant blamed input",
            "Invariant blamed timer or reaction",
            "Invariant blamed call",
            "Invariant blamed spawn",
            "Invariant of a rule's spawn",
            "Panic",
        ],
    }
    .check();
}
