//! The short way to run a rule: once for each row of its facts, with nothing to look up or choose.
//!
//! Most rules qualify in most ticks. A tick with a budget takes the general way, to the same result.

use super::{
    Driver, Meter, Progress,
    picks::{CHUNK, View},
    run::Running,
};
use crate::{
    declare::{RuleKind, Usage},
    link::NONE,
    param::Calls,
    schema::{DESTROY, Port},
};

impl Driver {
    /// Runs a rule that [`is_direct`](crate::schema::LinkedRule::is_direct).
    #[inline(always)]
    pub(super) fn run_directly(&mut self, running: Running<'_>, meter: &mut Meter) -> Progress {
        let Running { world, number, rule, ports } = running;
        if rule.kind == RuleKind::Reducer {
            let first_serial = self.log_run(number);
            let first = self.first_new(rule, &self.columns[ports[0].index as usize]);
            if !self.call_rows(running, RuleKind::Reducer, ports[0].index, first) {
                return Progress::Failed;
            }
            self.leave(running, first_serial);
            return Progress::Done;
        }

        if !self.prepare_committer(running) {
            return self.run_in_stages(world, number, meter);
        }
        let first_serial = self.log_run(number);
        for (position, port) in ports.iter().enumerate().filter(|(_, port)| port.usage.is_fact_param()) {
            self.picks.views[position] = View::Source;
            if !self.call_rows(running, RuleKind::Committer, port.index, 0) {
                return Progress::Failed;
            }
            self.picks.views[position] = View::Absent;
        }
        self.leave(running, first_serial);
        Progress::Done
    }

    /// Tells whether no entity has two of the committer's facts, so that each call sees only its row.
    #[inline(always)]
    fn prepare_committer(&mut self, Running { world, ports, .. }: Running<'_>) -> bool {
        let (mut family, mut looks_up) = (None, !self.columns[DESTROY].rows.is_empty());
        for (port, view) in ports.iter().zip(&mut self.picks.views).filter(|(port, _)| port.usage.is_fact_param()) {
            let column = &self.columns[port.index as usize];
            (*view, looks_up) = (View::Absent, looks_up | (port.usage == Usage::All));
            let may_overlap = |other: Option<_>| other.is_none() || other != column.family;
            if !column.rows.is_empty()
                && (!column.is_simple() || family.replace(column.family).is_some_and(may_overlap))
            {
                return false;
            }
        }
        if looks_up {
            self.group_for_look_ups(ports, world.entities.slots());
        }
        true
    }

    /// For `Facts::of`, and for the test for `Destroy`.
    #[inline(never)]
    fn group_for_look_ups(&mut self, ports: &[Port], slots: usize) {
        let slots = slots + self.outbox.spawns.get_mut().len();
        for fact in
            ports.iter().filter(|port| port.usage == Usage::All).map(|port| port.index as usize).chain([DESTROY])
        {
            while self.columns[fact].group(CHUNK, slots) > 0 {}
        }
    }

    /// Calls the rule for each accepted row of `fact` from `base` on, and tells whether the tick goes on.
    #[inline(always)]
    fn call_rows(&mut self, running: Running<'_>, kind: RuleKind, fact: u32, mut base: u32) -> bool {
        while let left @ 1.. = self.columns[fact as usize].len() - base {
            let count = left.min(CHUNK).min(self.calls_left(kind));
            self.picks.span(fact, base, count);
            if self.columns[fact as usize].has_dropped()
                || (kind == RuleKind::Committer && !self.columns[DESTROY].rows.is_empty())
            {
                self.keep_callable(kind, fact);
            }
            let causes = self.columns[fact as usize].rows.heads().skip(base as usize);
            let calls = Calls { order: self.picks.order.as_slice(), causes };
            let goes_on = match (calls.order.len() as u32, self.call(running, &self.picks, calls)) {
                (len, Ok(skipped)) => {
                    self.counts.add_calls(kind, len - skipped, skipped);
                    self.is_within_limits(running.world, running.number)
                }
                (_, Err(stop)) => self.call_from(running, Some(stop)),
            };
            if !goes_on {
                return false;
            }
            base += count;
        }
        true
    }

    /// Leaves out the rows that were dropped, and a committer's for an entity that is destroyed.
    #[inline(never)]
    fn keep_callable(&mut self, kind: RuleKind, fact: u32) {
        let (column, destroyed, base) = (&self.columns[fact as usize], &self.columns[DESTROY], self.picks.base);
        if column.has_dropped() {
            self.picks.order.keep_accepted(column.fates(base));
        }
        if kind == RuleKind::Committer && destroyed.accepted() > 0 {
            let (stamps, leaders) = (column.rows.heads().skip(base as usize), destroyed.leaders());
            self.picks.order.retain(|index| leaders(stamps.get(index).entity.slot()) == NONE);
        }
    }
}
