//! Shares the calls of costly rules among threads.
//!
//! A rule's loop reads only what is closed, and writes only an outbox. So a chunk of calls can wait as a
//! *job*, while the step goes on to the next rule. Before anything needs their results, all the jobs are cut into
//! [`Slice`]s. The slices run in parallel, each into an outbox of its own, and are then merged in order.
//!
//! A try that fails is repeated on one thread to find the fault. So no fault is judged here, and the
//! [`Costs`], which come from the clock, can change no result.

mod costs;
mod pool;
mod slice;

use std::{
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

pub use pool::Threads;

use self::{
    costs::Costs,
    slice::{Shared, Slice},
};
use super::{Flow, Rule, Schedule, TickState, TracedCall, hook::Halt};
use crate::{Schema, facts::Calls, world::World};

/// The most jobs that may wait. This limit matters for jobs that have few calls.
const MOST_JOBS: usize = 256;
/// With this many slices for each thread, all the threads finish at about the same time.
const SLICES_A_THREAD: u64 = 24;
/// The least time of a slice in nanoseconds, unless the threads are eager.
const SHORTEST_SLICE: u64 = 8_000;

pub(super) struct Team {
    threads: Threads,
    costs: Costs,
    /// The first `waiting` jobs are in use. Each has the number of its rule, and its calls.
    jobs: Vec<(u32, Calls)>,
    waiting: usize,
    /// The nanoseconds that the waiting jobs should take on one thread.
    estimate: u64,
    slices: Vec<Slice>,
    /// By rule. Kept for their capacity.
    spare_slices: Vec<Vec<Slice>>,
}

impl Team {
    /// `None` if there is nobody to share with.
    pub fn new(schema: &Schema, threads: Threads) -> Option<Self> {
        (threads.count() > 1 || threads.is_eager).then(|| Self {
            costs: Costs::new(schema, threads.is_eager),
            threads,
            jobs: Vec::new(),
            waiting: 0,
            estimate: 0,
            slices: Vec::new(),
            spare_slices: schema.rules.iter().map(|_| Vec::new()).collect(),
        })
    }

    /// Another team on the same threads.
    pub fn twin(&self, schema: &Schema) -> Option<Self> {
        Self::new(schema, self.threads.clone())
    }

    /// Starts a try, or a part of one.
    pub fn begin(&mut self) -> &mut Self {
        self.costs.age();
        self
    }

    /// Whether the calls of `rule` may be shared, must wait for others, or are to be timed.
    #[inline]
    pub fn wants(&self, rule: &Rule) -> bool {
        self.has_jobs() || self.costs.is_costly(rule.bound.number) || self.wants_sample(rule)
    }

    pub fn wants_sample(&self, rule: &Rule) -> bool {
        self.costs.is_sampling(rule.bound.number)
    }

    pub fn add_sample(&mut self, rule: &Rule, calls: &Calls, time: Duration) {
        self.costs.add_sample(rule.bound.number, calls.part().len(), time);
    }

    #[inline]
    pub fn has_jobs(&self) -> bool {
        self.waiting > 0
    }

    pub fn is_full(&self) -> bool {
        self.waiting == MOST_JOBS || self.estimate >= self.threads.most_work()
    }

    /// Keeps the calls for [`finish`](Self::finish) if that is worthwhile, and returns whether it did. A cheap rule's
    /// calls are kept too if jobs are waiting, so that those jobs need not be finished yet.
    #[inline]
    pub fn take_job(&mut self, rule: &Rule, calls: &Calls) -> bool {
        let number = rule.bound.number;
        if !(self.costs.is_costly(number) || self.has_jobs() && self.costs.is_known(number))
            || !calls.conflicts().is_empty()
        {
            return false;
        }
        if self.waiting == self.jobs.len() {
            self.jobs.push(Default::default());
        }
        self.jobs[self.waiting].0 = number;
        self.jobs[self.waiting].1.copy_from(calls);
        self.waiting += 1;
        self.estimate += calls.part().len() as u64 * self.costs.of(number);
        true
    }

    /// Makes the calls of all the jobs, to the same effect as if each had been made in its turn.
    #[inline(never)]
    pub fn finish(
        &mut self,
        state: &mut TickState,
        world: &World,
        schedule: &Schedule,
        mut log: Option<&mut Vec<TracedCall>>,
    ) -> Flow {
        let (jobs, estimate) = (std::mem::take(&mut self.waiting), std::mem::take(&mut self.estimate));
        if estimate < self.threads.least_work() && log.is_none() {
            return self.jobs[..jobs]
                .iter()
                .try_for_each(|(rule, calls)| state.call_all(world, schedule.rule(*rule), calls));
        }
        self.cut(world, schedule, jobs, estimate);
        self.run(state, world, schedule, log.is_some());
        for slices in self.slices.chunk_by(|a, b| a.rule == b.rule) {
            let (calls, time) =
                (slices.iter().map(|slice| slice.range.len()).sum(), slices.iter().map(|slice| slice.time).sum());
            self.costs.add_shared(slices[0].rule, calls, time);
        }
        for slice in &mut self.slices {
            let rule = schedule.rule(slice.rule);
            slice.merge(state, rule, log.as_deref_mut()).ok_or(Halt::Failed)?;
            state.check_totals(rule)?;
        }
        self.slices.drain(..).for_each(|slice| self.spare_slices[slice.rule as usize].push(slice));
        Ok(())
    }

    /// Cuts the first `jobs` into slices of about equal time.
    fn cut(&mut self, world: &World, schedule: &Schedule, jobs: usize, estimate: u64) {
        let even = estimate / (SLICES_A_THREAD * self.threads.count() as u64);
        let nanoseconds = even.max(SHORTEST_SLICE.min(self.threads.least_work()));
        for (job, &(rule, ref calls)) in self.jobs[..jobs].iter().enumerate() {
            let (first, len) = (calls.part().start, calls.part().len() as u64);
            let parts = (len * self.costs.of(rule)).div_ceil(nanoseconds).max(1).min(len);
            for part in 0..parts {
                let spare = self.spare_slices[rule as usize].pop();
                let mut slice = spare.unwrap_or_else(|| Slice::new(&world.schema, schedule.rule(rule)));
                slice.assign(job, first + (len * part / parts) as u32..first + (len * (part + 1) / parts) as u32);
                self.slices.push(slice);
            }
        }
    }

    fn run(&mut self, state: &TickState, world: &World, schedule: &Schedule, is_traced: bool) {
        let shared = Shared {
            world,
            transaction: &state.transaction,
            lists: &state.facts.lists,
            index: &state.facts.index,
            is_traced,
        };
        // The facts of a step's changes may already have passed the guardrail.
        let (serials, taken) = (state.outbox.last_serial.saturating_sub(state.outbox.serial.get()), AtomicU64::new(0));
        let (bytes, bytes_taken) = (&state.outbox.bytes, AtomicU64::new(0));
        let (bytes, threads) = (bytes.most.saturating_sub(bytes.total.get()), self.threads.count() as u64);
        let (count, jobs, queue) = (self.slices.len(), &self.jobs, Mutex::new(self.slices.iter_mut()));
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        self.threads.run(count, &|| {
            // A failure takes all the serials, so that no more slices are begun.
            while let Some(left) = u64::from(serials).checked_sub(taken.load(Relaxed))
                && let Some(slice) = next()
            {
                // Any thread may have a runaway, so each gets a share of the bytes. A slice that merely needs more than
                // its share passes in the next try.
                let room = (left as u32, bytes.saturating_sub(bytes_taken.load(Relaxed)) / threads);
                let used = slice.run(shared, schedule.rule(slice.rule), &jobs[slice.job].1, room);
                let (serials, bytes) = used.unwrap_or((u32::MAX, 0));
                taken.fetch_add(serials.into(), Relaxed);
                bytes_taken.fetch_add(bytes, Relaxed);
            }
        });
    }

    /// Drops the jobs and slices that a stopped try has left, and the memory of those slices.
    pub fn discard(&mut self) {
        (self.waiting, self.estimate) = (0, 0);
        self.slices.clear();
    }
}
