//! The step that runs a rule.

use std::cell::Cell;

use super::{Driver, Meter, Outbox, Passes, Picks, Progress, Run, walk::Stage};
use crate::{
    facts::{Column, Family},
    param::{Calls, Context},
    schema::{DESTROY, LinkedRule, Port, RuleKind, Usage},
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

    /// What the rule's loop gets, to make `calls` into `outbox`.
    #[inline(always)]
    pub fn context(
        self,
        columns: &'a [Column],
        passes: &'a Passes,
        picks: &'a Picks,
        calls: Calls<'a>,
        outbox: &'a Outbox,
    ) -> Context<'a> {
        let Self { world, rule, ports, .. } = self;
        Context {
            world,
            columns,
            outbox,
            picks,
            passes,
            rule,
            ports,
            calls,
            port: Cell::new(rule.conditions.into()),
            running: Cell::new(0),
            skipped: Cell::new(0),
            has_failed: Cell::new(false),
        }
    }
}

impl Driver {
    #[inline(always)]
    pub(super) fn run(&mut self, world: &World, number: u32, meter: &mut Meter) -> Progress {
        let running = Running::new(world, number);
        #[cfg(feature = "parallel")]
        if self.sharing.wants(number, self.counts.accepted) {
            return self.run_in_stages(world, number, meter);
        }
        if running.rule.is_direct && self.is_unhindered {
            self.run_directly(running, meter)
        } else {
            self.run_in_stages(world, number, meter)
        }
    }

    #[inline(never)]
    pub(super) fn run_in_stages(&mut self, world: &World, number: u32, meter: &mut Meter) -> Progress {
        let running @ Running { rule, ports, .. } = Running::new(world, number);
        if self.cursor.stage == Stage::Entering
            && let Some(progress) = self.enter(running)
        {
            return progress;
        }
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
            #[cfg(feature = "parallel")]
            match self.share(running, meter) {
                Some(true) => continue,
                Some(false) => return Progress::Failed,
                None => {}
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
        self.leave(running, self.log[self.log.len() - 1].first_serial);
        Progress::Done
    }

    /// Starts the run, or tells how the step ends without one.
    #[inline]
    fn enter(&mut self, running @ Running { number, rule, ports, .. }: Running<'_>) -> Option<Progress> {
        if !self.faults.is_empty() && self.reads_incomplete(rule, ports) {
            return Some(Progress::Failed);
        }
        if let RuleKind::Join { .. } | RuleKind::Batch { .. } = rule.kind {
            if !self.can_join(running) {
                return Some(Progress::Done);
            }
            self.seen.clear(self.seen.len() as u32);
            self.batch.reset();
        }
        self.log_run(number);
        self.cursor.stage = if rule.reads { Stage::Grouping } else { Stage::Working };
        None
    }

    /// Whether the tick has each fact that the rule cannot do without.
    #[inline]
    pub(super) fn can_join(&self, Running { world, rule, .. }: Running<'_>) -> bool {
        world.schema.masks[rule.mask.range()].iter().all(|mask| self.present.word(mask.word) & mask.bits == mask.bits)
    }

    /// Returns the run's first serial.
    #[inline(always)]
    pub(super) fn log_run(&mut self, rule: u32) -> u32 {
        let first_serial = self.outbox.serial.get() + 1;
        self.log.push(Run { rule, first_serial, first_caller: self.callers.len() as u32 });
        first_serial
    }

    /// Wakes the facts that the rule has emitted, and notes what else it has written.
    #[inline(always)]
    pub(super) fn leave(&mut self, running: Running<'_>, first_serial: u32) {
        for port in &running.ports[running.rule.first_write as usize..] {
            match port.usage {
                Usage::Emit | Usage::Return | Usage::Returns => self.pass_on(running, port, first_serial),
                Usage::Commit | Usage::Spawn => self.planned.insert(port.index),
                Usage::Publish => self.announced.insert(port.index),
                _ => {}
            }
        }
    }

    /// Sends what the run has emitted through `port` on to its readers.
    ///
    /// The facts are *trusted*, and need no check, if they are all that the inlet has and each is the one
    /// return value of a call for another entity. `Destroy` always needs one, since it may be on the global entity.
    #[inline(always)]
    fn pass_on(&mut self, Running { world, rule, ports, .. }: Running<'_>, port: &Port, first_serial: u32) {
        let inlet = &mut self.outbox.inlets[port.index as usize];
        let stamps = inlet.sink.rows().heads();
        let Some(oldest) = stamps.try_get(0) else { return };
        let is_trusted = oldest.serial >= first_serial
            && port.usage == Usage::Return
            && port.index != DESTROY as u32
            && (!rule.kind.has_trigger() || self.columns[ports[0].index as usize].distinct);
        if is_trusted {
            // A serial of its own rows is one that no other family has.
            inlet.family = Family::new(if rule.is_exclusive { first_serial } else { oldest.serial });
            if port.is_only_source {
                return self.close_early(world, port.index);
            }
        } else if stamps.get(stamps.len() - 1).serial >= first_serial {
            inlet.family = None;
        }
        self.woken.insert(inlet.step);
    }
}
