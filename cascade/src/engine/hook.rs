//! Where budgets, tracing, threads and the search for faults attach to a tick.

use super::{Rule, TickState, failure::Fault, trace::Trace};
use crate::{
    facts::{Budget, CHUNK, Calls, Paused},
    world::World,
};

/// Why a tick has stopped short.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Halt {
    /// The budget is spent.
    Paused,
    Failed,
    /// A veto has saved an entity from the host's `Destroy`, so the tick must start again with its other inputs.
    Spared,
}

impl From<Paused> for Halt {
    #[inline]
    fn from(_: Paused) -> Self {
        Self::Paused
    }
}

pub(super) type Flow = Result<(), Halt>;

/// By default the methods do nothing extra, and a fault only stops the try.
pub(super) trait Hook: Budget + Sized {
    /// Whether the try has no budget, trace or threads.
    const IS_PLAIN: bool = false;

    /// Wraps `run`, which makes all the calls of `rule` or pauses among them.
    #[inline(always)]
    fn watch_rule<R>(&mut self, rule: &Rule, run: impl FnOnce(&mut Self) -> R) -> R {
        rule.in_span(
            #[inline(always)]
            || run(self),
        )
    }

    /// Like [`call`](Self::call), with one call for each row of `fact`. Leaves those calls in `calls`.
    #[inline(always)]
    fn call_rows(&mut self, state: &mut TickState, world: &World, rule: &Rule, fact: u32, calls: &mut Calls) -> Flow {
        state.call_rows(world, rule, fact, calls)
    }

    /// Makes the calls, now or by the next [`finish_calls`](Self::finish_calls).
    #[inline(always)]
    fn call(&mut self, state: &mut TickState, world: &World, rule: &Rule, calls: &Calls) -> Flow {
        state.call_all(world, rule, calls)
    }

    /// Counts calls that were made without the hook.
    #[inline(always)]
    fn count_calls(&mut self, _: &Rule, _calls: u32) {}

    #[inline(always)]
    fn has_threads(&self) -> bool {
        false
    }

    #[inline(always)]
    fn has_unfinished_calls(&self) -> bool {
        false
    }

    #[inline(always)]
    fn finish_calls(&mut self, _: &mut TickState, _: &World) -> Flow {
        Ok(())
    }

    #[inline(always)]
    fn note_closed(&mut self, _: &TickState, _fact: u32) {}

    /// Called when the writes of a suspended try are back in the world.
    #[inline(always)]
    fn note_resumed(&mut self) {}

    /// Called when all the tasks of a step are done.
    #[inline(always)]
    fn end_step(&mut self, _: &mut TickState, _: &World) -> Flow {
        Ok(())
    }

    /// What the try has done so far, if it is traced.
    #[inline(always)]
    fn trace(&self) -> Option<&Trace> {
        None
    }

    #[inline(always)]
    fn trace_mut(&mut self) -> Option<&mut Trace> {
        None
    }

    /// Ends the try. Only a hook that records faults calls `faults`.
    #[inline(always)]
    fn fail<F: IntoIterator<Item = Fault>>(&mut self, _faults: impl FnOnce() -> F) -> Flow {
        Err(Halt::Failed)
    }
}

/// The hook of a tick that has no budget, tracing or threads. It compiles to nothing.
pub(super) struct Plain;

impl Hook for Plain {
    const IS_PLAIN: bool = true;
}

impl Budget for Plain {
    #[inline(always)]
    fn allowance(&mut self) -> Result<u32, Paused> {
        Ok(CHUNK)
    }

    #[inline(always)]
    fn spend(&mut self, _: u32) {}
}
