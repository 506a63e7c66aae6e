//! Random play under tight guardrails fails, blames and commits alike, however its ticks are sliced.

use std::collections::HashSet;

use cascade::{Cause, Guardrails, OnFailure, OnIncomplete, TickError, TickOptions, TickStatus, prelude::*};
use cascade_tests::{changes, guarded, schema};
use fastrand::Rng;

#[fact]
struct Spark(u8);

#[fact]
struct Blast(u8);

#[fact(bag)]
struct Heat(u8);

#[fact]
struct Move(u8);

#[output]
#[derive(Clone, Debug, PartialEq)]
struct Cell(#[index(unique)] u8);

#[output]
#[derive(Clone, Debug, PartialEq)]
struct Warmth(u8);

/// Has rounds inside passes, and a way to fail at every stage.
#[cascade::feature(again = [Blast])]
mod furnace {
    use super::*;

    #[reducer(on = Spark)]
    fn spread(me: Entity, spark: &Spark, cell: &Cell, state: State, out: Emit<Spark>) -> Heat {
        if let Some(weaker) = spark.0.checked_sub(1) {
            out.emit(state.index(Cell::BY_VALUE).get(&(cell.0 + 1)).unwrap_or(me), Spark(weaker));
        }
        Heat(spark.0)
    }

    #[reduce_when(Heat, each_pass)]
    fn build_up(heat: Facts<Heat>) -> Option<Blast> {
        (heat.len() > 2).then(|| Blast(heat.len() as u8 % 5))
    }

    #[reducer(on = Blast)]
    fn burst(blast: &Blast, spawn: Spawn<Warmth>) -> (Spark, Option<Destroy>) {
        spawn.spawn(Warmth(blast.0));
        (Spark(blast.0), (blast.0 == 0).then_some(Destroy))
    }

    #[veto(Move)]
    fn freeze(heat: Facts<Heat>) -> bool {
        heat.len() == 2
    }

    #[reducer(each_tick, every = 3)]
    fn smoulder(warmth: &Warmth, cell: Option<&Cell>) -> Result<Spark, Destroy> {
        cell.map(|_| Spark(warmth.0 % 3)).ok_or(Destroy)
    }

    #[reducer(on = Mutation<Cell>)]
    fn scrape() -> Spark {
        Spark(1)
    }

    #[committer]
    fn place(to: &Move) -> Cell {
        Cell(to.0)
    }

    #[committer]
    fn warm(heat: Facts<Heat>) -> Result<Warmth, &'static str> {
        Some(Warmth(heat.iter().fold(0, |sum, heat| sum ^ heat.0))).filter(|warmth| warmth.0 != 7).ok_or("melted")
    }
}

fn random_limits(rng: &mut Rng) -> Guardrails {
    Guardrails {
        facts: rng.u32(30..200),
        facts_per_entity: rng.u32(8..40),
        facts_per_type_and_entity: rng.u32(4..20),
        reducer_calls: rng.u32(15..100),
        join_calls: rng.u32(8..40),
        depth: rng.u32(4..20),
        passes: rng.u32(2..6),
        entities: rng.u32(16..40),
        ..Guardrails::default()
    }
}

/// Plays the game of this seed, and gives all its errors and what each commit showed.
fn play(seed: u64, mut options: impl FnMut() -> TickOptions) -> (Vec<TickError>, Vec<String>) {
    let mut rng = Rng::with_seed(seed);
    let mut sim = guarded(schema!(furnace), random_limits(&mut rng));
    let (mut errors, mut commits) = (Vec::new(), Vec::new());
    for _ in 0..12 {
        (0..3).for_each(|_| _ = sim.try_spawn(Cell(rng.u8(..16))));
        let entities = Vec::from_iter(sim.state().query::<Entity>());
        for _ in 0..8 {
            let entity = *rng.choice(&entities).unwrap();
            if rng.bool() { sim.emit(entity, Spark(rng.u8(..6))) } else { sim.emit(entity, Move(rng.u8(..16))) }
        }
        let commit = (0..100_000).find_map(|_| match sim.tick_with(&options()) {
            Ok(mut report) => {
                errors.append(&mut report.failures);
                (report.status == TickStatus::Committed).then_some(report)
            }
            Err(error) => {
                errors.push(error);
                None
            }
        });
        let report = commit.expect("no failure repeats for ever");
        commits.push(format!("{:?}", (report, changes::<Cell>(&sim), changes::<Warmth>(&sim))));
    }
    (errors, commits)
}

fn assert_same_as_whole(on_failure: OnFailure, slice: fn(&mut Rng) -> TickOptions) {
    let mut kinds = HashSet::new();
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let (errors, commits) = play(seed, || TickOptions::new().on_failure(on_failure));
        let (sliced_errors, sliced_commits) = play(seed, || slice(&mut rng).on_failure(on_failure));
        for (sliced, whole) in sliced_errors.iter().zip(&errors) {
            assert_eq!(sliced.to_string(), whole.to_string(), "seed {seed}");
            assert!(!whole.blamed().is_empty(), "{whole}");
        }
        assert_eq!((sliced_errors.len(), sliced_commits), (errors.len(), commits), "seed {seed}");
        kinds.extend(errors.iter().map(|error| match error.cause() {
            &Cause::Guardrail { guardrail, .. } => Ok(guardrail),
            cause => Err(std::mem::discriminant(cause)),
        }));
    }
    assert_eq!(kinds.len(), 11, "eight guardrails, a conflict, a clash and a committer's error: {kinds:?}");
}

fn suspend(rng: &mut Rng) -> TickOptions {
    TickOptions::new().work_budget(rng.u64(..8))
}

#[test]
fn when_failures_are_returned() {
    assert_same_as_whole(OnFailure::Return, suspend);
}

#[test]
fn when_failures_are_isolated() {
    assert_same_as_whole(OnFailure::Isolate, suspend);
}

#[test]
fn when_some_slices_are_rolled_back() {
    assert_same_as_whole(OnFailure::Isolate, |rng| {
        let on_incomplete = if rng.u8(..8) == 0 { OnIncomplete::RollBack } else { OnIncomplete::Suspend };
        TickOptions::new().work_budget(rng.u64(..150)).on_incomplete(on_incomplete)
    });
}
