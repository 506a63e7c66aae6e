//! Runs a rule's own loop over a chunk of calls, and turns what stops it into faults.

use std::{
    any::Any,
    ops::Range,
    panic::{self, AssertUnwindSafe},
};

use super::{Driver, Picks, picks::Conflict, prefetch::prefetch_outputs, run::Running};
use crate::{
    Cause,
    base::{Origin, Stamp},
    engine::failure::{AnyFact, Fault},
    param::{Calls, Context},
    schema::RuleKind,
};

/// Why a loop has ended early.
pub(super) struct Stop {
    /// Of the call.
    pub index: u32,
    pub cause: Cause,
}

impl Driver {
    /// Makes `calls`. Gives how many of them lacked an argument, or the one that failed.
    #[inline(always)]
    pub(super) fn call(&self, running: Running<'_>, picks: &Picks, calls: Calls<'_>) -> Result<u32, Box<Stop>> {
        prefetch_outputs(running, calls);
        let cx = running.context(&self.columns, &self.passes, picks, calls, &self.outbox);
        match panic::catch_unwind(AssertUnwindSafe(|| (running.rule.run)(&cx))) {
            Ok(()) if !cx.has_failed.get() => Ok(cx.skipped.get()),
            ended => Err(stop(&cx, ended)),
        }
    }

    /// Makes the picked calls, and tells whether the tick goes on.
    pub(super) fn call_chunk(&mut self, running: Running<'_>) -> bool {
        self.call_from(running, None)
    }

    /// Likewise, where a first attempt at them all may have `stopped`.
    #[inline(never)]
    pub(super) fn call_from(&mut self, running: Running<'_>, mut stopped: Option<Box<Stop>>) -> bool {
        let len = self.picks.order.as_slice().len();
        let (mut from, mut met) = (0, 0);
        while from < len {
            let conflict = self.picks.conflicts.get(met).copied();
            let until = conflict.map_or(len, |conflict| self.picks.order.position_of(conflict.index));
            let stop = stopped.take().or_else(|| self.call_positions(running, from..until));
            if !self.is_within_limits(running.world, running.number) {
                return false;
            }
            let fault = match (stop, conflict) {
                (Some(stop), _) => {
                    from = self.picks.order.position_of(stop.index) + 1;
                    self.fault_in_call(running, *stop)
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
        self.apply_vetoes(running);
        true
    }

    /// Drops the facts to which the picked calls have said yes.
    #[inline]
    pub(super) fn apply_vetoes(&mut self, running: Running<'_>) {
        if running.rule.kind == RuleKind::Veto {
            let column = &mut self.columns[running.ports[0].index as usize];
            for index in self.outbox.vetoed.get_mut().drain(..) {
                self.counts.vetoed += u32::from(column.veto(self.picks.base + index));
            }
        }
    }

    /// Makes and counts some of the picked calls. Those of a loop that stops are not counted.
    pub(super) fn call_positions(&mut self, running: Running<'_>, positions: Range<usize>) -> Option<Box<Stop>> {
        let calls = self.picks.calls(&self.columns);
        let ended = self.call(running, &self.picks, Calls { order: &calls.order[positions.clone()], ..calls });
        ended.map(|skipped| self.counts.add_calls(running.rule.kind, positions.len() as u32 - skipped, skipped)).err()
    }

    /// The facts that a call of the chunk, or a member of the batch, saw.
    pub(super) fn facts_of_call(
        &self,
        Running { rule, ports, .. }: Running<'_>,
        in_batch: bool,
        index: usize,
    ) -> Vec<Stamp> {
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
    fn fault_in_call(&self, running: Running<'_>, Stop { index, cause }: Stop) -> Fault {
        let entity = self.picks.calls(&self.columns).causes.get(index as usize).entity;
        let culprits = self.facts_of_call(running, false, index as usize);
        Fault { cause, rule: Some(running.number), entity: Some(entity), culprits }
    }

    #[cold]
    pub(super) fn fault_of_conflict(&self, running: Running<'_>, conflict: Conflict) -> Fault {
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
            let rows = self.columns[port.index as usize].rows_of(stamp(facts[0]).entity).map(|row| (port.index, row));
            culprits.extend(rows.filter(|&fact| !conflict.is_tie || place(fact) == place(facts[0])).map(stamp));
        }
        Fault { cause, rule: Some(running.number), entity, culprits }
    }
}

#[cold]
fn stop(cx: &Context<'_>, ended: Result<(), Box<dyn Any + Send>>) -> Box<Stop> {
    let cause = match ended.map(|()| cx.outbox.error.take().expect("the call has left its error")) {
        Ok(error) if cx.rule.kind == RuleKind::Invariant => Cause::Invariant(error),
        Ok(error) => Cause::Committer(error),
        Err(payload) => Cause::of_panic(payload),
    };
    // A parameter can fail to bind before any call.
    Box::new(Stop { index: cx.running.get().max(cx.calls.order.first().copied().unwrap_or(0)), cause })
}
