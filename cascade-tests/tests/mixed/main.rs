//! A random host mixes every feature, and must end each tick as a host does that plays the same game straight.
//!
//! - `game`, `standing` and `errands` have the rules, and `moves` what a host can do.
//! - `ledger` accounts for every input, and `mirrors` follows the state through subscriptions.
//! - `straight` and `wild` are the two hosts.

mod errands;
mod game;
mod ledger;
mod mirrors;
mod moves;
mod standing;
mod straight;
mod wild;

use std::{collections::BTreeSet, ops::Range, panic};

use crate::{straight::Straight, wild::Wild};

const SEEDS: u64 = 24;
const TICKS: usize = 24;

/// What the games have come across.
type Reached = BTreeSet<&'static str>;

fn play(seed: u64) -> Reached {
    let (mut wild, mut straight) = (Wild::new(seed), Straight::new(seed));
    for tick in 0..TICKS {
        let (script, seen) = wild.play_tick();
        let expected = straight.play_tick(&script);
        for (seen, expected) in seen.iter().zip(&expected) {
            assert!(seen == expected, "tick {tick} of {script:?}\n     got {seen}\nexpected {expected}");
        }
        assert_eq!(seen.len(), expected.len());
    }
    wild.finish()
}

/// `CASCADE_SEEDS` asks for other games than usual, as `10000` or `309..310`.
fn seeds() -> Range<u64> {
    let Ok(seeds) = std::env::var("CASCADE_SEEDS") else { return 0..SEEDS };
    let (first, end) = seeds.split_once("..").unwrap_or(("0", &seeds));
    first.parse().expect("the first seed")..end.parse().expect("the end of the seeds")
}

#[test]
fn no_mix_of_features_changes_a_result_or_loses_an_input() {
    let (mut reached, mut failed) = (Reached::new(), Vec::new());
    for seed in seeds() {
        match panic::catch_unwind(|| play(seed)) {
            Ok(more) => reached.extend(more),
            Err(_) => failed.push(seed),
        }
    }
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
    let missed = Vec::from_iter(ledger::SITUATIONS.iter().chain(wild::SITUATIONS).filter(|it| !reached.contains(*it)));
    assert!(missed.is_empty() || seeds().count() < SEEDS as usize, "the games never reached {missed:?}");
}
