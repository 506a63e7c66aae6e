//! All that a host can see is the same on any number of threads.

use std::{collections::BTreeSet, time::Duration};

use cascade::{Cause, Guardrails, OnFailure, Threads, TickOptions, TickStatus, prelude::*};
use cascade_tests::{schema, tripped};

use crate::game::{Age, Aim, FLOODS, Health, IS_REFUSED, IS_UNSOUND, PANICS, Strike, brawl};

const SEEDS: u64 = 24;
const TICKS: u64 = 3;

/// One game, and a line for each thing that its host has seen.
struct Play {
    sim: Simulation,
    entities: Vec<Entity>,
    rng: fastrand::Rng,
    lines: Vec<String>,
    causes: BTreeSet<String>,
}

impl Play {
    fn new(seed: u64, threads: Option<Threads>) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let limits = match seed % 6 {
            1 => Guardrails { facts: rng.u32(300..900), ..Guardrails::default() },
            2 => Guardrails { reducer_calls: rng.u32(200..600), ..Guardrails::default() },
            3 => Guardrails { join_calls: rng.u32(2..6), ..Guardrails::default() },
            _ => Guardrails::default(),
        };
        let builder = Simulation::builder(schema!(brawl)).seed(seed).guardrails(limits).tracing(seed.is_multiple_of(5));
        let mut sim = threads.into_iter().fold(builder, cascade::Builder::threads).build().unwrap();
        // Some games need several chunks for a rule.
        let size = if seed == 4 || seed == 11 { 1_200 } else { 40 };
        let entities = (0..size).map(|number| sim.spawn((Health(number % 900), Age(number)))).collect();
        Self { sim, entities, rng, lines: Vec::new(), causes: BTreeSet::new() }
    }

    fn emit(&mut self) {
        let Self { sim, entities, rng, .. } = self;
        let mut any = || entities[rng.usize(..entities.len())];
        let pairs: Vec<_> = (0..entities.len() * 3 / 2).map(|_| (any(), any())).collect();
        let bad = rng.usize(..3 * pairs.len());
        for (number, (striker, target)) in pairs.into_iter().enumerate() {
            let power = if number == bad {
                rng.choice([PANICS, IS_REFUSED, IS_UNSOUND, FLOODS]).unwrap()
            } else {
                rng.u32(..40)
            };
            sim.emit(striker, Strike { target, power });
            if number < 8 {
                sim.emit(striker, Aim(rng.u32(..3)));
            }
        }
    }

    fn tick(&mut self, options: &TickOptions) {
        loop {
            let result = self.sim.tick_with(options);
            let errors = result.as_ref().map_or_else(std::slice::from_ref, |report| &report.failures);
            self.causes.extend(errors.iter().map(|error| name(error.cause())));
            self.lines.push(format!("{result:?}"));
            if result.is_ok_and(|report| report.status == TickStatus::Committed) {
                return self.look();
            }
        }
    }

    fn look(&mut self) {
        let Self { sim, entities, lines, .. } = self;
        lines.push(format!("hash {:?}", sim.state_hash()));
        lines.extend(sim.all_mutations().map(|mutation| format!("{mutation:?}")));
        lines.extend(sim.all_events().map(|event| format!("{event:?}")));
        lines.extend(sim.rule_costs().map(|cost| format!("{} x {}", cost.rule, cost.calls)));
        lines.extend(entities[..5].iter().filter_map(|&entity| Some(sim.why::<Health>(entity).ok()?.to_string())));
    }

    fn run(mut self, options: &TickOptions) -> Self {
        for _ in 0..TICKS {
            self.emit();
            self.tick(options);
        }
        self
    }
}

fn name(cause: &Cause) -> String {
    match cause {
        Cause::Guardrail { guardrail, .. } => guardrail.to_string(),
        _ => format!("{cause:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
    }
}

/// Eager threads share everything, and the last go by the clock.
fn teams() -> [Threads; 4] {
    let [one, two, eight] = [1, 2, 8].map(|count| Threads::new(count).unwrap());
    [one.eager(), two.clone().eager(), eight.eager(), two]
}

#[track_caller]
fn assert_same(got: &[String], expected: &[String], context: &str) {
    got.iter().zip(expected).for_each(|(got, expected)| assert_eq!(got, expected, "{context}"));
    assert_eq!(got.len(), expected.len(), "{context}");
}

fn check(options: impl Fn(u64) -> TickOptions) {
    let (teams, mut causes) = (teams(), BTreeSet::new());
    for seed in 0..SEEDS {
        let options = options(seed).on_failure(if seed / 6 % 2 == 0 { OnFailure::Return } else { OnFailure::Isolate });
        let alone = Play::new(seed, None).run(&options);
        for threads in &teams {
            let shared = Play::new(seed, Some(threads.clone())).run(&options);
            assert_same(&shared.lines, &alone.lines, &format!("seed {seed} on {threads:?}"));
        }
        causes.extend(alone.causes);
    }
    let wanted = ["Committer", "Conflict", "Invariant", "Panic", "facts", "join_calls", "reducer_calls"];
    assert_eq!(Vec::from_iter(causes), wanted);
}

#[test]
fn results_reports_errors_and_explanations_are_those_of_one_thread() {
    check(|_| TickOptions::new());
}

#[test]
fn a_work_budget_stops_at_the_same_points_as_on_one_thread() {
    check(|seed| TickOptions::new().work_budget(fastrand::Rng::with_seed(seed).u64(20..2_000)));
}

#[test]
fn a_time_budget_suspends_a_shared_tick_and_changes_no_result() {
    let results = |play: &Play| Vec::from_iter(play.lines.iter().filter(|line| !line.contains("Suspended")).cloned());
    let alone = Play::new(4, None).run(&TickOptions::new());
    for threads in teams() {
        let shared = Play::new(4, Some(threads)).run(&TickOptions::new().time_budget(Duration::from_micros(200)));
        assert!(shared.lines.len() > alone.lines.len(), "no tick was suspended");
        assert_same(&results(&shared), &alone.lines, "under a time budget");
    }
}

#[fact]
struct Gush(bool);

#[fact(bag)]
struct Drop;

#[reducer(on = Gush)]
fn gush(me: Entity, gush: &Gush, drops: Emit<Drop>) {
    std::iter::repeat(()).take_while(|()| gush.0).for_each(|()| drops.emit(me, Drop));
}

#[test]
fn a_call_that_emits_without_end_is_stopped_and_blamed() {
    let builder = Simulation::builder(schema!(gush)).guardrails(Guardrails::strict());
    let mut sim = builder.threads(Threads::new(2).unwrap().eager()).build().unwrap();
    let entities = [false, true, false].map(|is_endless| {
        let entity = sim.spawn(());
        sim.emit(entity, Gush(is_endless));
        entity
    });
    let error = sim.tick().unwrap_err();
    assert_eq!((tripped(&error).0, error.entity()), (cascade::Guardrail::Facts, Some(entities[1])));
    assert_eq!(sim.tick().unwrap().calls, 2);
}
