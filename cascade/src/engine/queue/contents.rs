//! Lists and refills the queue, between ticks.

use super::{Backlog, Queue, Waiting};
use crate::{
    Entity,
    base::{Bitset, Origin, Stamp},
    engine::tick::Driver,
    schema::Task,
    storage::{Borrowed, Owned},
    world::{Shelf, World},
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

/// A queued fact, with the number of its type.
pub(crate) type Entry<'a> = (Queued, u32, Entity, Borrowed<'a>);

/// Orders the entries.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Held { arrival: u64 },
    InInlet { root: u32 },
}

impl Queue {
    /// Each fact, in the order in which [`refill`](Self::refill) wants them. The queue is not sealed.
    pub fn contents<'a>(&'a self, world: &World, driver: &'a mut Driver) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        let mut all = Vec::from_iter(held(&self.backlog, &self.shelf));
        all.extend(in_inlets(world, driver).map(queued));
        all.sort_unstable_by_key(|&(place, _)| place);
        all.into_iter().map(|(_, entry)| entry)
    }

    /// Visits the [`contents`](Self::contents) in no order, each with its position. Allocates nothing once warm.
    pub fn for_each(&mut self, world: &World, driver: &mut Driver, mut visit: impl FnMut(usize, Entry<'_>)) {
        let Self { backlog, shelf, places, .. } = self;
        let mut for_all = |visit: &mut dyn FnMut((Place, Entry<'_>))| {
            held(backlog, shelf).for_each(&mut *visit);
            for fact in filled_inlets(world, &driver.woken) {
                let rows = driver.outbox.inlets[fact as usize].sink.rows();
                rows.iter().for_each(|(stamp, value)| visit(queued((stamp, fact, value))));
            }
        };
        places.clear();
        for_all(&mut |(place, _)| places.push(place));
        places.sort_unstable();
        for_all(&mut |(place, entry)| visit(places.partition_point(|&other| other < place), entry));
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

fn held<'a>(backlog: &'a Backlog, shelf: &'a Shelf) -> impl Iterator<Item = (Place, Entry<'a>)> {
    backlog.iter().map(|(arrival, Waiting { entity, ticket }, opens_unit)| {
        (Place::Held { arrival }, (Queued::Held { opens_unit }, ticket.fact, entity, shelf.get(ticket)))
    })
}

fn queued((stamp, fact, value): (Stamp, u32, Borrowed<'_>)) -> (Place, Entry<'_>) {
    let queued = if stamp.origin() == Origin::Input { Queued::Input } else { Queued::Reaction };
    (Place::InInlet { root: stamp.root }, (queued, fact, stamp.entity, value))
}

/// Before a try begins, the woken steps are the inlets that have something.
pub(super) fn filled_inlets(world: &World, woken: &Bitset) -> impl Iterator<Item = u32> {
    woken.iter().filter_map(|step| match world.schema.steps[step as usize].task {
        Task::Close(fact) => Some(fact),
        Task::Run(_) => None,
    })
}

/// The facts in the inlets before a try begins, each with the number of its type.
pub(super) fn in_inlets<'a>(
    world: &World,
    driver: &'a mut Driver,
) -> impl Iterator<Item = (Stamp, u32, Borrowed<'a>)> + use<'a> {
    let mut facts = Vec::from_iter(filled_inlets(world, &driver.woken));
    facts.sort_unstable();
    let (mut inlets, mut passed) = (driver.outbox.inlets.iter_mut(), 0);
    facts.into_iter().flat_map(move |fact| {
        let inlet = inlets.nth((fact - std::mem::replace(&mut passed, fact + 1)) as usize).expect("each fact has one");
        inlet.sink.rows().iter().map(move |(stamp, value)| (stamp, fact, value))
    })
}
