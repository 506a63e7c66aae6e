//! The walk over the schedule: which step comes next, in rounds and in passes.

use std::panic::{self, AssertUnwindSafe};

use super::{Driver, Guardrail, Meter, Progress, prefetch::LARGE_SCHEDULE};
use crate::{
    base::NONE,
    facts::Pass,
    schema::{Span, Step, Task},
    world::World,
};

/// Where the tick stands.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    /// [`NONE`] before the first.
    pub step: u32,
    pub stage: Stage,
    /// In a rule, the position of the port whose facts give the next calls. Past the last port,
    /// the holders of an output give them.
    pub source: usize,
    /// The source's next row or slot.
    pub next: u32,
}

impl Cursor {
    pub const START: Self = Self { step: NONE, stage: Stage::Done, source: 0, next: 0 };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Entering,
    /// A rule waits for the facts that it reads to be grouped.
    Grouping,
    Working,
    Done,
}

#[derive(Clone, Copy)]
pub(crate) struct Passes {
    pub running: Pass,
    /// The last number given to a pass.
    numbered: u32,
    /// Whether the running pass has yet to accept a fact. One that never does is not counted.
    pub is_empty: bool,
    /// How many the running cycle has had.
    pub count: u32,
    pub most: u32,
}

impl Passes {
    pub const START: Self = Self { running: Pass::FIRST, numbered: 0, is_empty: false, count: 1, most: 1 };
}

impl Driver {
    /// Works until all the outputs are planned, the budget is spent, or the tick has failed.
    #[inline]
    pub fn advance(&mut self, world: &World, meter: &mut Meter, isolates: bool) -> Progress {
        // A step that was suspended goes on as it began.
        self.is_unhindered = meter.is_unlimited() && self.faults.is_empty() && self.cursor.stage == Stage::Done;
        self.isolates = isolates;
        if !self.faults.is_empty() && (!isolates || self.cursor.step == NONE) {
            return Progress::Failed;
        }
        // Rules have a guard of their own. This one is for users' `Eq` and `Hash`.
        panic::catch_unwind(AssertUnwindSafe(|| self.walk(world, meter))).unwrap_or_else(|payload| {
            self.fault_in_comparison(world.schema.steps[self.cursor.step as usize].task, payload);
            Progress::Failed
        })
    }

    fn walk(&mut self, world: &World, meter: &mut Meter) -> Progress {
        let steps = &*world.schema.steps;
        let mut step = steps.get(self.cursor.step as usize);
        let mut fetched = if steps.len() < LARGE_SCHEDULE { NONE } else { 0 };
        loop {
            if self.cursor.stage == Stage::Done {
                let mut next = self.woken.first_from(self.cursor.step.wrapping_add(1));
                if let Some(last) = step.filter(|last| last.is_in_cycle) {
                    let Ok(again) = self.go_round(world, last, next) else { return Progress::Failed };
                    next = again;
                }
                step = steps.get(next as usize);
                if step.is_none() {
                    let is_sound = self.faults.is_empty() && self.passes_audit(world, true) && self.has_no_clash(world);
                    return if is_sound { Progress::Done } else { Progress::Failed };
                }
                if next > fetched {
                    fetched = self.prefetch_steps(world, next);
                }
                self.woken.remove(next);
                self.cursor = Cursor { step: next, stage: Stage::Entering, source: 0, next: 0 };
                meter.enter_step();
            }
            let progress = match step.expect("the cursor is at a step").task {
                Task::Close(fact) => self.close(world, fact, meter),
                Task::Run(rule) => self.watch(
                    world,
                    rule,
                    #[inline(always)]
                    |driver| driver.run(world, rule, meter),
                ),
            };
            if progress != Progress::Done {
                return progress;
            }
            self.cursor.stage = Stage::Done;
        }
    }

    /// The next step after one in a cycle: behind it if the cycle must go round again, else `ahead`.
    #[inline(never)]
    fn go_round(&mut self, world: &World, step: &Step, ahead: u32) -> Result<u32, ()> {
        let behind = |cycle: Span| {
            let first = (ahead >= cycle.end).then(|| self.woken.first_from(cycle.start));
            first.filter(|&first| first < cycle.end)
        };
        let next = match (behind(step.rounds), behind(step.passes)) {
            (Some(next), _) => next,
            (None, Some(next)) => {
                self.passes.numbered += 1;
                (self.passes.running, self.passes.is_empty) = (Pass(self.passes.numbered), true);
                next
            }
            (None, None) => {
                if ahead >= step.passes.end {
                    self.passes = Passes { numbered: self.passes.numbered, most: self.passes.most, ..Passes::START };
                }
                return Ok(ahead);
            }
        };
        if self.passes_audit(world, false) { Ok(next) } else { Err(()) }
    }

    /// Counts the running pass, which has accepted `fact`, and tells whether it is within the limit.
    pub(super) fn count_pass(&mut self, fact: u32) -> bool {
        self.passes.is_empty = false;
        self.passes.count += 1;
        self.passes.most = self.passes.most.max(self.passes.count);
        if self.passes.count > self.guardrails.passes {
            let column = &self.columns[fact as usize];
            let row = (column.round_start..column.len()).find(|&row| column.is_accepted(row));
            self.trip(Guardrail::Passes, column.stamp(row.expect("a fact was accepted")));
        }
        self.passes.count <= self.guardrails.passes
    }
}
