//! Rebuilding and replaying.

use std::collections::BTreeSet;

use cascade::{
    Blamed, SaveFormat,
    history::{History, HistoryError, Level},
    middleware::{Input, Next},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use crate::{assert_says, game::*};

/// The state, mutations and deaths. A relevance that was set during the tick is recorded with the next.
fn seen(sim: &mut Simulation) -> (serde_json::Value, String) {
    let mut state = without_inputs(sim);
    state["relevances"].take();
    (state, format!("{:?} {:?}", Vec::from_iter(sim.mutations::<Health>()), sim.destroyed()))
}

fn kind(blamed: &Blamed) -> &'static str {
    match blamed {
        Blamed::Input(_) => "input",
        Blamed::Timer(fact) if fact.name().starts_with("Mutation") => "reaction",
        Blamed::Timer(_) => "timer",
        Blamed::Call { .. } => "call",
        _ => "spawn",
    }
}

#[test]
fn a_replay_and_a_rebuild_follow_a_game_with_budgets_failures_and_rollbacks() {
    let mut blamed = BTreeSet::new();
    for seed in 0..12 {
        let (mut sim, mut expected) = (played(seed, seed), Vec::new());
        let recording = sim.record(Vec::new(), Level::Replay).unwrap();
        let (mut snapshot, mut save) = (sim.snapshot().unwrap(), Vec::new());
        for step in 0..60 {
            match step {
                20 => snapshot = sim.snapshot().unwrap(),
                25 => sim.restore(&snapshot).unwrap(),
                40 => save = sim.save(SaveFormat::Binary).unwrap(),
                45 => sim.load(&save).unwrap(),
                _ => {}
            }
            blamed.extend(play(&mut sim, seed + step).iter().flat_map(TickError::blamed).map(kind));
            expected.push((seen(&mut sim), sim.events::<Died>().count()));
        }

        let bytes = recording.finish().unwrap();
        let [mut replay, mut rebuild] = [(); 2].map(|()| History::open(&bytes[..]).unwrap());
        let (mut replayed, mut rebuilt) = (new_game(0), played(0, 3));
        for (state, deaths) in expected {
            let record = replay.replay_tick(&mut replayed).unwrap().unwrap();
            assert_eq!(rebuild.rebuild_tick(&mut rebuilt).unwrap().unwrap(), record);
            assert_eq!(seen(&mut replayed), state, "seed {seed}, tick {}", record.tick);
            assert_eq!(seen(&mut rebuilt), state, "seed {seed}, tick {}", record.tick);
            assert_eq!((replayed.events::<Died>().count(), record.events.len()), (deaths, deaths));
        }
        assert!(replay.replay_tick(&mut replayed).unwrap().is_none() && !replay.is_cut_off());
    }
    assert_eq!(blamed, ["call", "input", "reaction", "spawn", "timer"].into());
}

#[test]
fn recording_changes_no_result() {
    let mut unrecorded = played(4, 10);
    (0..30).for_each(|_| _ = play(&mut unrecorded, 4));
    for level in [Level::Audit, Level::Rebuild, Level::Replay] {
        assert_eq!(recorded(4, 30, level).1.state_hash(), unrecorded.state_hash());
    }
}

#[test]
fn a_replay_or_a_rebuild_can_itself_be_recorded() {
    let (bytes, _) = recorded(5, 30, Level::Replay);
    for follow in [History::replay, History::rebuild] {
        let (mut sim, mut third) = (new_game(0), new_game(0));
        let recording = sim.record(Vec::new(), Level::Replay).unwrap();
        follow(&mut History::open(&bytes[..]).unwrap(), &mut sim).unwrap();
        History::open(&recording.finish().unwrap()[..]).unwrap().replay(&mut third).unwrap();
        assert_eq!((third.tick_number(), third.state_hash()), (40, sim.state_hash()));
    }
}

#[test]
fn a_level_allows_only_what_it_holds() {
    let [audit, rebuild] = [Level::Audit, Level::Rebuild].map(|level| recorded(1, 5, level).0);
    assert_says(
        History::open(&audit[..]).unwrap().rebuild(&mut new_game(0)),
        &["needs a recording at `Level::Rebuild`"],
    );
    assert_says(
        History::open(&rebuild[..]).unwrap().replay(&mut new_game(0)),
        &["needs a recording at `Level::Replay`"],
    );
    History::open(&rebuild[..]).unwrap().rebuild(&mut new_game(0)).unwrap();
}

