//! Brings derived values up to date without a tick, for a load or a rebuild. That wakes no rule.

use super::Moment;
use crate::{
    Guardrails, TickError,
    base::panics,
    engine::{Evaluator, Flow, Hook, Schedule, failure::Fault, hook::Halt},
    facts::{Budget, CHUNK, Paused},
    world::{Published, World},
};

/// Derives all values. The host's unpublished spawns are left to the next tick, as they would be without the load.
pub(in crate::engine) fn all(world: &mut World, schedule: &Schedule, limits: &Guardrails) -> Result<(), TickError> {
    let (mut evaluator, births, tick) = (Evaluator::new(world, schedule, *limits), world.births.clone(), world.tick);
    let derive = |world: &mut World| {
        evaluator.deriver.marker(schedule, world, None).all_published();
        update(&mut evaluator, world, schedule)?;
        evaluator.state.transaction.commit_at_once(world, &mut Published::new(&world.schema));
        Ok(())
    };
    // No root can be blamed for a field that panics, so the host gets the panic.
    let derived = panics::catch(|| world.without_births(derive)).unwrap_or_else(|payload| panics::resume(payload));
    world.panics.resume();
    world.set_births(&births);
    world.tick = tick;
    derived
}

pub(in crate::engine) fn changes(
    evaluator: &mut Evaluator,
    world: &mut World,
    schedule: &Schedule,
) -> Result<(), TickError> {
    if schedule.derived.is_empty() {
        return Ok(());
    }
    evaluator.deriver.marker(schedule, world, None).transaction(&evaluator.state.transaction);
    update(evaluator, world, schedule)
}

/// Leaves the transaction settled, or else rolled back.
fn update(evaluator: &mut Evaluator, world: &mut World, schedule: &Schedule) -> Result<(), TickError> {
    let mut faults = Faults(Vec::new());
    if evaluator.derive(Moment::OutsideTick, world, schedule, &mut faults).is_err() {
        evaluator.abort(world);
        return Err(faults.0.swap_remove(0).into_error(world));
    }
    evaluator.state.transaction.settle(world);
    evaluator.state.transaction.commit_reads(world);
    Ok(())
}

/// A hook that only keeps the faults.
struct Faults(Vec<Fault>);

impl Hook for Faults {
    fn fail<F: IntoIterator<Item = Fault>>(&mut self, faults: impl FnOnce() -> F) -> Flow {
        self.0.extend(faults());
        Err(Halt::Failed)
    }
}

impl Budget for Faults {
    fn allowance(&mut self) -> Result<u32, Paused> {
        Ok(CHUNK)
    }

    fn spend(&mut self, _: u32) {}
}
