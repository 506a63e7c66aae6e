//! Some calls of one chunk, which one thread makes into an outbox of their own.

use std::{
    ops::Range,
    panic::{self, AssertUnwindSafe},
    time::Duration,
};

use crate::{
    base::Stamp,
    engine::tick::{Instant, Outbox, Passes, Picks, Plan, prefetch::prefetch_outputs, run::Running},
    facts::{Column, Inlet},
    param::Calls,
    schema::{Port, Usage},
    storage::{Rows, Sink},
};

/// It belongs to one rule, and has sinks only for what that rule writes.
///
/// It is aligned so that two threads never write one cache line.
#[repr(align(128))]
pub(super) struct Slice {
    pub rule: u32,
    /// The chunk's place in the wave, and the calls' among the chunk's.
    pub chunk: usize,
    pub positions: Range<usize>,
    /// How many calls lacked an argument, once all have been made without a fault.
    pub skipped: Option<u32>,
    pub time: Duration,
    outbox: Outbox,
    /// The rule's ports, with the numbers that the facts and events have in `outbox`.
    ports: Vec<Port>,
    /// The numbers that they have in the schema.
    facts: Vec<u32>,
    events: Vec<u32>,
}

/// What turns a slice's stamps into those that the walk would have given.
#[derive(Clone, Copy)]
struct Offsets {
    serial: u32,
    root: u32,
}

impl Slice {
    pub fn new(Running { world, number, ports, .. }: Running<'_>) -> Self {
        let schema = &world.schema;
        let (mut outbox, mut ports) = (Outbox::default(), ports.to_vec());
        let (mut facts, mut events) = (Vec::new(), Vec::new());
        for port in &mut ports {
            match port.usage {
                usage if usage.emits() => port.index = place_in(&mut facts, port.index),
                Usage::Publish => port.index = place_in(&mut events, port.index),
                Usage::Commit => {
                    let shape = &schema.outputs()[port.index as usize].info.shape;
                    outbox.plans = vec![Plan { updated: Sink::new(shape), created: Sink::new(shape) }];
                    outbox.first_plan = port.index as usize;
                }
                _ => {}
            }
        }
        outbox.inlets = facts.iter().map(|&fact| Inlet::new(&schema.facts()[fact as usize])).collect();
        outbox.events = events.iter().map(|&event| Sink::new(&schema.events()[event as usize].info.shape)).collect();
        Self {
            rule: number,
            chunk: 0,
            positions: 0..0,
            skipped: None,
            time: Duration::ZERO,
            outbox,
            ports,
            facts,
            events,
        }
    }

    /// Makes the calls, which may take up to `limit` serials.
    pub fn run(&mut self, running: Running<'_>, columns: &[Column], passes: &Passes, picks: &Picks, limit: u32) {
        let rule = running.rule;
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("slice", name = rule.rule.site.path()).entered();
        let started = Instant::now();
        let calls = picks.calls(columns);
        let calls = Calls { order: &calls.order[self.positions.clone()], ..calls };
        prefetch_outputs(running, calls);
        self.outbox.begin(limit);
        let cx = Running { ports: &self.ports, ..running }.context(columns, passes, picks, calls, &self.outbox);
        let has_returned = panic::catch_unwind(AssertUnwindSafe(|| (rule.run)(&cx))).is_ok();
        self.skipped = (has_returned && !cx.has_failed.get() && self.serials() <= limit).then(|| cx.skipped.get());
        self.time = started.elapsed();
    }

    /// How many serials the calls took.
    pub fn serials(&self) -> u32 {
        self.outbox.serial.get()
    }

    /// Moves all that the calls made to the end of `outbox`.
    pub fn merge(&mut self, outbox: &mut Outbox, root: u32) {
        let offsets = Offsets { serial: outbox.serial.get(), root };
        outbox.serial.set(offsets.serial + self.serials());
        for (inlet, &fact) in self.outbox.inlets.iter_mut().zip(&self.facts) {
            offsets.move_rows(inlet.sink.rows(), outbox.inlets[fact as usize].sink.rows());
        }
        for (sink, &event) in self.outbox.events.iter_mut().zip(&self.events) {
            offsets.move_rows(sink.rows(), outbox.events[event as usize].rows());
        }
        for (ours, plan) in self.outbox.plans.iter_mut().zip(&mut outbox.plans[self.outbox.first_plan..]) {
            plan.updated.rows().append(ours.updated.rows());
            plan.created.rows().append(ours.created.rows());
        }
        outbox.removals.get_mut().append(self.outbox.removals.get_mut());
        outbox.vetoed.get_mut().append(self.outbox.vetoed.get_mut());
    }

    /// Drops all that the calls made.
    pub fn discard(&mut self) {
        self.outbox.inlets.iter_mut().for_each(|inlet| inlet.sink.rows().clear());
        self.outbox.error.take();
        self.outbox.discard();
    }
}

impl Offsets {
    fn move_rows(self, from: &mut Rows<Stamp>, to: &mut Rows<Stamp>) {
        let first = to.len();
        to.append(from);
        // After the move, since a write to `from` would have to take its memory from the other core.
        for row in first..to.len() {
            let stamp = to.head(row);
            to.set_head(row, Stamp { serial: stamp.serial + self.serial, root: stamp.root + self.root, ..stamp });
        }
    }
}

/// Where `number` is in `numbers`, to which it is added if it is new.
fn place_in(numbers: &mut Vec<u32>, number: u32) -> u32 {
    let place = numbers.iter().position(|&other| other == number).unwrap_or_else(|| {
        numbers.push(number);
        numbers.len() - 1
    });
    place as u32
}
