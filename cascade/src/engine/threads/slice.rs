//! Some calls of one job, which one thread makes into an outbox of their own.

use std::{
    cell::Cell,
    ops::Range,
    panic::{self, AssertUnwindSafe},
    time::Duration,
};

use crate::{
    Schema,
    base::Stamp,
    engine::{Rule, TickState, TracedCall, meter::Instant},
    facts::{Calls, FactIndex, Outbox, Plan},
    param::{BoundRule, Context},
    schema::Usage,
    storage::Lists,
    world::{Transaction, World},
};

/// What all the threads read.
#[derive(Clone, Copy)]
pub(super) struct Shared<'a> {
    pub world: &'a World,
    pub transaction: &'a Transaction,
    pub lists: &'a Lists<Stamp>,
    pub index: &'a FactIndex,
    pub is_traced: bool,
}

/// A slice belongs to one rule, and has room only for what that rule writes.
///
/// It is aligned so that two threads never write one cache line.
#[repr(align(128))]
pub(super) struct Slice {
    pub rule: u32,
    pub job: usize,
    /// The indexes of its calls.
    pub range: Range<u32>,
    pub time: Duration,
    /// How many calls were considered and how many were skipped. Set once all the calls have been made without a fault.
    counts: Option<(u32, u32)>,
    outbox: Outbox,
    lists: Lists<Stamp>,
    log: Vec<TracedCall>,
    /// The rule, with ports that point at this slice's own lists and plan.
    bound: BoundRule,
    /// For each of `lists`, the tick's list that it is merged into. And the output that the plan is for.
    targets: Vec<u32>,
    output: Option<u32>,
}

impl Slice {
    pub fn new(schema: &Schema, rule: &Rule) -> Self {
        let linked = &schema.rules[rule.bound.number as usize];
        let (mut outbox, mut details) = (Outbox::default(), (*rule.bound.details).clone());
        let (mut targets, mut shapes, mut output) = (Vec::new(), Vec::new(), None);
        for (port, linked) in details.ports.iter_mut().zip(&schema.ports_of(linked)[linked.rule.conditions.len()..]) {
            let Some(info) = schema.type_at(linked).filter(|_| linked.usage.writes()) else { continue };
            if linked.usage == Usage::Commit {
                (outbox.plans, output, port.place) = (vec![Plan::new(&info.shape)], Some(port.number), 0);
                continue;
            }
            let place = targets.iter().position(|&list| list == port.place).unwrap_or(targets.len());
            if place == targets.len() {
                targets.push(port.place);
                shapes.push(&info.shape);
            }
            port.place = place as u32;
        }
        let (lists, log, time) = (Lists::new(shapes.into_iter()), Vec::new(), Duration::ZERO);
        Self {
            rule: rule.bound.number,
            job: 0,
            range: 0..0,
            time,
            counts: None,
            outbox,
            lists,
            log,
            bound: BoundRule::new(rule.bound.number, rule.bound.is_in_cycle, details),
            targets,
            output,
        }
    }

    pub fn assign(&mut self, job: usize, range: Range<u32>) {
        (self.job, self.range, self.counts, self.time) = (job, range, None, Duration::ZERO);
    }

    /// Makes the calls, which may use up to `serials` and `bytes`. Returns how many of each they used, or `None` if
    /// they have failed.
    pub fn run(
        &mut self,
        shared: Shared<'_>,
        rule: &Rule,
        calls: &Calls,
        (serials, bytes): (u32, u64),
    ) -> Option<(u32, u64)> {
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("slice", name = shared.world.schema.site(self.rule).path()).entered();
        let started = Instant::now();
        (self.outbox.serial, self.outbox.last_serial) = (Cell::new(0), serials);
        (self.outbox.bytes.total, self.outbox.bytes.most) = (Cell::new(0), bytes);
        let counts = panic::catch_unwind(AssertUnwindSafe(|| self.call_all(shared, rule, calls)));
        self.counts = counts.ok().filter(|_| !self.outbox.must_stop.get() && self.outbox.serial.get() <= serials);
        self.time = started.elapsed();
        self.counts.map(|_| (self.outbox.serial.get(), self.outbox.bytes.total.get()))
    }

    fn call_all(&mut self, shared: Shared<'_>, rule: &Rule, calls: &Calls) -> (u32, u32) {
        let (mut considered, mut skipped) = (0, 0);
        for range in calls.ranges() {
            let range = range.start.max(self.range.start)..range.end.min(self.range.end);
            considered += range.len() as u32;
            if !shared.is_traced {
                skipped += if range.is_empty() { 0 } else { self.call(shared, rule, calls, range) };
                continue;
            }
            for index in range {
                let (cause, first_serial) =
                    (calls.causes(shared.lists).get(index as usize), self.outbox.serial.get() + 1);
                match self.call(shared, rule, calls, index..index + 1) {
                    0 => self.log.push(TracedCall { rule: self.rule, cause, first_serial }),
                    _ => skipped += 1,
                }
            }
        }
        (considered, skipped)
    }

    fn call(
        &mut self,
        Shared { world, transaction, lists, index, .. }: Shared<'_>,
        rule: &Rule,
        calls: &Calls,
        range: Range<u32>,
    ) -> u32 {
        let (closed, sinks, outbox) = (lists.sealed(), self.lists.split().1, &self.outbox);
        let (rows, Range { start, end }, skipped) = (calls.rows(closed, range.end), range, Cell::new(0));
        let cx = Context {
            world,
            transaction,
            closed,
            index,
            sinks,
            outbox,
            rule: &self.bound,
            calls,
            rows,
            start,
            end,
            skipped,
        };
        rule.call(cx, None)
    }

    /// Appends all that the calls made to what the tick has made. Returns `None` if the calls have failed.
    pub fn merge(&mut self, state: &mut TickState, rule: &Rule, log: Option<&mut Vec<TracedCall>>) -> Option<()> {
        let (considered, skipped) = self.counts?;
        state.counts.add(rule.counter, considered, skipped);
        let offset = state.outbox.serial.replace(state.outbox.serial.get() + self.outbox.serial.get());
        *state.outbox.bytes.total.get_mut() += self.outbox.bytes.total.get();
        *state.outbox.must_stop.get_mut() |= !state.outbox.bytes.is_within_limit();
        for (list, &target) in (0..).zip(&self.targets) {
            let rows = state.facts.lists.get_mut(target);
            let first = rows.len();
            rows.append(self.lists.get_mut(list));
            // Renumbers after the move, since writing the slice's own rows would take their memory from another core.
            for row in first..rows.len() {
                let stamp = rows.head(row);
                rows.set_head(row, Stamp { serial: stamp.serial + offset, ..stamp });
            }
        }
        if let Some(output) = self.output {
            let (ours, plan) = (&mut self.outbox.plans[0], &mut state.outbox.plans[output as usize]);
            plan.updated.rows().append(ours.updated.rows());
            plan.created.rows().append(ours.created.rows());
        }
        state.outbox.removals.get_mut().append(self.outbox.removals.get_mut());
        state.outbox.vetoes.get_mut().append(self.outbox.vetoes.get_mut());
        let calls = self.log.drain(..).map(|call| TracedCall { first_serial: call.first_serial + offset, ..call });
        log.into_iter().zip([calls]).for_each(|(log, calls)| log.extend(calls));
        Some(())
    }
}
