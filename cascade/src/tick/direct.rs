//! The short way to run a rule: once for each row of its facts, with nothing to look up or choose.
//!
//! Most rules qualify in most ticks. A tick with a budget takes the general way, to the same result.

use super::{
    Driver, Progress,
    picks::{CHUNK, View},
    run::Running,
};
use crate::{
    declare::{RuleKind, Usage},
    link::NONE,
    schema::{DESTROY, Port},
};

impl Driver {
    /// Makes all the calls of a rule that [`is_direct`](crate::schema::LinkedRule::is_direct), unless
    /// this tick's facts need the general way.
    #[inline]
    pub(super) fn run_directly(&mut self, running: Running<'_>) -> Option<Progress> {
        let Running { world, rule, ports, .. } = running;
        if rule.kind == RuleKind::Reducer {
            let first = self.first_new(rule, &self.columns[ports[0].index as usize]);
            return Some(self.call_rows(running, ports[0].index, first));
        }

        let facts = || ports.iter().enumerate().filter(|(_, port)| port.usage.is_fact_param());
        let mut family = None;
        for (position, port) in facts() {
            let column = &self.columns[port.index as usize];
            self.picks.views[position] = View::Absent;
            if column.accepted() > 0
                && (!column.is_simple()
                    || family.replace(column.family).is_some_and(|other| other.is_none() || other != column.family))
            {
                return None;
            }
        }
        // `Facts::of` and the test for `Destroy` look entities up.
        let looked_up = ports.iter().filter(|port| port.usage == Usage::All).map(|port: &Port| port.index as usize);
        for fact in looked_up.chain(self.present.contains(DESTROY as u32).then_some(DESTROY)) {
            let slots = world.entities.slots() + self.outbox.spawns.get_mut().len();
            while self.columns[fact].group(CHUNK, slots) > 0 {}
        }
        for (position, port) in facts() {
            self.picks.views[position] = View::Source;
            if self.call_rows(running, port.index, 0) == Progress::Failed {
                return Some(Progress::Failed);
            }
            self.picks.views[position] = View::Absent;
        }
        Some(Progress::Done)
    }

    /// Calls the rule for each accepted row of `fact` from `base` on.
    #[inline]
    fn call_rows(&mut self, running: Running<'_>, fact: u32, mut base: u32) -> Progress {
        let kind = running.rule.kind;
        while let left @ 1.. = self.columns[fact as usize].len() - base {
            let (column, count) = (&self.columns[fact as usize], left.min(CHUNK).min(self.calls_left(kind)));
            self.picks.span(fact, base, count);
            if column.has_dropped() {
                self.picks.order.keep_accepted(column.fates(base));
            }
            if kind == RuleKind::Committer && self.present.contains(DESTROY as u32) {
                let destroyed = self.columns[DESTROY].leaders();
                self.picks.order.retain(|index| destroyed(column.stamp(base + index as u32).entity.slot()) == NONE);
            }
            if !self.call_chunk(running) {
                return Progress::Failed;
            }
            base += count;
        }
        Progress::Done
    }
}
