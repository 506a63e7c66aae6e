//! The step that runs a rule.

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
};

use super::{Driver, Meter, Progress, Run, picks::Conflict, walk::Stage};
use crate::{
    Cause,
    declare::{RuleKind, Usage},
    facts::{Family, Origin, Stamp},
    failure::{AnyFact, Fault},
    link::NONE,
    param::{Calls, Context, Position},
    schema::{DESTROY, LinkedRule, Port},
    world::World,
};

/// A rule of the schema, with what every stage wants of it.
#[derive(Clone, Copy)]
pub(super) struct Running<'a> {
    pub world: &'a World,
    pub number: u32,
    pub rule: &'a LinkedRule,
    pub ports: &'a [Port],
}

impl<'a> Running<'a> {
    #[inline]
    pub fn new(world: &'a World, number: u32) -> Self {
        let rule = &world.schema.rules[number as usize];
        Self { world, number, rule, ports: world.schema.ports_of(rule) }
    }
}

impl Driver {
    #[inline]
    pub(super) fn run(&mut self, world: &World, number: u32, meter: &mut Meter) -> Progress {
        let running = Running::new(world, number);
        let mut progress = None;
        if self.cursor.stage == Stage::Entering {
            if let Some(progress) = self.enter(running) {
                return progress;
            }
            if running.rule.is_direct && meter.is_unlimited() {
                progress = self.run_directly(running);
            }
        }
        let progress = progress.unwrap_or_else(|| self.run_in_stages(running, meter));
        if progress == Progress::Done {
            self.leave(running);
        }
        progress
    }

    #[inline(never)]
    fn run_in_stages(&mut self, running: Running<'_>, meter: &mut Meter) -> Progress {
        let Running { world, number, rule, ports } = running;
        while self.cursor.stage == Stage::Grouping {
            if meter.is_spent() {
                return Progress::Paused;
            }
            match self.group_reads(world, rule, ports, meter.quota()) {
                0 => {
                    self.cursor.stage = Stage::Working;
                    meter.enter_step();
                }
                work => meter.spend(work),
            }
        }
        let is_batch = matches!(rule.kind, RuleKind::Batch { .. });
        while self.seek(world, rule, ports) {
            if meter.is_spent() {
                return Progress::Paused;
            }
            let work = self.select(world, number, rule, ports, meter.quota().min(self.calls_left(rule.kind)));
            let goes_on = if is_batch { self.gather(running) } else { self.call_chunk(running) };
            if !goes_on {
                return Progress::Failed;
            }
            meter.spend(work);
        }
        if is_batch && !self.call_batch(running, meter) {
            return Progress::Failed;
        }
        Progress::Done
    }

    /// Starts the run, or tells how the step ends without one.
    #[inline]
    fn enter(&mut self, Running { world, number, rule, ports }: Running<'_>) -> Option<Progress> {
        if !self.faults.is_empty() && self.reads_incomplete(rule, ports) {
            return Some(Progress::Failed);
        }
        if let RuleKind::Join { .. } | RuleKind::Batch { .. } = rule.kind {
            if world.schema.masks[rule.mask.range()]
                .iter()
                .any(|mask| self.present.word(mask.word) & mask.bits != mask.bits)
            {
                return Some(Progress::Done);
            }
            self.seen.clear(self.seen.len() as u32);
            self.batch.reset();
        }
        self.log.push(Run {
            rule: number,
            first_serial: self.outbox.serial.get() + 1,
            first_caller: self.callers.len() as u32,
        });
        self.cursor.stage = if rule.reads { Stage::Grouping } else { Stage::Working };
        None
    }

    /// Wakes the facts that the rule has emitted, and notes what else it has written.
    #[inline]
    fn leave(&mut self, Running { rule, ports, .. }: Running<'_>) {
        let first_serial = self.log[self.log.len() - 1].first_serial;
        for port in ports {
            match port.usage {
                Usage::Emit | Usage::Return | Usage::Returns => {
                    let inlet = &mut self.outbox.inlets[port.index as usize];
                    let rows = inlet.sink.rows();
                    if !rows.is_empty() && rows.head(rows.len() - 1).serial >= first_serial {
                        let subjects_differ =
                            !rule.kind.has_trigger() || self.columns[ports[0].index as usize].distinct;
                        let is_trusted = port.usage == Usage::Return
                            && port.index != DESTROY as u32
                            && subjects_differ
                            && rows.head(0).serial >= first_serial;
                        // A serial of its own rows is one that no other family has.
                        let family = if rule.is_exclusive { first_serial } else { rows.head(0).serial };
                        inlet.family = Family::new(family).filter(|_| is_trusted);
                        self.woken.insert(inlet.step);
                    }
                }
                Usage::Commit | Usage::Spawn => self.planned.insert(port.index),
                Usage::Publish => self.announced.insert(port.index),
                _ => {}
            }
        }
    }

