//! Which ticks are traced, and for whom.

use std::mem;

use super::{Trace, Tracer};
use crate::{Schema, TickReport, facts::FactStore, world::World};

#[derive(Default)]
pub(crate) struct Tracing {
    /// Whether the host has turned tracing on, and whether a recording wants the causes of events.
    is_on: bool,
    pub has_events: bool,
    /// Whether a traced tick also keeps the outputs that each call takes.
    pub has_values: bool,
    pub(in crate::engine) tracer: Option<Box<Tracer>>,
}

impl Tracing {
    #[inline]
    pub fn is_on(&self) -> bool {
        self.is_on
    }

    /// Whether even a tick that does not fail is traced.
    #[inline]
    pub fn is_wanted(&self) -> bool {
        self.is_on || self.has_events
    }

    pub fn set(&mut self, is_on: bool) {
        if mem::replace(&mut self.is_on, is_on) != is_on {
            self.tracer.iter_mut().for_each(|tracer| (tracer.last, tracer.is_timed) = (None, false));
        }
    }

    /// The trace of the last committed tick, if that was traced from start to end. It is empty after `forget_last`.
    pub fn last(&self) -> Option<&Trace> {
        self.tracer.as_ref()?.last.as_ref()
    }

    /// Empties the last tick's trace, because the state no longer follows from that tick.
    #[inline]
    pub fn forget_last(&mut self) {
        self.tracer.iter_mut().flat_map(|tracer| &mut tracer.last).for_each(Trace::clear);
    }

    /// The tracer for a try. It starts a new trace if the try `is_new`, and otherwise continues the running one.
    pub(in crate::engine) fn tracer(&mut self, world: &World, is_new: bool) -> &mut Tracer {
        let tracer = self.tracer.get_or_insert_with(|| Box::new(Tracer::new(&world.schema)));
        if is_new {
            tracer.begin(world, self.is_on, self.has_values);
        }
        tracer
    }

    /// Keeps a committing try's trace as the [last](Self::last) trace, unless only a search for faults wanted it.
    pub fn keep(&mut self, schema: &Schema, facts: &mut FactStore, report: TickReport) -> Option<&mut Trace> {
        self.tracer.take_if(|tracer| !tracer.is_timed && !self.has_events);
        let tracer = self.tracer.as_mut()?;
        facts.archive_closed();
        tracer.swap_facts(facts);
        let report = tracer.is_timed.then_some(report);
        let trace = tracer.keep(schema);
        trace.report = report;
        Some(trace)
    }
}
