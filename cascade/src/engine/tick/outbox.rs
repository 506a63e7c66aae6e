//! All that rules write. Nothing can read it while one runs.

use std::{
    cell::{Cell, RefCell},
    error::Error,
};

use super::{Draft, later::LaterPlan};
use crate::{Entity, Schema, base::Stamp, facts::Inlet, storage::Sink, world::World};

#[derive(Default)]
pub(crate) struct Outbox {
    /// The last serial given out. Facts, events and spawns all take one.
    pub serial: Cell<u32>,
    /// The last that the guardrail allows.
    pub limit: u32,
    pub inlets: Vec<Inlet>,
    pub events: Vec<Sink<Stamp>>,
    pub plans: Vec<Plan>,
    /// The output of the first plan. A thread's outbox has only one.
    #[cfg(feature = "parallel")]
    pub first_plan: usize,
    /// The outputs that committers take from entities.
    pub removals: RefCell<Vec<(u32, Entity)>>,
    pub spawns: RefCell<Vec<Stamp>>,
    pub later: LaterPlan,
    /// Only in a schema that has invariants.
    pub draft: Option<Box<Draft>>,
    /// The indexes of the calls in which the running veto has said yes.
    pub vetoed: RefCell<Vec<u32>>,
    /// A committer's or an invariant's error.
    pub error: Cell<Option<Box<dyn Error + Send + Sync>>>,
}

/// The next values of one output.
#[repr(C, align(64))]
pub(crate) struct Plan {
    /// For entities that have the output.
    pub updated: Sink<Entity>,
    /// For those that do not. Bundles come before the committer's values, which replace them.
    pub created: Sink<Entity>,
}

/// Unwinds out of a call that emits without end.
struct Runaway;

impl Outbox {
    pub fn new(schema: &Schema) -> Self {
        let plans = schema.outputs().iter().map(|output| &output.info.shape);
        Self {
            inlets: schema.facts().iter().map(Inlet::new).collect(),
            events: schema.events().iter().map(|event| Sink::new(&event.info.shape)).collect(),
            plans: plans.map(|shape| Plan { updated: Sink::new(shape), created: Sink::new(shape) }).collect(),
            later: LaterPlan::new(schema),
            draft: Draft::new(schema),
            ..Self::default()
        }
    }

    #[inline]
    pub fn begin(&mut self, limit: u32) {
        (self.serial, self.limit) = (Cell::new(0), limit);
    }

    #[inline]
    pub fn plan(&self, output: usize) -> &Plan {
        #[cfg(feature = "parallel")]
        let output = output - self.first_plan;
        &self.plans[output]
    }

    /// The stamp of the next thing that `cause` leads to.
    #[inline]
    pub fn stamp(&self, entity: Entity, cause: Stamp) -> Stamp {
        let serial = self.serial.get() + 1;
        self.serial.set(serial);
        Stamp { entity, root: cause.root, serial, parent: cause.serial }
    }

    /// Likewise, where one call can ask any number of times. Past the guardrail it gives `None`.
    #[inline]
    pub fn try_stamp(&self, entity: Entity, cause: Stamp) -> Option<Stamp> {
        let stamp = self.stamp(entity, cause);
        (stamp.serial <= self.limit || self.may_grow()).then_some(stamp)
    }

    /// Whether the last stamp is within the guardrail, or the first past it, which the error needs.
    ///
    /// It waits long before it unwinds, which a game built with `panic = "abort"` cannot survive.
    #[cold]
    pub fn may_grow(&self) -> bool {
        let excess = self.serial.get().saturating_sub(self.limit);
        if excess > 1 << 24 {
            std::panic::resume_unwind(Box::new(Runaway));
        }
        excess <= 1
    }

    /// The handle that the commit will bring to life, and whether the tick can still commit.
    #[inline]
    pub fn spawn(&self, world: &World, cause: Stamp) -> (Entity, bool) {
        let mut spawns = self.spawns.borrow_mut();
        let entity = world.entities.upcoming(spawns.len());
        let stamp = self.try_stamp(entity, cause);
        spawns.extend(stamp);
        (entity, stamp.is_some())
    }

    /// One more than the greatest slot that an entity can have, the tick's spawns included.
    #[inline]
    pub fn slots(&mut self, world: &World) -> usize {
        world.entities.slots() + self.spawns.get_mut().len()
    }

    /// Drops all but the facts.
    pub fn discard(&mut self) {
        self.events.iter_mut().for_each(|events| events.rows().clear());
        for plan in &mut self.plans {
            plan.updated.rows().clear();
            plan.created.rows().clear();
        }
        self.removals.get_mut().clear();
        self.spawns.get_mut().clear();
        self.vetoed.get_mut().clear();
        self.later.discard();
    }
}
