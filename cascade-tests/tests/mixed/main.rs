//! A random host mixes every feature, and must end each tick as a host does that plays the same game straight.
//!
//! - `game` has the rules, and `moves` what a host can do.
//! - `ledger` accounts for every input, and `mirrors` follows the state through subscriptions.
//! - `straight` and `wild` are the two hosts.

mod game;
mod ledger;
mod mirrors;
mod moves;
mod straight;
mod wild;

use std::{collections::BTreeSet, panic};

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

/// `CASCADE_SEEDS` asks for more games than usual.
#[test]
fn no_mix_of_features_changes_a_result_or_loses_an_input() {
    let seeds = std::env::var("CASCADE_SEEDS").map_or(SEEDS, |seeds| seeds.parse().expect("a number of seeds"));
    let (mut reached, mut failed) = (Reached::new(), Vec::new());
    for seed in 0..seeds {
        match panic::catch_unwind(|| play(seed)) {
            Ok(more) => reached.extend(more),
            Err(_) => failed.push(seed),
        }
    }
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
    let missed = Vec::from_iter(ledger::SITUATIONS.iter().chain(wild::SITUATIONS).filter(|it| !reached.contains(*it)));
    assert!(missed.is_empty(), "the games never reached {missed:?}");
}
