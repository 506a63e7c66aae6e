//! The facts that wait for a tick: inputs, and reactions to the last commit. Timers join them when due.
//!
//! A *frame* is the inputs that came between two calls of `tick`. An input normally goes straight to its type's list,
//! and its frame is the whole tick. Once a tick has begun, its roots are *sealed* until it commits, and newer inputs
//! are *parked*. Parked inputs, and those that an input budget holds back, wait in the [`Backlog`]. A tick that takes
//! inputs from there, or that is tried again, keeps its [`Roots`] outside the lists and gives them to each try.

mod admission;
mod backlog;
mod contents;
mod copying;
mod due;
mod reactions;
mod retries;
mod roots;

use backlog::Backlog;
pub(crate) use contents::Queued;
use reactions::Reactions;
pub use retries::Retry;
pub(crate) use roots::{Roots, Standing};

use crate::{
    Admission, Entity, Schema, TickError,
    base::{Origin, Stamp},
    facts::FactStore,
    schema::TypeInfo,
    storage::{FirstRow, Owned, Rows, Word},
    world::{DeferredKey, Published, World},
};

pub(crate) struct Queue {
    pub roots: Roots,
    /// Inputs go straight to the lists while fewer than this many are listed. It is 0 while the queue is sealed.
    room: u32,
    is_sealed: bool,
    limit: u32,
    /// Whether every input must take the slow way, for the sake of middleware.
    is_guarded: bool,
    pub reactions: Reactions,
    /// The number of the frame that a new input belongs to.
    frame: u64,
    /// The input budget that the sealed tick keeps to.
    budget: usize,
    parked: Vec<Waiting>,
    backlog: Backlog,
    /// Kept for their capacity.
    moving: Vec<Waiting>,
    places: Vec<contents::Place>,
}

/// An input or an overwrite that is in no list.
#[derive(Clone, Copy)]
struct Waiting {
    entity: Entity,
    stored: DeferredKey,
    arrival: Arrival,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Arrival {
    frame: u64,
    /// Orders the inputs of one frame.
    index: u32,
}

impl Queue {
    pub fn new(schema: &Schema, limit: u32) -> Self {
        Self {
            roots: Roots::default(),
            room: limit,
            is_sealed: false,
            limit,
            is_guarded: false,
            reactions: Reactions::new(schema),
            frame: 0,
            budget: usize::MAX,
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

    /// Whether the queue holds nothing, and no tick has begun.
    #[inline]
    pub fn is_idle(&self) -> bool {
        !self.is_sealed && self.roots.is_empty() && self.backlog.len() == 0
    }

    /// How many inputs are not among the roots.
    #[inline]
    pub fn waiting(&self) -> usize {
        self.parked.len() + self.backlog.len()
    }

    /// Counts one more input, and gives its rows and stamp, unless it must take the [slow way](Self::push).
    #[inline]
    pub fn admit_at_once<'a>(
        &mut self,
        facts: &'a mut FactStore,
        fact: u32,
        entity: Entity,
    ) -> Option<(&'a mut Rows<Stamp>, Stamp)> {
        (self.roots.listed_inputs < self.room).then(|| (facts.inbox(fact), self.roots.next_input(entity)))
    }

    /// Queues as many of `inputs` as can skip the [slow way](Self::push).
    #[inline]
    pub fn extend<F: 'static>(&mut self, facts: &mut FactStore, fact: u32, inputs: impl Iterator<Item = (Entity, F)>) {
        let mut inputs = inputs.take(self.room.saturating_sub(self.roots.listed_inputs) as usize);
        let Some(first) = inputs.next() else { return };
        let mut rows = facts.inbox(fact).of_mut();
        rows.push(self.roots.next_input(first.0), first.1);
        inputs.for_each(|(entity, value)| rows.push(self.roots.next_input(entity), value));
    }

    /// Queues a small input if a plain write is enough, and otherwise gives the value back.
    #[inline(always)]
    pub fn append<const SEARCHES: bool>(
        &mut self,
        facts: &mut FactStore,
        entity: Entity,
        value: Word<TypeInfo>,
    ) -> Result<(), Word<TypeInfo>> {
        let number = self.roots.listed_inputs;
        if number >= self.room {
            return Err(value);
        }
        let first_of = facts.lists.try_push::<_, SEARCHES>(Stamp::root(entity, Origin::Input, number), value)?;
        self.roots.listed_inputs = number + 1;
        if let Some(list) = first_of {
            note_first(facts, list);
        }
        Ok(())
    }

