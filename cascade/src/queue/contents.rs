//! Lists and refills the queue, between ticks.

use super::{Queue, Waiting};
use crate::{
    Entity,
    facts::{Origin, Stamp},
    schema::Task,
    storage::{Borrowed, Owned},
    tick::Driver,
    world::World,
};

/// How a fact waits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Queued {
    /// Held back by an input budget.
    Held {
        /// Whether it is the first of its entity's inputs from one tick.
        opens_unit: bool,
    },
    Reaction,
    Input,
}

impl Queue {
    /// Each fact with the number of its type, in the order in which [`refill`](Self::refill) wants
    /// them. The queue is not sealed.
    pub fn contents<'a>(
        &'a self,
        world: &World,
        driver: &'a mut Driver,
    ) -> impl Iterator<Item = (Queued, u32, Entity, Borrowed<'a>)> + use<'a> {
        let held = self.backlog.iter().map(|(arrival, Waiting { entity, ticket }, opens_unit)| {
            ((0, arrival), (Queued::Held { opens_unit }, ticket.fact, entity, self.shelf.get(ticket)))
        });
        let mut all = Vec::from_iter(held);
        all.extend(in_inlets(world, driver).map(|(stamp, fact, value)| {
            let queued = if stamp.origin() == Origin::Input { Queued::Input } else { Queued::Reaction };
            ((1, stamp.root.into()), (queued, fact, stamp.entity, value))
        }));
        all.sort_unstable_by_key(|&(place, _)| place);
        all.into_iter().map(|(_, entry)| entry)
    }

    /// The type and entity of each input that an input budget holds back.
    pub fn held(&self) -> impl Iterator<Item = (u32, Entity)> {
        self.backlog.iter().map(|(_, input, _)| (input.ticket.fact, input.entity))
    }

    /// Likewise for those that came after the running tick began.
    pub fn parked(&self) -> impl Iterator<Item = (u32, Entity)> {
        self.parked.iter().map(|input| (input.ticket.fact, input.entity))
    }

    /// Drops every fact, and the tick that has begun, if one has.
    pub fn clear(&mut self, world: &World, driver: &mut Driver) {
        if self.is_sealed || self.roots() > 0 {
            driver.undo(world, |_| false, |_, _, _| {});
            driver.forget_tries();
        }
        if self.waiting() > 0 {
            (self.shelf, self.parked, self.backlog) = Default::default();
        }
        self.unseal();
    }

    /// Puts back one fact of the [`contents`](Self::contents), after [`clear`](Self::clear).
    /// [`end_refill`](Self::end_refill) follows the last.
    pub fn refill(
        &mut self,
        world: &World,
        driver: &mut Driver,
        (queued, fact, entity): (Queued, u32, Entity),
        value: Owned<'_>,
    ) {
        match queued {
            Queued::Held { opens_unit } => {
                let priority = value.borrow().priority();
                let ticket = self.shelf.put(&world.schema, fact as usize, value);
                self.backlog.push(Waiting { entity, ticket }, priority, opens_unit);
            }
            Queued::Reaction => self.push_timer(driver, fact as usize, entity, value),
            Queued::Input => {
                let (sink, stamp) = self.next_input(driver, fact as usize, entity);
                sink.push(stamp, value);
            }
        }
    }

    pub fn end_refill(&mut self) {
        self.backlog.end_tick();
        self.measure_room();
    }
}

/// The facts in the inlets before a try begins, each with the number of its type.
pub(super) fn in_inlets<'a>(
    world: &World,
    driver: &'a mut Driver,
) -> impl Iterator<Item = (Stamp, u32, Borrowed<'a>)> + use<'a> {
    // The woken steps are the inlets that have something.
    let mut facts =
        Vec::from_iter(driver.woken.iter().filter_map(|step| match world.schema.steps[step as usize].task {
            Task::Close(fact) => Some(fact),
            Task::Run(_) => None,
        }));
    facts.sort_unstable();
    let (mut inlets, mut passed) = (driver.outbox.inlets.iter_mut(), 0);
    facts.into_iter().flat_map(move |fact| {
        let inlet = inlets.nth((fact - std::mem::replace(&mut passed, fact + 1)) as usize).expect("each fact has one");
        inlet.sink.rows().iter().map(move |(stamp, value)| (stamp, fact, value))
    })
}
