//! A recording from when a rule's name began with its crate's. Its third tick draws a number.

use cascade::{
    history::{History, HistoryError},
    prelude::*,
};
use cascade_tests::simulation;
use serde::{Deserialize, Serialize};

const RECORDING: &[u8] = include_bytes!("fixtures/format-2-dice.history");

#[fact]
#[derive(Serialize, Deserialize)]
struct Roll;

#[fact(set)]
struct Earn(u32);

#[output]
#[derive(Serialize, Deserialize)]
struct Gold(u32);

#[reducer(on = Roll)]
fn roll(mut rng: Rng) -> Earn {
    Earn(1 + rng.below(999))
}

/// Its calls break the invariant, so the recording lists them as blamed.
#[reducer(each_tick)]
fn beg(gold: &Gold) -> Option<Earn> {
    (gold.0 == 0).then_some(Earn(1_000))
}

#[committer]
fn earn(gold: &Gold, earned: Facts<Earn>) -> Gold {
    Gold(earned.iter().fold(gold.0, |gold, earned| gold + earned.0))
}

#[invariant]
fn is_modest(gold: &Gold) -> bool {
    gold.0 < 1_000
}

fn gold(sim: &Simulation) -> Vec<u32> {
    sim.state().query::<&Gold>().iter().map(|gold| gold.0).collect()
}

#[test]
fn it_rebuilds_whole_and_replays_up_to_the_first_draw() {
    let mut sim = simulation!(roll, beg, earn, is_modest);
    let outcome = History::open(RECORDING).unwrap().replay(&mut sim);
    assert!(matches!(outcome, Err(HistoryError::Diverged(2))), "{outcome:?}");
    History::open(RECORDING).unwrap().rebuild(&mut sim).unwrap();
    assert_eq!(gold(&sim), [0, 742]);
}

#[test]
fn it_replays_whole_once_the_rule_pins_its_old_path() {
    #[reducer(on = Roll, name = "persistence::old_names::roll")]
    fn pinned(rng: Rng) -> Earn {
        roll(rng)
    }

    let mut sim = simulation!(pinned, beg, earn, is_modest);
    History::open(RECORDING).unwrap().replay(&mut sim).unwrap();
    assert_eq!(gold(&sim), [0, 742]);
}