    /// Makes every input take the slow way.
    pub fn guard(&mut self) {
        (self.is_guarded, self.room) = (true, 0);
    }

    /// Queues an input or an overwrite for which there is [room](Self::has_room_for), or parks it for a later tick.
    /// `number` is the number of the value's type, among all of the schema's types.
    pub fn push(&mut self, schema: &Schema, facts: &mut FactStore, number: u32, entity: Entity, value: Owned<'_>) {
        if !self.is_sealed && (number as usize) < schema.fact_count {
            return facts.inbox(number).push(self.roots.next_input(entity), value);
        }
        let stored = self.roots.values.put(schema, number as usize, value);
        let index = if self.is_sealed { self.parked.len() } else { self.roots.overwrites.len() } as u32;
        let waiting = Waiting { entity, stored, arrival: Arrival { frame: self.frame, index } };
        if self.is_sealed {
            self.parked.push(waiting);
        } else {
            self.roots.overwrites.push(waiting.into());
            self.measure_room();
        }
    }

    /// Whether the guardrail allows this many more inputs.
    pub fn has_room_for(&self, inputs: usize) -> bool {
        let unsealed = self.roots.listed_inputs as usize + self.roots.overwrites.len();
        self.waiting() + if self.is_sealed { 0 } else { unsealed } + inputs <= self.limit as usize
    }

    #[inline]
    fn measure_room(&mut self) {
        let others = self.backlog.len() + self.roots.overwrites.len();
        self.room = if self.is_guarded { 0 } else { self.limit.saturating_sub(others as u32) };
    }

    /// Fixes the roots of the tick that begins, and ends the frame. Gives the error of any timers that cannot fire.
    #[inline]
    pub fn seal(
        &mut self,
        world: &mut World,
        facts: &mut FactStore,
        budget: Option<(usize, Admission)>,
    ) -> Option<TickError> {
        let error = self.roots.seal(world, facts, self.frame);
        self.budget = budget.map_or(usize::MAX, |(inputs, _)| inputs);
        if self.backlog.len() > 0 || self.roots.listed_inputs as usize > self.budget {
            self.admit(world, facts, budget);
        }
        (self.is_sealed, self.room, self.frame) = (true, 0, self.frame + 1);
        error
    }

    /// Ends the frame of the inputs that have been parked since the last call of `tick`.
    pub fn end_frame(&mut self) {
        self.frame += 1;
    }

    /// After a commit, queues the staged reactions, and lets the parked inputs into the backlog.
    #[inline]
    pub fn reopen(&mut self, world: &World, facts: &mut FactStore, published: &Published) {
        self.roots.clear();
        self.is_sealed = false;
        if self.waiting() > 0 {
            self.unpark(world, published);
        }
        self.measure_room();
        if self.reactions.are_any() {
            self.reactions.deliver(&mut self.roots, facts);
        }
    }

    #[inline(never)]
    fn unpark(&mut self, world: &World, published: &Published) {
        published.destroyed.iter().for_each(|&entity| self.backlog.rank_again(entity));
        if let Some(output) = world.relevance_output() {
            published.changes[output as usize].entities().for_each(|entity| self.backlog.rank_again(entity));
        }
        self.parked.drain(..).for_each(|input| self.backlog.push(&world.schema, &self.roots.values, input));
    }

    /// Right after a commit, releases the memory of the roots and the backlog, unless inputs are waiting.
    pub fn shrink(&mut self) {
        self.reactions.shrink();
        if self.waiting() == 0 {
            self.roots.shrink();
            (self.parked, self.backlog, self.moving, self.places) = Default::default();
        }
    }

    /// Tells the backlog that the entity's place in it may have changed.
    pub fn relevance_changed(&mut self, entity: Entity) {
        self.backlog.rank_again(entity);
    }
}

/// Out of line, so that the caller need not save its registers.
#[inline(never)]
fn note_first(facts: &mut FactStore, list: FirstRow) {
    facts.waiting.push(facts.lists.list_of(list));
}
