//! The facts that wait for a tick: inputs, and reactions to the last commit. Timers join them when due.
//!
//! An input normally goes straight to its inlet. Once a tick has begun, its inputs are *sealed*
//! until it commits, and newer ones are parked. Under an input budget, all go through the backlog.

mod backlog;
mod contents;
#[cfg(feature = "serde")]
mod roots;

use backlog::Backlog;
pub(crate) use contents::Queued;

use crate::{
    Admission, Entity, Schema,
    base::{NONE, Origin, Stamp},
    engine::tick::{Driver, Published},
    schema::{DESTROY, Kind, React},
    storage::{Owned, Sink, Word},
    world::{Shelf, Ticket, World},
};

/// So many that the facts of one tick seldom share a place.
const RECENT: usize = 1024;

pub(crate) struct Queue {
    /// How many inputs and timers have been put in the inlets for the coming tick.
    inputs: u32,
    timers: u32,
    /// How many of those an error has taken out again.
    handed_back: u32,
    /// Inputs go to the inlets while there are fewer than this. It is 0 while they are sealed.
    room: u32,
    is_sealed: bool,
    limit: u32,
    /// Whether every input must take the slow way, for the sake of middleware.
    is_guarded: bool,
    /// By output, the fact `Mutation<S>` if the schema has it. Empty if it has none.
    reactions: Vec<Option<(u32, React)>>,

    /// By a part of its key, the fact that was last given. The inlet checks the type.
    recent: [u32; RECENT],
    shelf: Shelf,
    parked: Vec<Waiting>,
    backlog: Backlog,
    /// Inputs on their way into or out of the backlog, each with its place in the order of arrival.
    moving: Vec<(u64, Waiting)>,
    /// Kept for its capacity.
    places: Vec<contents::Place>,
}

/// An input on the shelf.
#[derive(Clone, Copy)]
struct Waiting {
    entity: Entity,
    ticket: Ticket,
}

impl Queue {
    pub fn new(schema: &Schema, limit: u32) -> Self {
        let mut reactions = Vec::new();
        for (fact, linked) in (0..).zip(schema.facts()) {
            if let Kind::Reaction(output, react) = linked.info.kind {
                reactions.resize(schema.output_count, None);
                reactions[schema.number_of(output).expect("a reaction's output is linked")] = Some((fact, react));
            }
        }
        Self {
            inputs: 0,
            timers: 0,
            handed_back: 0,
            room: limit,
            is_sealed: false,
            limit,
            is_guarded: false,
            reactions,
            recent: [NONE; RECENT],
            shelf: Shelf::default(),
            parked: Vec::new(),
            backlog: Backlog::default(),
            moving: Vec::new(),
            places: Vec::new(),
        }
    }

    #[inline]
    pub fn is_sealed(&self) -> bool {
        self.is_sealed
    }

    /// Whether it holds nothing, and no tick has begun.
    #[inline]
    pub fn is_idle(&self) -> bool {
        !self.is_sealed && self.roots() == 0 && self.backlog.len() == 0
    }

    /// How many facts are in the inlets.
    #[inline]
    pub fn roots(&self) -> u32 {
        self.inputs + self.timers - self.handed_back
    }

    /// How many inputs are not.
    #[inline]
    pub fn waiting(&self) -> usize {
        self.parked.len() + self.backlog.len()
    }

    pub fn hand_back(&mut self, roots: usize) {
        self.handed_back += roots as u32;
    }

