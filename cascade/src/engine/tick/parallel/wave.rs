//! The chunks whose calls are made at once, and then wait for the walk.

use std::{
    collections::VecDeque,
    mem,
    panic::{self, AssertUnwindSafe},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use super::{Costs, Threads, slice::Slice};
use crate::{
    Schema,
    engine::tick::{Driver, Meter, Picks, picks::CHUNK, run::Running, walk::Cursor},
    schema::Task,
    world::World,
};

/// It bounds a wave whose chunks have few calls.
const MOST_CHUNKS: usize = 256;
/// With this many slices for each thread, they all finish at about the same time.
const SLICES_A_THREAD: u64 = 24;
/// In nanoseconds, unless the threads are eager.
const SHORTEST_SLICE: u64 = 8_000;

pub(super) struct Wave {
    /// Both in the order in which the walk will want them.
    chunks: VecDeque<Chunk>,
    slices: VecDeque<Slice>,
    /// The nanoseconds that the calls should take on one thread.
    estimate: u64,
    /// Kept for their capacity; the slices by rule.
    spare_picks: Vec<Picks>,
    spare_slices: Vec<Vec<Slice>>,
}

struct Chunk {
    rule: u32,
    /// Where the cursor stood before and after the calls were selected.
    from: Cursor,
    to: Cursor,
    work: u32,
    /// If the calls are roots, the number that the first was given.
    first_caller: Option<u32>,
    picks: Picks,
    slices: usize,
}

/// What a wave may still take in.
struct Room {
    work: u64,
    nanoseconds: u64,
    is_timed: bool,
}

impl Wave {
    pub fn new(schema: &Schema) -> Self {
        let (chunks, slices, spare_picks) = Default::default();
        Self {
            chunks,
            slices,
            estimate: 0,
            spare_picks,
            spare_slices: schema.rules.iter().map(|_| Vec::new()).collect(),
        }
    }

    pub fn estimate(&self) -> u64 {
        self.estimate
    }

    /// The rule of each chunk.
    pub fn rules(&self) -> impl Iterator<Item = u32> {
        self.chunks.iter().map(|chunk| chunk.rule)
    }

    pub fn next_rule(&self) -> Option<u32> {
        self.rules().next()
    }

    /// Selects about `nanoseconds` of calls, of the costly rules from the cursor up to the step `end`.
    /// It leaves the driver where it stood.
    pub fn gather(
        &mut self,
        driver: &mut Driver,
        world: &World,
        end: u32,
        costs: &Costs,
        nanoseconds: u64,
        meter: &Meter,
    ) {
        let (cursor, callers, (work, time)) = (driver.cursor, driver.callers.len(), meter.left());
        let nanoseconds = time.map_or(nanoseconds, |time| time.as_nanos().min(nanoseconds.into()) as u64);
        let mut room = Room { work, nanoseconds, is_timed: time.is_some() };
        self.estimate = 0;
        // Selecting compares facts, which can panic. The walk will meet that again in its turn.
        _ = panic::catch_unwind(AssertUnwindSafe(|| {
            while driver.cursor.step < end
                && let Task::Run(number) = world.schema.steps[driver.cursor.step as usize].task
            {
                let running = Running::new(world, number);
                let is_wanted = costs.is_costly(number) && driver.can_select_ahead(running) && driver.can_join(running);
                if is_wanted && !self.gather_rule(driver, running, costs.of(number), &mut room) {
                    break;
                }
                driver.cursor =
                    Cursor { step: driver.woken.first_from(driver.cursor.step + 1), source: 0, next: 0, ..cursor };
            }
        }));
        driver.cursor = cursor;
        driver.callers.truncate(callers);
    }

    /// Adds the rule's chunks, and tells whether it got to their end.
    fn gather_rule(&mut self, driver: &mut Driver, running: Running<'_>, cost: u64, room: &mut Room) -> bool {
        let Running { world, number, rule, ports } = running;
        while rule.reads && driver.group_reads(world, rule, ports, CHUNK) > 0 {}
        while driver.seek(world, rule, ports) {
            if room.work == 0 || self.estimate >= room.nanoseconds || self.chunks.len() == MOST_CHUNKS {
                return false;
            }
            // Without a clock, these are the very chunks that the walk would select.
            let affordable = if room.is_timed { (room.nanoseconds - self.estimate).div_ceil(cost) } else { u64::MAX };
            let quota = room.work.min(affordable).min(CHUNK.into()) as u32;
            let (from, callers) = (driver.cursor, driver.callers.len());
            let work = driver.select(world, number, rule, ports, quota);
            driver.callers.truncate(callers);
            if !driver.picks.conflicts.is_empty() {
                return false;
            }
            room.work -= u64::from(work);
            self.estimate += driver.picks.order.as_slice().len() as u64 * cost;
            let spare = self.spare_picks.pop().unwrap_or_else(|| Picks::new(driver.picks.views.len()));
            let (picks, to) = (mem::replace(&mut driver.picks, spare), driver.cursor);
            let first_caller = (from.source == ports.len()).then_some(callers as u32);
            self.chunks.push_back(Chunk { rule: number, from, to, work, first_caller, picks, slices: 0 });
        }
        true
    }

    /// Makes the calls, and notes what they cost.
    pub fn run(&mut self, driver: &Driver, world: &World, threads: &Threads, costs: &mut Costs) {
        let even = self.estimate / (SLICES_A_THREAD * threads.count() as u64);
        self.cut(world, costs, even.max(SHORTEST_SLICE.min(threads.least_work())));

        let (chunks, columns, passes) = (&self.chunks, &driver.columns[..], &driver.passes);
        let (limit, taken) = (driver.outbox.limit - driver.outbox.serial.get(), AtomicU64::new(0));
        let (count, queue) = (self.slices.len(), Mutex::new(self.slices.iter_mut()));
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        threads.run(count, &|| {
            // A failure takes all the serials, so that no more slices are begun.
            while let Some(left) = u64::from(limit).checked_sub(taken.load(Relaxed))
                && let Some(slice) = next()
            {
                slice.run(Running::new(world, slice.rule), columns, passes, &chunks[slice.chunk].picks, left as u32);
                taken.fetch_add(slice.skipped.map_or(u32::MAX, |_| slice.serials()).into(), Relaxed);
            }
        });

        for slices in self.slices.make_contiguous().chunk_by(|a, b| a.rule == b.rule) {
            let made = || slices.iter().filter(|slice| slice.skipped.is_some());
            let time: Duration = made().map(|slice| slice.time).sum();
            costs.add_wave(slices[0].rule, made().map(|slice| slice.positions.len()).sum(), time);
        }
    }

    /// Cuts the chunks into slices of about `nanoseconds`.
    fn cut(&mut self, world: &World, costs: &Costs, nanoseconds: u64) {
        for (place, chunk) in self.chunks.iter_mut().enumerate() {
            let calls = chunk.picks.order.as_slice().len();
            chunk.slices = calls.min((calls as u64 * costs.of(chunk.rule)).div_ceil(nanoseconds) as usize);
            for part in 0..chunk.slices {
                let spare = self.spare_slices[chunk.rule as usize].pop();
                let mut slice = spare.unwrap_or_else(|| Slice::new(Running::new(world, chunk.rule)));
                slice.positions = calls * part / chunk.slices..calls * (part + 1) / chunk.slices;
                (slice.chunk, slice.skipped) = (place, None);
                self.slices.push_back(slice);
            }
        }
    }

    /// Does to the driver all that selecting the next chunk and making its calls would, and returns
    /// its work. It does nothing if that chunk has failed, or would pass a guardrail or the budget.
    pub fn merge(&mut self, driver: &mut Driver, running: Running<'_>, meter: &Meter) -> Option<u32> {
        let chunk = self.chunks.front()?;
        let slices = || self.slices.iter().take(chunk.slices);
        let skipped = slices().map(|slice| slice.skipped).sum::<Option<u32>>()?;
        let serials: u64 = slices().map(|slice| u64::from(slice.serials())).sum();
        if (chunk.from.source, chunk.from.next) != (driver.cursor.source, driver.cursor.next)
            || serials > (driver.outbox.limit - driver.outbox.serial.get()).into()
            || chunk.work >= driver.calls_left(running.rule.kind)
            || u64::from(chunk.work) > meter.left().0
        {
            return None;
        }

        let Chunk { to, work, first_caller, picks, slices, .. } = self.chunks.pop_front()?;
        // Rules that were not shared may have added roots since.
        let root = first_caller.map_or(0, |first| driver.callers.len() as u32 - first);
        if first_caller.is_some() {
            driver.callers.extend(picks.order.iter().map(|index| picks.causes[index].entity));
        }
        for mut slice in self.slices.drain(..slices) {
            slice.merge(&mut driver.outbox, root);
            self.spare_slices[slice.rule as usize].push(slice);
        }
        driver.cursor = to;
        driver.counts.add_calls(running.rule.kind, picks.order.as_slice().len() as u32 - skipped, skipped);
        self.spare_picks.push(mem::replace(&mut driver.picks, picks));
        driver.apply_vetoes(running);
        Some(work)
    }

    /// Drops what has not been merged.
    pub fn discard(&mut self) {
        self.spare_picks.extend(self.chunks.drain(..).map(|chunk| chunk.picks));
        for mut slice in self.slices.drain(..) {
            slice.discard();
            self.spare_slices[slice.rule as usize].push(slice);
        }
    }
}
