//! Writes a trace while a tick runs, and keeps the trace of the last tick that committed.

use std::{mem, time::Duration};

use super::{Closing, Cost, HoldingChange, Trace, TracedCall};
use crate::{
    Entity, Schema,
    engine::TickState,
    facts::{Calls, FactStore},
    world::World,
};

pub(in crate::engine) struct Tracer {
    /// The running try's trace. It is kept apart, since a try that fails must leave `last` as it is.
    pub current: Trace,
    pub last: Option<Trace>,
    /// Whether the running try times its rules.
    pub is_timed: bool,
    /// Whether the memory of `last` is released once that trace is replaced.
    pub drops_last: bool,
    /// By rule, its position in the trace's `costs`. The position is stale if the cost there is another rule's.
    cost_places: Vec<usize>,
}

impl Tracer {
    pub fn new(schema: &Schema) -> Self {
        Self {
            current: Trace::new(schema),
            last: None,
            is_timed: false,
            drops_last: false,
            cost_places: vec![0; schema.rules.len()],
        }
    }

    pub fn begin(&mut self, world: &World, is_timed: bool, keeps_values: bool) {
        self.current.clear();
        self.current.values.is_on = is_timed && keeps_values;
        self.is_timed = is_timed;
        for output in world.given.iter().filter(|_| is_timed) {
            self.current.given.extend(world.stores[output as usize].unpublished.iter().map(|&entity| (output, entity)));
        }
    }

    /// Notes the members of a batch, which is about to be called.
    pub fn note_members(&mut self, world: &World, rule: u32, calls: &Calls, first_serial: u32) {
        if self.current.values.is_on {
            self.current.values.note_members(world, rule, calls, self.current.calls.len());
        }
        let members = calls.causes[..calls.len as usize].iter();
        self.current.calls.extend(members.map(|&cause| TracedCall { rule, cause, first_serial }));
    }

    pub fn note_closed(&mut self, state: &TickState, fact: u32) {
        let (last_serial, calls) = (state.outbox.serial.get(), self.current.calls.len());
        self.current.closings.push(Closing { fact, step: state.step as usize, last_serial, calls });
    }

    pub fn end_step(&mut self, state: &mut TickState) {
        if self.is_timed {
            self.note_holding_changes(state);
        }
        self.current.spawns.extend(state.outbox.spawns.borrow().iter());
        self.current.step_ends.push(self.current.calls.len());
    }

    /// Notes the step's creations and removals, in the order in which the step is about to write them.
    fn note_holding_changes(&mut self, TickState { outbox, planned, step, .. }: &mut TickState) {
        let step = *step as usize;
        let mut note = |output: u32, entity: Entity, holds: bool| {
            self.current.holding_changes.push(HoldingChange { step, output, entity, holds });
        };
        for &output in planned.iter() {
            outbox.plans[output as usize].created.rows().heads().iter().for_each(|entity| note(output, entity, true));
        }
        outbox.removals.get_mut().iter().for_each(|&(output, entity)| note(output, entity, false));
    }

    pub fn add_cost(&mut self, rule: u32, calls: u64, time: Duration) {
        let (costs, place) = (&mut self.current.costs, &mut self.cost_places[rule as usize]);
        if costs.get(*place).is_none_or(|cost| cost.rule != rule) {
            *place = costs.len();
            costs.push(Cost { rule, calls: 0, time: Duration::ZERO });
        }
        costs[*place].calls += calls;
        costs[*place].time += time;
    }

    /// Exchanges the archive of `facts` with the running trace's.
    pub fn swap_facts(&mut self, facts: &mut FactStore) {
        mem::swap(&mut self.current.facts, &mut facts.archive);
    }

    /// Makes the running trace the last one.
    pub fn keep(&mut self, schema: &Schema) -> &mut Trace {
        self.last.take_if(|_| self.drops_last);
        self.drops_last = false;
        let last = self.last.get_or_insert_with(|| Trace::new(schema));
        mem::swap(last, &mut self.current);
        last
    }
}
