//! The short way to run a rule: once for each row of its facts, with nothing to look up or choose.
//!
//! Most rules qualify in most ticks. A tick with a budget takes the general way, to the same result.

use super::{
    Driver, Meter, Progress,
    picks::{CHUNK, IDENTITY, View},
    run::Running,
};
use crate::{
    base::ones,
    param::Calls,
    schema::{DESTROY, Port, RuleKind, Usage},
    world::World,
};

impl Driver {
    /// Runs a rule that [`is_direct`](crate::schema::LinkedRule::is_direct).
    #[inline(always)]
    pub(super) fn run_directly(&mut self, running: Running<'_>, meter: &mut Meter) -> Progress {
        let Running { world, number, rule, ports } = running;
        if rule.kind == RuleKind::Reducer {
            let first_serial = self.log_run(number);
            let first = self.first_new(rule, &self.columns[ports[0].index as usize]);
            if !self.call_rows(running, RuleKind::Reducer, ports[0].index, first, true) {
                return Progress::Failed;
            }
            self.leave(running, first_serial);
            return Progress::Done;
        }

        // No entity may have two of the committer's facts, so that each call sees only its row.
        let (mut family, mut sources) = (None, 0);
        for position in ones(rule.fact_params.into()) {
            let column = &self.columns[ports[position as usize].index as usize];
            self.picks.views[position as usize] = View::Absent;
            if !column.rows.is_empty() {
                if !column.is_simple() || (sources != 0 && (family.is_none() || family != column.family)) {
                    return self.run_in_stages(world, number, meter);
                }
                (family, sources) = (column.family, sources | 1 << position);
            }
        }
        let destroys = !self.columns[DESTROY].rows.is_empty();
        if destroys || rule.takes_all {
            self.group_for_look_ups(world, ports);
        }
        let first_serial = self.log_run(number);
        for position in ones(sources).map(|position| position as usize) {
            self.picks.views[position] = View::Source;
            if !self.call_rows(running, RuleKind::Committer, ports[position].index, 0, !destroys) {
                return Progress::Failed;
            }
            self.picks.views[position] = View::Absent;
        }
        self.leave(running, first_serial);
        Progress::Done
    }

    /// For `Facts::of`, and for the test for `Destroy`.
    #[inline(never)]
    fn group_for_look_ups(&mut self, world: &World, ports: &[Port]) {
        let slots = self.outbox.slots(world);
        let facts = ports.iter().filter(|port| port.usage == Usage::All).map(|port| port.index as usize);
        for fact in facts.chain([DESTROY]) {
            while self.columns[fact].group(CHUNK, slots) > 0 {}
        }
    }

    /// Calls the rule for each accepted row of `fact` from `base` on, and tells whether the tick goes on.
    #[inline(always)]
    fn call_rows(&mut self, running: Running<'_>, kind: RuleKind, fact: u32, base: u32, is_plain: bool) -> bool {
        let column = &self.columns[fact as usize];
        let count = column.len() - base;
        if count == 0 {
            return true;
        }
        if !is_plain || column.has_dropped() || count > CHUNK.min(self.calls_left(kind)) {
            return self.call_chunks(running.world, running.number, fact, base);
        }
        self.picks.base = base;
        let calls = Calls { order: &IDENTITY[..count as usize], causes: column.rows.heads().skip(base as usize) };
        match self.call(running, &self.picks, calls) {
            Ok(skipped) => {
                self.counts.add_calls(kind, count - skipped, skipped);
                self.is_within_limits(running.world, running.number)
            }
            Err(stop) => {
                self.picks.span(fact, base, count);
                self.call_from(Running::new(running.world, running.number), Some(stop))
            }
        }
    }

    /// Likewise where the rows are many, some were dropped, or a committer must pass over the destroyed.
    #[inline(never)]
    fn call_chunks(&mut self, world: &World, number: u32, fact: u32, mut base: u32) -> bool {
        let running = Running::new(world, number);
        while let left @ 1.. = self.columns[fact as usize].len() - base {
            let column = &self.columns[fact as usize];
            let count = left.min(CHUNK).min(self.calls_left(running.rule.kind));
            self.picks.span(fact, base, count);
            if column.has_dropped() {
                self.picks.order.keep_accepted(column.fates(base));
            }
            if running.rule.kind == RuleKind::Committer {
                self.picks.pass_over_destroyed(&self.columns);
            }
            if !self.call_chunk(running) {
                return false;
            }
            base += count;
        }
        true
    }
}