    /// Makes the picked calls, and tells whether the tick goes on.
    #[inline(always)]
    pub(super) fn call_chunk(&mut self, running: Running<'_>) -> bool {
        let mut stop = None;
        if self.picks.conflicts.is_empty() && running.rule.kind != RuleKind::Veto {
            stop = self.call(running, 0..self.picks.order.as_slice().len());
            if stop.is_none() {
                return self.is_within_limits(running.world, running.number);
            }
        }
        self.call_around_faults(running, stop)
    }

    /// Likewise, where there are vetoes, conflicts, or a call that has `stopped` the loop.
    #[inline(never)]
    fn call_around_faults(&mut self, running: Running<'_>, mut stopped: Option<(usize, Cause)>) -> bool {
        let (len, conflicts) = (self.picks.order.as_slice().len(), self.picks.conflicts.len());
        let (mut from, mut met) = (0, 0);
        while from < len {
            let conflict = (met < conflicts).then(|| self.picks.conflicts[met]);
            let until = conflict
                .map_or(len, |conflict| self.picks.order.as_slice().partition_point(|&index| index < conflict.index));
            let stop = stopped.take().or_else(|| self.call(running, from..until));
            if !self.is_within_limits(running.world, running.number) {
                return false;
            }
            let fault = match (stop, conflict) {
                (Some((position, cause)), _) => {
                    from = position + 1;
                    self.fault_in_call(running, position, cause)
                }
                (None, Some(conflict)) => {
                    (from, met) = (until + 1, met + 1);
                    self.fault_of_conflict(running, conflict)
                }
                (None, None) => break,
            };
            if !self.goes_on_after(running.world, fault) {
                return false;
            }
            if running.rule.kind == RuleKind::Veto {
                self.outbox.vetoed.get_mut().push(self.picks.order.as_slice()[from - 1]);
            }
        }
        if running.rule.kind == RuleKind::Veto {
            let column = &mut self.columns[running.ports[0].index as usize];
            for index in self.outbox.vetoed.get_mut().drain(..) {
                self.counts.vetoed += u32::from(column.veto(self.picks.base + index));
            }
        }
        true
    }

    /// Runs the rule's loop over the calls at `positions`. Gives the position at which it failed.
    #[inline(always)]
    pub(super) fn call(
        &mut self,
        Running { world, rule, ports, .. }: Running<'_>,
        positions: std::ops::Range<usize>,
    ) -> Option<(usize, Cause)> {
        let newest;
        let (picks, calls) = if let RuleKind::Batch { .. } = rule.kind {
            newest = self.batch.causes.iter().copied().max_by_key(|cause| cause.order());
            (&self.batch, Calls { order: &[0], causes: newest.as_slice().into() })
        } else {
            (&self.picks, self.picks.calls(&self.columns))
        };
        let cx = Context {
            world,
            columns: &self.columns,
            outbox: &self.outbox,
            picks,
            rule,
            pass: self.passes.running,
            pass_count: self.passes.count,
            calls: Calls { order: &calls.order[..positions.end], ..calls },
            ports,
            at: &Position {
                port: Cell::new((rule.first_param - rule.ports.start) as usize),
                next: Cell::new(positions.start),
                skipped: Cell::new(0),
            },
        };
        let stop = match panic::catch_unwind(AssertUnwindSafe(|| (rule.run)(&cx))) {
            Ok(()) if cx.at.next.get() == positions.end => None,
            Ok(()) => self.outbox.error.take().map(|(position, error)| {
                (
                    position,
                    if rule.kind == RuleKind::Invariant { Cause::Invariant(error) } else { Cause::Committer(error) },
                )
            }),
            Err(payload) => Some((cx.at.next.get().max(positions.start + 1) - 1, Cause::of_panic(payload))),
        };
        let end = stop.as_ref().map_or(positions.end, |(position, _)| position + 1);
        self.counts.add_calls(rule.kind, (end - positions.start) as u32 - cx.at.skipped.get(), cx.at.skipped.get());
        stop
    }

    /// Adds the picked calls to the batch, and tells whether the tick goes on.
    fn gather(&mut self, running: Running<'_>) -> bool {
        self.batch.gather(&self.picks, running.ports);
        (0..self.picks.conflicts.len()).all(|conflict| {
            let fault = self.fault_of_conflict(running, self.picks.conflicts[conflict]);
            self.goes_on_after(running.world, fault)
        })
    }

