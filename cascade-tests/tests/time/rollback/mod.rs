//! Random runs that go back at random ticks, against the same runs without interruption.

mod pond;

use std::{collections::BTreeMap, fmt::Debug};

use cascade::{
    Admission, OnFailure, Output, Relevance, Snapshot, Subscription, TickOptions, TickReport,
    hierarchy::{self, Reparent},
    prelude::*,
};
use cascade_tests::schema;
use fastrand::Rng as Dice;
use pond::{Age, Breed, Feed, Size, Tag};

const TICKS: u64 = 50;

fn pond(seed: u64) -> Simulation {
    Simulation::builder(schema!(pond, hierarchy)).seed(seed).build().unwrap()
}

/// Makes some calls of the host, which depend only on `dice` and the state.
fn meddle(sim: &mut Simulation, dice: &mut Dice) {
    for _ in 0..dice.u8(..6) {
        let fish = Vec::from_iter(sim.state().query::<Entity>().with::<Size>());
        let [one, other] = [(); 2].map(|()| dice.choice(&fish).copied().unwrap_or_else(|| sim.spawn(Size(1))));
        match dice.u8(..14) {
            0..=2 => _ = sim.spawn(Size(dice.i32(1..12))),
            3..=6 => sim.emit(one, Feed(dice.i8(-4..8))),
            7 | 8 => sim.emit(one, Breed(dice.u8(..12))),
            9 => sim.destroy(one),
            10 => sim.emit(one, Reparent(dice.bool().then_some(other))),
            11 => sim.set_relevance(
                one,
                dice.choice([Relevance::Dormant, Relevance::Visible(1), Relevance::Hidden(7)]).unwrap(),
            ),
            12 => _ = sim.after(dice.u32(..6), one, Feed(dice.i8(..))),
            _ => {
                let timer = sim.after(dice.u32(..6), one, Age);
                _ = dice.bool() && sim.cancel(timer);
            }
        }
    }
}

/// Runs one tick. The host also meddles after it, so that a snapshot finds inputs and unpublished spawns.
fn step(sim: &mut Simulation, seed: u64) -> TickReport {
    let dice = &mut Dice::with_seed(seed * TICKS + sim.tick_number());
    meddle(sim, dice);
    let order = [Admission::Fifo, Admission::PriorityFirst, Admission::RelevantFirst, Admission::VisibleFirst];
    let mut options = TickOptions::new().on_failure(OnFailure::Isolate);
    if dice.u8(..4) > 0 {
        options = options.input_budget(dice.usize(1..4), dice.choice(order).unwrap());
    }
    let report = sim.tick_with(&options).unwrap();
    if dice.bool() {
        meddle(sim, dice);
    }
    report
}

/// A copy of one output that is kept by mutations alone.
struct View<S>(Subscription<S>, BTreeMap<Entity, S>);

impl<S: Output + Clone + Debug + PartialEq + Send> View<S> {
    fn of(sim: &mut Simulation) -> Self {
        Self(sim.subscribe(), BTreeMap::new())
    }

    /// Catches up, and compares. A host's spawn is in the state before it is published, so a view may lack it.
    fn check(&mut self, sim: &Simulation, is_all_published: bool) {
        for change in self.0.read() {
            let (entity, (previous, next)) = (change.entity(), change.into_values());
            assert_ne!(previous, next);
            assert_eq!(self.1.remove(&entity), previous);
            self.1.extend(next.map(|next| (entity, next)));
        }
        let state = sim.state().query::<(Entity, &S)>().into_iter().map(|(entity, value)| (entity, value.clone()));
        let published = state.filter(|(entity, _)| is_all_published || self.1.contains_key(entity));
        assert_eq!(self.1, BTreeMap::from_iter(published));
    }
}

/// Goes through a run with wrong guesses and rollbacks, and compares each tick's hash with `hashes`.
fn wander(seed: u64, hashes: &[u64]) {
    let (mut sim, mut dice, mut snapshots) = (pond(seed), Dice::with_seed(!seed), Vec::<Snapshot>::new());
    let (mut sizes, mut tags) = (View::<Size>::of(&mut sim), View::<Tag>::of(&mut sim));
    while sim.tick_number() < TICKS {
        if dice.u8(..3) == 0 {
            snapshots.push(sim.snapshot().unwrap());
        }
        snapshots.retain(|_| dice.u8(..6) > 0);
        if !snapshots.is_empty() && dice.u8(..6) == 0 {
            mispredict(&mut sim, &mut dice);
            sizes.check(&sim, false);
            snapshots.truncate(dice.usize(1..=snapshots.len()));
            sim.restore(&snapshots[snapshots.len() - 1]).unwrap();
        } else {
            step(&mut sim, seed);
        }
        if dice.bool() {
            sizes.check(&sim, false);
            tags.check(&sim, true);
            check_indexes(sim.state());
        }
        // Half the runs begin to hash late, so that they also go back to before the first hash.
        if seed.is_multiple_of(2) || sim.tick_number() > 10 {
            let tick = sim.tick_number();
            assert_eq!(sim.state_hash(), Ok(hashes[tick as usize]), "seed {seed}, before tick {tick}");
        }
    }
    sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap();
    sizes.check(&sim, true);
}

/// Runs some ticks with other inputs, and may leave the last one failed or suspended.
fn mispredict(sim: &mut Simulation, dice: &mut Dice) {
    for _ in 0..dice.u8(..4) {
        step(sim, dice.u64(..1 << 32));
    }
    meddle(sim, dice);
    if dice.bool() {
        _ = sim.tick_with(&TickOptions::new().work_budget(dice.u64(1..200)));
    }
}

fn check_indexes(state: State<'_>) {
    for key in 0..12 {
        let tagged = state.query::<(Entity, &Tag)>().into_iter().find(|(_, tag)| tag.number == key);
        assert_eq!(state.index(Tag::BY_NUMBER).get(&key), tagged.map(|(entity, _)| entity));
        let sized = state.query::<(Entity, &Size)>().into_iter().filter(|(_, size)| size.0 == i32::from(key));
        assert!(state.index(Size::BY_VALUE).get(&i32::from(key)).eq(sized.map(|(entity, _)| entity)));
    }
}

#[test]
fn rolling_back_at_random_reaches_the_hashes_of_the_uninterrupted_run() {
    let (mut failures, mut backlog) = (0, 0);
    for seed in 0..60 {
        let mut sim = pond(seed);
        let mut hashes = vec![sim.state_hash().unwrap()];
        for _ in 0..TICKS {
            let report = step(&mut sim, seed);
            (failures, backlog) = (failures + report.failures.len(), backlog + report.backlog);
            hashes.push(sim.state_hash().unwrap());
        }
        wander(seed, &hashes);
    }
    assert!(failures > 500 && backlog > 500, "{failures} failures and {backlog} waiting inputs are too tame");
}

#[test]
fn a_hash_that_is_kept_up_to_date_equals_one_from_scratch() {
    for seed in 0..40 {
        let [kept, fresh] = [true, false].map(|starts_early| {
            let mut sim = pond(seed);
            let _first = starts_early.then(|| sim.state_hash());
            (0..=seed).for_each(|_| _ = step(&mut sim, seed));
            sim.state_hash().unwrap()
        });
        assert_eq!(kept, fresh, "seed {seed}");
    }
}
