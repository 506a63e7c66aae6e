//! The memory of ticks that have several steps.

use std::sync::Arc;

use cascade::{OnFailure, OnIncomplete, TickOptions, TickStatus, prelude::*};
use cascade_tests::simulation;

use crate::counter::allocations;

/// A leak leaves its count too high, and a second drop too low. To clone it allocates nothing.
type Token = Arc<()>;

/// One digit a step, from the last.
#[fact(set)]
struct Script(Token, u32);

#[fact(set)]
struct Polish(Token);

#[output]
struct Medal(Token, #[index] u32);

#[event]
struct Cheer(Token);

const REMOVE: u32 = 3;
const POLISH: u32 = 4;
const SPAWN: u32 = 5;
const DESTROY: u32 = 6;
const REFUSE: u32 = 7;
const PANIC: u32 = 8;

#[committer(on = Script)]
fn run(
    medal: &mut Option<Medal>,
    me: Entity,
    script: &Script,
    out: Publish<Cheer>,
) -> Result<Option<Script>, &'static str> {
    let (token, digit) = (&script.0, script.1 % 10);
    *medal = (digit != REMOVE).then(|| Medal(token.clone(), digit));
    out.publish(me, Cheer(token.clone()));
    match digit {
        REFUSE => Err("refused"),
        PANIC => std::panic::resume_unwind(Box::new("dropped it")),
        _ => Ok((script.1 > 9).then(|| Script(token.clone(), script.1 / 10))),
    }
}

#[committer(on = Polish)]
fn polish(medal: &mut Medal) {
    medal.1 += 1;
}

#[reducer(on = Script)]
fn act(script: &Script, spawn: Spawn<Medal>, next: Emit<Script>) -> (Option<Polish>, Option<Destroy>) {
    let (token, digit) = (&script.0, script.1 % 10);
    if digit == SPAWN {
        next.emit(spawn.spawn(Medal(token.clone(), 0)), Script(token.clone(), DESTROY * 100 + 12));
    }
    ((digit == POLISH).then(|| Polish(token.clone())), (digit == DESTROY).then_some(Destroy))
}

#[invariant]
fn is_not_overpolished(medal: &Medal) -> bool {
    medal.1 != POLISH + 2
}

#[test]
fn warm_ticks_of_several_steps_allocate_nothing_even_in_slices() {
    for options in [TickOptions::new(), TickOptions::new().work_budget(50)] {
        let (mut sim, token) = (simulation!(run, polish, act, is_not_overpolished), Token::default());
        let crowd = Vec::from_iter((0..200).map(|_| sim.spawn(Medal(token.clone(), 1))));
        let mut round = || {
            for scripts in [[1_432, 121, 1_252, 31], [3_413, 2_343, 21, 135]] {
                let inputs = crowd.iter().chain(&crowd[..7]).zip(scripts.into_iter().cycle());
                sim.emit_all(inputs.map(|(&entity, script)| (entity, Script(token.clone(), script))));
                while sim.tick_with(&options).unwrap().status != TickStatus::Committed {}
            }
        };
        (0..12).for_each(|_| round());
        assert_eq!(allocations(|| (0..4).for_each(|_| round())), 0);
    }
}

#[test]
fn each_value_is_dropped_once_through_failures_and_budgets_in_any_step() {
    let mut abandoned_late = 0;
    for seed in 0..40 {
        // Spare owners keep the token alive through a second drop, which then shows in the count.
        let (owners, mut rng) = (vec![Token::default(); 10_000], fastrand::Rng::with_seed(seed));
        let (mut sim, mut entities) = (simulation!(run, polish, act, is_not_overpolished), Vec::new());
        sim.set_tracing(seed % 4 == 0);
        let mut is_suspended_late = false;
        for _ in 0..40 {
            entities.extend(sim.try_spawn(Medal(owners[0].clone(), 0)));
            sim.emit(*rng.choice(&entities).unwrap(), Script(owners[0].clone(), rng.u32(..100_000)));
            let result = sim.tick_with(&match rng.u8(..5) {
                0 => TickOptions::new(),
                1 => TickOptions::new().on_failure(OnFailure::Isolate),
                2 => TickOptions::new().work_budget(rng.u64(..30)).on_incomplete(OnIncomplete::RollBack),
                _ => TickOptions::new().work_budget(rng.u64(..30)),
            });
            is_suspended_late = result.is_ok_and(|report| report.status == TickStatus::Suspended && report.steps > 1);
        }
        abandoned_late += usize::from(is_suspended_late);
        drop(sim);
        assert_eq!(Arc::strong_count(&owners[0]), owners.len(), "seed {seed}");
    }
    assert!(abandoned_late > 0);
}