    /// Makes a batch's one call, and tells whether the tick goes on.
    fn call_batch(&mut self, running: Running<'_>, meter: &mut Meter) -> bool {
        if self.batch.causes.is_empty() || self.faults.last().is_some_and(|fault| fault.rule == Some(running.number)) {
            return true;
        }
        let stop = self.call(running, 0..1);
        meter.spend(1);
        self.give_members_their_roots(running);
        self.is_within_limits(running.world, running.number)
            && stop.is_none_or(|(_, cause)| {
                let members = self.batch.order.iter();
                let culprits = members.flat_map(|index| self.facts_of_call(running, true, index)).collect();
                self.goes_on_after(running.world, Fault { cause, rule: Some(running.number), entity: None, culprits })
            })
    }

    /// Traces what a batch has emitted on one of its entities to that entity's own cause.
    fn give_members_their_roots(&mut self, Running { world, ports, .. }: Running<'_>) {
        let first_serial = self.log[self.log.len() - 1].first_serial;
        let members = &self.batch.causes;
        self.seen.clear(self.seen.len() as u32);
        self.seen.reserve(members.len(), world.entities.slots() + self.outbox.spawns.get_mut().len());
        (0..).zip(members).for_each(|(index, member)| _ = self.seen.insert(member.entity.slot(), index));
        for port in ports {
            let rows = match port.usage {
                Usage::Emit => self.outbox.inlets[port.index as usize].sink.rows(),
                Usage::Publish => self.outbox.events[port.index as usize].rows(),
                _ => continue,
            };
            for row in (0..rows.len()).rev() {
                let stamp = rows.head(row);
                if stamp.serial < first_serial {
                    break;
                }
                let index = self.seen.get(stamp.entity.slot());
                if index != NONE && members[index as usize].entity == stamp.entity {
                    let cause = members[index as usize];
                    rows.set_head(row, Stamp { root: cause.root, parent: cause.serial, ..stamp });
                }
            }
        }
    }

    /// The facts that a call of the chunk, or a member of the batch, saw.
    fn facts_of_call(&self, Running { rule, ports, .. }: Running<'_>, in_batch: bool, index: usize) -> Vec<Stamp> {
        let picks = if in_batch { &self.batch } else { &self.picks };
        let cause = picks.calls(&self.columns).causes.get(index);
        let is_call = cause.is_root() && cause.origin() == Origin::Call;
        let mut facts = Vec::from_iter((rule.kind.has_trigger() || is_call).then_some(cause));
        for (position, port) in
            ports.iter().enumerate().filter(|(_, port)| port.usage.is_joined() || port.usage.is_fact_param())
        {
            let column = &self.columns[port.index as usize];
            facts.extend(picks.group(column, position, index).members(column.links()).map(|row| column.stamp(row)));
        }
        facts
    }

    #[cold]
    fn fault_in_call(&self, running: Running<'_>, position: usize, cause: Cause) -> Fault {
        let call = self.picks.calls(&self.columns).get(position).expect("the call was made");
        let culprits = self.facts_of_call(running, false, call.index);
        Fault { cause, rule: Some(running.number), entity: Some(call.cause.entity), culprits }
    }

    #[cold]
    fn fault_of_conflict(&self, running: Running<'_>, conflict: Conflict) -> Fault {
        let stamp = |(fact, row): (u32, u32)| self.columns[fact as usize].stamp(row);
        let mut facts = conflict.facts;
        facts.sort_by_key(|&fact| stamp(fact).order());
        let [older, newer] = facts.map(|(fact, row)| {
            AnyFact::cloned(running.world.schema.facts()[fact as usize].info, &self.columns[fact as usize].rows, row)
        });
        let entity = Some(older.entity());
        let cause = if conflict.is_tie { Cause::Tie { older, newer } } else { Cause::Conflict { older, newer } };
        // Every party, or the retry would pick among those that are left.
        let value = |(fact, row): (u32, u32)| self.columns[fact as usize].rows.value(row as usize);
        let reads = || running.ports.iter().filter(|port| port.usage.is_fact_param());
        let place = |fact: (u32, u32)| {
            reads().find(|port| port.index == fact.0).map(|port| (port.rank, value(fact).priority()))
        };
        let mut culprits = Vec::from(facts.map(stamp));
        for port in reads().filter(|port| conflict.is_tie || port.index == facts[0].0) {
            let column = &self.columns[port.index as usize];
            if !column.is_simple() || conflict.is_tie {
                let rows = column.rows_of(stamp(facts[0]).entity).map(|row| (port.index, row));
                culprits.extend(rows.filter(|&fact| !conflict.is_tie || place(fact) == place(facts[0])).map(stamp));
            }
        }
        Fault { cause, rule: Some(running.number), entity, culprits }
    }
}