#[test]
fn a_simulation_that_ticks_by_itself_is_out_of_step() {
    let (bytes, mut sim) = (shop_recording(), shop(1));
    let mut history = History::open(&bytes[..]).unwrap();
    history.rebuild_tick(&mut sim).unwrap();
    sim.tick().unwrap();
    assert_says(history.rebuild_tick(&mut sim), &["at tick 1, and the simulation at 2"]);
}

#[fact]
#[derive(Serialize, Deserialize)]
struct Sell(u32);

#[output]
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Gold(u32);

#[output]
#[derive(Serialize, Deserialize)]
struct Purse {
    coins: u64,
}

struct Price(u32);

#[committer]
fn earn(gold: &Gold, sold: &Sell, price: Res<Price>) -> Gold {
    Gold(gold.0 + sold.0.checked_mul(price.0).expect("a fair price"))
}

#[cascade::schema(earn)]
struct Shop;

#[cascade::schema(Gold)]
struct NoRules;

#[cascade::schema(Purse)]
struct Sequel;

/// Its middleware doubles each sale.
fn shop(price: u32) -> Simulation {
    let double =
        |input: Input<'_>, next: &mut Next<'_>| next.emit(input.entity(), Sell(2 * input.get::<Sell>().unwrap().0));
    Simulation::builder(Shop).resource(Price(price)).global(Gold(0)).middleware(double).build().unwrap()
}

/// Three ticks, which sell 0, 2 and 4.
fn shop_recording() -> Vec<u8> {
    let mut sim = shop(1);
    let recording = sim.record(Vec::new(), Level::Replay).unwrap();
    for amount in 0..3 {
        sim.emit(Entity::GLOBAL, Sell(amount));
        sim.tick().unwrap();
    }
    recording.finish().unwrap()
}

#[test]
fn a_replay_does_not_pass_through_middleware_again() {
    let mut sim = shop(1);
    History::open(&shop_recording()[..]).unwrap().replay(&mut sim).unwrap();
    assert_eq!(sim.get(Entity::GLOBAL), Some(&Gold(6)));
}

#[test]
fn a_replay_with_another_resource_names_the_first_tick_that_differs_or_fails() {
    let (bytes, mut sim) = (shop_recording(), shop(3));
    assert!(matches!(History::open(&bytes[..]).unwrap().replay(&mut sim), Err(HistoryError::Diverged(1))));
    assert_eq!(sim.get(Entity::GLOBAL), Some(&Gold(6)));
    assert_says(History::open(&bytes[..]).unwrap().replay(&mut shop(u32::MAX)), &["has failed", "a fair price"]);
}

#[test]
fn a_rebuild_needs_no_rule_and_feeds_subscriptions() {
    let mut sim = Simulation::new(NoRules);
    let subscription = sim.subscribe::<Gold>();
    History::open(&shop_recording()[..]).unwrap().rebuild(&mut sim).unwrap();
    let changes = Vec::from_iter(subscription.read().into_iter().map(Mutation::into_values));
    assert_eq!((changes, sim.tick_number()), (vec![(None, Some(Gold(6)))], 3));
}

#[test]
fn a_rebuild_goes_through_migrations() {
    let mut sim =
        Simulation::builder(Sequel).migrate("Gold", 1, |Gold(coins)| Purse { coins: coins.into() }).build().unwrap();
    History::open(&shop_recording()[..]).unwrap().rebuild(&mut sim).unwrap();
    assert_eq!(sim.get::<Purse>(Entity::GLOBAL).unwrap().coins, 6);
}

#[test]
fn a_rebuild_under_unchanged_types_checks_each_hash() {
    let (bytes, mut sim) = (recorded(3, 6, Level::Rebuild).0, new_game(0));
    let mut history = History::open(&bytes[..]).unwrap();
    (0..3).for_each(|_| _ = history.rebuild_tick(&mut sim).unwrap());
    sim.set_relevance(Entity::GLOBAL, cascade::Relevance::Visible(77));
    assert!(matches!(history.rebuild_tick(&mut sim), Err(HistoryError::Diverged(13))));
}
