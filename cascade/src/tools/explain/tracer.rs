//! Watches a tick run.

use std::{mem, time::Duration};

use super::{Trace, trace::Place};
use crate::{
    Entity, Schema, Site, TickStatus,
    engine::tick::{Driver, Instant, Progress},
    facts::Fate,
    schema::{RuleKind, Usage},
    world::World,
};

/// What one rule cost in a tick, from [`Simulation::rule_costs`](crate::Simulation::rule_costs).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RuleCost {
    /// The rule.
    pub rule: &'static Site,
    /// How often its function was called. It is 0 if the rule was woken and every call was ruled out.
    pub calls: u64,
    /// The time in its function, and in finding the calls and their arguments.
    pub time: Duration,
}

/// Exists while tracing is on.
pub(crate) struct Tracer {
    /// Of the running try. A try that fails must leave the last trace as it is.
    notes: Notes,
    /// Whether the running try began with tracing on.
    is_watching: bool,
    /// By rule, its place among the notes' tallies, if the tally there is its own.
    places: Vec<u32>,
    trace: Trace,
    has_trace: bool,
    /// How often the state was restored or loaded.
    pub jumps: u64,
}

/// What the facts alone will not tell once the tick is over.
#[derive(Default)]
pub(super) struct Notes {
    /// In the order in which the rules first ran.
    pub tallies: Vec<Tally>,
    /// A fact, and a veto after whose run it was dropped. The first such veto did it.
    pub vetoes: Vec<(Place, u32)>,
    /// For each run in an `again` cycle, and each fact that it reads, how many rows had closed.
    pub horizons: Vec<Horizon>,
    /// The outputs of the host's spawns, which rules could read although they are published as new.
    pub given: Vec<(u32, Entity)>,
}

pub(super) struct Tally {
    pub rule: u32,
    pub calls: u64,
    pub time: Duration,
    /// For a veto, the rows of its fact that have been looked at.
    judged: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Horizon {
    pub run: u32,
    pub fact: u32,
    pub rows: u32,
}

impl Tracer {
    pub fn new(schema: &Schema, driver: &Driver) -> Self {
        let (places, trace) = (vec![0; schema.rules.len()], Trace::new(schema, driver));
        Self { notes: Notes::default(), is_watching: false, places, trace, has_trace: false, jumps: 0 }
    }

    /// The last committed tick, if it was traced from start to end.
    pub(super) fn trace(&self) -> Option<&Trace> {
        self.has_trace.then_some(&self.trace)
    }

    /// The state no longer follows from the last tick.
    pub fn forget(&mut self) {
        self.has_trace = false;
        self.jumps += 1;
    }

    /// Starts to watch a try.
    pub fn begin(&mut self, world: &World) {
        let Notes { tallies, vetoes, horizons, given } = &mut self.notes;
        tallies.clear();
        vetoes.clear();
        horizons.clear();
        given.clear();
        for output in world.given.iter() {
            given.extend(world.stores[output as usize].unpublished.iter().map(|&entity| (output, entity)));
        }
        self.is_watching = true;
    }

    /// Notes the inputs that came too late for the tick that has just committed.
    pub fn note_late(&mut self, inputs: impl Iterator<Item = (u32, Entity)>) {
        self.trace.late.clear();
        self.trace.late.extend(inputs);
    }

    fn tally(&mut self, rule: u32) -> usize {
        let (tallies, place) = (&mut self.notes.tallies, &mut self.places[rule as usize]);
        if tallies.get(*place as usize).is_none_or(|tally| tally.rule != rule) {
            *place = tallies.len() as u32;
            tallies.push(Tally { rule, calls: 0, time: Duration::ZERO, judged: 0 });
        }
        *place as usize
    }
}

impl Driver {
    /// Does `work`, which is a rule's, and measures it if anyone is watching.
    #[inline(always)]
    pub(crate) fn watch(&mut self, world: &World, rule: u32, work: impl FnOnce(&mut Self) -> Progress) -> Progress {
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("rule", name = world.schema.rules[rule as usize].rule.site.path()).entered();
        let start = self.tracer.is_some().then(|| (self.calls(), Instant::now()));
        let progress = work(self);
        if let Some((calls, started)) = start {
            self.note_work(world, rule, self.calls() - calls, started.elapsed(), progress);
        }
        progress
    }

    fn calls(&self) -> u64 {
        self.report(0, TickStatus::Suspended).calls
    }

    #[inline(never)]
    fn note_work(&mut self, world: &World, number: u32, calls: u64, time: Duration, progress: Progress) {
        let Some(tracer) = &mut self.tracer else { return };
        let place = tracer.tally(number);
        let Notes { tallies, vetoes, horizons, .. } = &mut tracer.notes;
        let tally = &mut tallies[place];
        tally.calls += calls;
        tally.time += time;

        if progress != Progress::Done {
            return;
        }
        let rule = &world.schema.rules[number as usize];
        let ports = world.schema.ports_of(rule);
        if rule.kind == RuleKind::Veto {
            let (fact, column) = (ports[0].index, &self.columns[ports[0].index as usize]);
            let rows = (tally.judged..column.len()).filter(|&row| column.fate(row) == Fate::Vetoed);
            vetoes.extend(rows.map(|row| ((fact, row), number)));
            tally.judged = column.len();
        }
        let is_in_passes = world.schema.steps.get(rule.step as usize).is_some_and(|step| !step.passes.is_empty());
        if is_in_passes && self.log.last().is_some_and(|run| run.rule == number) {
            let run = self.log.len() as u32 - 1;
            let reads = ports.iter().filter(|port| port.usage.is_closed_read() || port.usage == Usage::Trigger);
            horizons.extend(reads.map(|port| Horizon {
                run,
                fact: port.index,
                rows: self.columns[port.index as usize].len(),
            }));
        }
    }

    /// Keeps the tick that is being committed, before its facts are dropped.
    #[inline(never)]
    pub(crate) fn keep_trace(&mut self, world: &World) {
        let Some(mut tracer) = self.tracer.take() else { return };
        if mem::take(&mut tracer.is_watching) {
            tracer.trace.keep(self, world.tick);
            mem::swap(&mut tracer.trace.notes, &mut tracer.notes);
            tracer.has_trace = true;
        }
        self.tracer = Some(tracer);
    }
}
