//! All that rules write besides facts and events. Nothing can read the outbox while a rule runs.

use std::{
    cell::{Cell, RefCell},
    error::Error,
};

use super::{ByteCount, Edits, SentFacts, timers::TimerPlan};
use crate::{
    Entity, Schema,
    base::Stamp,
    storage::{Borrowed, Shape, Sink},
    world::{ReadLog, World},
};

#[derive(Default)]
pub(crate) struct Outbox {
    /// The last serial given out. Facts, events, timers and spawns all take one.
    pub serial: Cell<u32>,
    /// The last serial that the guardrail `facts` allows.
    pub last_serial: u32,
    /// Set when a call has left an `error`, has spawned more than `most_entities`, or has made too many `bytes`.
    pub must_stop: Cell<bool>,
    /// The error that a committer or an invariant has returned.
    error: Cell<Option<Box<dyn Error + Send + Sync>>>,
    pub bytes: ByteCount,
    /// By output.
    pub plans: Vec<Plan>,
    pub edits: RefCell<Edits>,
    /// The outputs that committers remove from entities.
    pub removals: RefCell<Vec<(u32, Entity)>>,
    pub spawns: RefCell<Vec<Stamp>>,
    pub most_entities: usize,
    pub vetoes: RefCell<Vec<Veto>>,
    pub timers: TimerPlan,
    pub sent: SentFacts,
    /// What the running calls of a derived rule have read, and where each call's reads end in that log.
    pub reads: ReadLog,
    pub read_ends: RefCell<Vec<u32>>,
    /// How many calls committers have skipped because the fact did not match their pattern.
    pub unmatched: Cell<u64>,
}

/// The next values of one output.
#[repr(C)]
pub(crate) struct Plan {
    /// For entities that have the output.
    pub updated: Sink<Entity>,
    /// For entities that lack the output. Bundles come first, so a committer's value replaces a bundle's.
    pub created: Sink<Entity>,
    /// Whether the committer has written in place, so that `updated` has the previous values.
    pub is_written: bool,
}

impl Plan {
    pub fn new(shape: &'static Shape) -> Self {
        Self { updated: Sink::new(shape), created: Sink::new(shape), is_written: false }
    }
}

/// A row that a veto or a modifier drops.
#[derive(Clone, Copy)]
pub(crate) struct Veto {
    pub fact: u32,
    pub row: u32,
    pub rule: u32,
}

/// Unwinds out of a call that emits without end.
struct Runaway;

/// Where a panic aborts, a runaway call may go this many serials past the guardrail, in the hope that it ends.
const PATIENCE: u32 = if cfg!(panic = "unwind") { 1 } else { 1 << 24 };

impl Outbox {
    pub fn new(schema: &Schema, most_entities: usize) -> Self {
        let plans = schema.outputs().iter().map(|output| Plan::new(&output.info.shape)).collect();
        Self { plans, most_entities, timers: TimerPlan::new(schema), sent: SentFacts::new(schema), ..Self::default() }
    }

    /// The stamp of the next thing that `cause` leads to.
    #[inline]
    pub fn stamp(&self, entity: Entity, cause: Stamp) -> Stamp {
        let serial = self.serial.get() + 1;
        self.serial.set(serial);
        Stamp { entity, root: cause.root, serial }
    }

    /// A new stamp, for a call that can ask for any number of them. Returns `None` past the guardrail.
    #[inline]
    pub fn try_stamp(&self, entity: Entity, cause: Stamp) -> Option<Stamp> {
        let stamp = self.stamp(entity, cause);
        (stamp.serial <= self.last_serial || self.may_grow()).then_some(stamp)
    }

    /// Whether the last stamp is within the guardrail, or is the first past it. The error needs that first stamp.
    #[cold]
    pub fn may_grow(&self) -> bool {
        let excess = self.serial.get().saturating_sub(self.last_serial);
        if excess > PATIENCE {
            std::panic::resume_unwind(Box::new(Runaway));
        }
        excess <= 1
    }

    /// Counts the bytes of a value that the call with this `cause` has made, and tells whether it may be kept.
    #[inline]
    pub fn has_room_for(&self, value: Borrowed<'_>, cause: Stamp) -> bool {
        self.bytes.add(value, cause);
        self.bytes.is_within_limit() || self.stop_call()
    }

    #[cold]
    fn stop_call(&self) -> bool {
        self.must_stop.set(true);
        if cfg!(panic = "unwind") {
            std::panic::resume_unwind(Box::new(Runaway));
        }
        self.may_grow();
        false
    }

    /// Returns the handle that the step's write will bring to life, and whether the spawn has been recorded.
    #[inline]
    pub fn spawn(&self, world: &World, cause: Stamp) -> (Entity, bool) {
        let mut spawns = self.spawns.borrow_mut();
        let entity = world.entities.upcoming(spawns.len());
        let stamp = self.try_stamp(entity, cause);
        spawns.extend(stamp);
        if world.entities.len() + spawns.len() > self.most_entities {
            self.must_stop.set(true);
        }
        (entity, stamp.is_some())
    }

    /// Stores the error that the running call has returned, and stops the try.
    #[cold]
    pub fn refuse(&self, error: Box<dyn Error + Send + Sync>) {
        self.error.set(Some(error));
        self.must_stop.set(true);
    }

    /// Takes the last call's error, if it has left one.
    #[inline]
    pub fn take_error(&self) -> Option<Box<dyn Error + Send + Sync>> {
        self.error.take().inspect(|_| self.must_stop.set(!self.bytes.is_within_limit()))
    }

    /// One more than the greatest slot that an entity can have, the step's spawns included.
    #[inline]
    pub fn slots(&self, world: &World) -> usize {
        world.entities.slots() + self.spawns.borrow().len()
    }

    pub fn clear(&mut self) {
        for plan in &mut self.plans {
            plan.updated.rows().clear();
            plan.created.rows().clear();
        }
        self.removals.get_mut().clear();
        self.spawns.get_mut().clear();
        self.vetoes.get_mut().clear();
        self.timers.clear();
        self.sent.clear();
        self.reads.drain_into(&mut Vec::new());
        self.error.take();
        self.must_stop.set(false);
    }
}