    /// Counts one more input, and gives its inlet and stamp, unless it must be parked.
    #[inline]
    pub fn open_inlet<'a>(
        &mut self,
        driver: &'a mut Driver,
        fact: usize,
        entity: Entity,
    ) -> Option<(&'a Sink<Stamp>, Stamp)> {
        (self.inputs < self.room).then(|| self.next_input(driver, fact, entity))
    }

    /// Queues an input behind others of its type, unless that takes more than a write.
    #[inline]
    pub fn append(&mut self, driver: &mut Driver, entity: Entity, value: Word) -> Result<(), Word> {
        let fact = self.recent[value.info().name.site.key as usize % RECENT];
        match driver.outbox.inlets.get_mut(fact as usize).map(|inlet| inlet.sink.rows()) {
            Some(rows) if self.inputs < self.room && !rows.is_empty() => {
                let count = self.inputs;
                rows.try_push(Stamp::root(entity, Origin::Input, count), value).map(|()| self.inputs = count + 1)
            }
            _ => Err(value),
        }
    }

    /// Tells [`append`](Self::append) the number of the fact with this key.
    #[inline]
    pub fn expect(&mut self, key: u64, fact: usize) {
        self.recent[key as usize % RECENT] = fact as u32;
    }

    #[inline]
    fn next_input<'a>(&mut self, driver: &'a mut Driver, fact: usize, entity: Entity) -> (&'a Sink<Stamp>, Stamp) {
        self.inputs += 1;
        (driver.wake_inlet(fact), Stamp::root(entity, Origin::Input, self.inputs - 1))
    }

    /// Closes [`open_inlet`](Self::open_inlet) for good.
    pub fn guard(&mut self) {
        (self.is_guarded, self.room) = (true, 0);
    }

    /// Queues an input, or parks it for the tick after the sealed one. Tells whether there was room.
    pub fn push(
        &mut self,
        schema: &Schema,
        driver: &mut Driver,
        fact: usize,
        entity: Entity,
        value: Owned<'_>,
    ) -> bool {
        let has_room = self.waiting() + if self.is_sealed { 0 } else { self.inputs as usize } < self.limit as usize;
        if has_room && self.is_sealed {
            self.parked.push(Waiting { entity, ticket: self.shelf.put(schema, fact, value) });
        } else if has_room {
            let (sink, stamp) = self.next_input(driver, fact, entity);
            sink.push(stamp, value);
        }
        has_room
    }

    fn push_timer(&mut self, driver: &mut Driver, fact: usize, entity: Entity, value: Owned<'_>) {
        driver.wake_inlet(fact).push(Stamp::root(entity, Origin::Timer, self.timers), value);
        self.timers += 1;
    }

    #[inline]
    fn unseal(&mut self) {
        (self.inputs, self.timers, self.handed_back, self.is_sealed) = (0, 0, 0, false);
        self.measure_room();
    }

    #[inline]
    fn measure_room(&mut self) {
        self.room = if self.is_guarded { 0 } else { self.limit.saturating_sub(self.backlog.len() as u32) };
    }

    /// Fixes the inputs of the tick that begins.
    #[inline]
    pub fn seal(&mut self, world: &mut World, driver: &mut Driver, budget: Option<(usize, Admission)>) {
        if self.backlog.len() > 0 || budget.is_some_and(|(inputs, _)| self.inputs as usize > inputs) {
            self.admit(world, driver, budget);
        }
        while let Some((timer, value)) = world.next_due() {
            self.push_timer(driver, timer.key.0 as usize, timer.entity, value);
        }
        (self.is_sealed, self.room) = (true, 0);
    }

    fn admit(&mut self, world: &World, driver: &mut Driver, budget: Option<(usize, Admission)>) {
        let mut moving = std::mem::take(&mut self.moving);
        for fact in contents::filled_inlets(world, &driver.woken).filter(|&fact| fact as usize != DESTROY) {
            let shelve = |stamp: Stamp, value: Owned<'_>| {
                let ticket = self.shelf.put(&world.schema, fact as usize, value);
                moving.push((stamp.root.into(), Waiting { entity: stamp.entity, ticket }));
            };
            driver.outbox.inlets[fact as usize].sink.rows().retain(|stamp| stamp.origin() != Origin::Input, shelve);
        }
        moving.sort_unstable_by_key(|&(root, _)| root);
        let destroys = self.inputs - moving.len() as u32;
        for (_, input) in moving.drain(..) {
            self.backlog.push(input, self.shelf.get(input.ticket).priority(), false);
        }

        self.backlog.admit(world, budget, &mut moving);
        moving.sort_unstable_by_key(|&(arrival, _)| arrival);
        self.inputs = 0;
        moving.drain(..).for_each(|(_, input)| self.unshelve(driver, input));
        self.moving = moving;

        // The host's `Destroy` facts have stayed, and are newer than anything that has waited.
        let rows = driver.outbox.inlets[DESTROY].sink.rows();
        for row in rows.len() - destroys as usize..rows.len() {
            rows.set_head(row, Stamp::root(rows.head(row).entity, Origin::Input, self.inputs));
            self.inputs += 1;
        }
    }

    fn unshelve(&mut self, driver: &mut Driver, input: Waiting) {
        let (sink, stamp) = self.next_input(driver, input.ticket.fact as usize, input.entity);
        sink.push(stamp, self.shelf.take(input.ticket));
    }

    /// After a commit, queues the reactions to it, then the parked inputs.
    #[inline]
    pub fn reopen(&mut self, world: &World, driver: &mut Driver, published: &Published) {
        self.unseal();
        if !self.reactions.is_empty() {
            self.react(world, driver, published);
        }
        for position in 0..self.parked.len() {
            self.unshelve(driver, self.parked[position]);
        }
        self.parked.clear();
    }

    fn react(&mut self, world: &World, driver: &mut Driver, published: &Published) {
        for output in published.changed.iter().map(|output| output as usize) {
            let Some((fact, react)) = self.reactions[output] else { continue };
            let sink = driver.wake_inlet(fact as usize);
            published.changes[output].for_each(&world.stores[output].table, |entity, previous, next| {
                react(sink, Stamp::root(entity, Origin::Timer, self.timers), previous, next);
                self.timers += 1;
            });
        }
    }

    /// Tells the backlog that the entity's place in it may have changed.
    pub fn relevance_changed(&mut self, entity: Entity) {
        self.backlog.rank_again(entity);
    }
}
