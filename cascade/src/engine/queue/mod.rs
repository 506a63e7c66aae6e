//! The facts that wait for a tick: inputs, and reactions to the last commit. Timers join them when due.
//!
//! An input normally goes straight to its type's list. Once a tick has begun, its inputs are *sealed*
//! until it commits, and newer ones are parked. Under an input budget, all go through the backlog.
//! The host's overwrites are sealed and parked likewise, but no budget holds them back.

mod backlog;
mod contents;
mod copying;
mod overwrites;

use backlog::Backlog;
pub(crate) use contents::Queued;

use crate::{
    Admission, Entity, Schema,
    base::{Origin, Stamp},
    facts::FactStore,
    schema::{DESTROY, Kind, React, TypeInfo},
    storage::{Owned, Rows, Word},
    world::{DeferredFacts, DeferredKey, Published, World},
};

pub(crate) struct Queue {
    /// How many inputs and timers have been put in the lists for the coming tick.
    inputs: u32,
    timers: u32,
    /// How many of those timers are reactions, which come first.
    reactions_queued: u32,
    /// How many of those an error has taken out again.
    handed_back: u32,
    /// Inputs go to the lists while there are fewer than this. It is 0 while they are sealed.
    room: u32,
    is_sealed: bool,
    limit: u32,
    /// Whether every input must take the slow way, for the sake of middleware.
    is_guarded: bool,
    /// By output, the fact `Mutation<S>` if the schema has it. Empty if it has none.
    reactions: Vec<Option<(u32, React)>>,

    deferred: DeferredFacts,
    /// For the coming or running tick, oldest first.
    overwrites: Vec<Waiting>,
    parked: Vec<Waiting>,
    backlog: Backlog,
    /// Inputs on their way into or out of the backlog, each with its place in the order of arrival.
    moving: Vec<(u64, Waiting)>,
    /// Kept for its capacity.
    places: Vec<contents::Place>,
}

/// An input among the deferred facts. An overwrite has the number of its output among all of the schema's types.
#[derive(Clone, Copy)]
struct Waiting {
    entity: Entity,
    stored: DeferredKey,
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
            reactions_queued: 0,
            handed_back: 0,
            room: limit,
            is_sealed: false,
            limit,
            is_guarded: false,
            reactions,
            deferred: DeferredFacts::default(),
            overwrites: Vec::new(),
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
        !self.is_sealed && self.roots() == 0 && self.backlog.len() == 0 && self.overwrites.is_empty()
    }

    /// How many facts are in the lists.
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

    /// The key by which the roots of one type are in the order in which they were queued.
    pub fn arrival(&self, root: Stamp) -> (bool, u32) {
        (root.origin() == Origin::Timer && root.root_number() >= self.reactions_queued as usize, root.root)
    }

    /// How many timers and reactions the running tick began with.
    #[cfg(feature = "serde")]
    pub fn timers(&self) -> u32 {
        self.timers
    }

    /// Counts one more input, and gives its rows and stamp, unless it must take the [slow way](Self::push).
    #[inline]
    pub fn admit_at_once<'a>(
        &mut self,
        facts: &'a mut FactStore,
        fact: u32,
        entity: Entity,
    ) -> Option<(&'a mut Rows<Stamp>, Stamp)> {
        (self.inputs < self.room).then(|| (facts.inbox(fact), self.next_input(entity)))
    }

    /// Queues as many of `inputs` as can skip the [slow way](Self::push).
    #[inline]
    pub fn extend<F: 'static>(&mut self, facts: &mut FactStore, fact: u32, inputs: impl Iterator<Item = (Entity, F)>) {
        let mut inputs = inputs.take(self.room.saturating_sub(self.inputs) as usize);
        let Some(first) = inputs.next() else { return };
        let mut rows = facts.inbox(fact).of_mut();
        rows.push(self.next_input(first.0), first.1);
        inputs.for_each(|(entity, value)| rows.push(self.next_input(entity), value));
    }

    /// Queues a small input, unless that takes more than a write.
    #[inline(always)]
    pub fn append<const SEARCHES: bool>(
        &mut self,
        facts: &mut FactStore,
        entity: Entity,
        value: Word<TypeInfo>,
    ) -> Result<(), Word<TypeInfo>> {
        if self.inputs >= self.room {
            return Err(value);
        }
        let first_of = facts.lists.try_push::<_, SEARCHES>(Stamp::root(entity, Origin::Input, self.inputs), value)?;
        self.inputs += 1;
        if let Some(fact) = first_of {
            note_first(facts, fact);
        }
        Ok(())
    }

    #[inline]
    fn next_input(&mut self, entity: Entity) -> Stamp {
        self.inputs += 1;
        Stamp::root(entity, Origin::Input, self.inputs - 1)
    }

    /// Makes every input take the slow way.
    pub fn guard(&mut self) {
        (self.is_guarded, self.room) = (true, 0);
    }

    /// Queues an input, or parks it for the tick after the sealed one. Tells whether there was room.
    pub fn push(
        &mut self,
        schema: &Schema,
        facts: &mut FactStore,
        fact: u32,
        entity: Entity,
        value: Owned<'_>,
    ) -> bool {
        let has_room = self.has_room_for(1);
        if has_room && self.is_sealed {
            self.parked.push(Waiting { entity, stored: self.deferred.put(schema, fact as usize, value) });
        } else if has_room {
            facts.inbox(fact).push(self.next_input(entity), value);
        }
        has_room
    }

    /// Whether the guardrail allows this many more inputs.
    pub fn has_room_for(&self, inputs: usize) -> bool {
        let unsealed = if self.is_sealed { 0 } else { self.inputs as usize + self.overwrites.len() };
        self.waiting() + unsealed + inputs <= self.limit as usize
    }

    fn push_timer(&mut self, facts: &mut FactStore, fact: u32, entity: Entity, value: Owned<'_>) {
        facts.inbox(fact).push(Stamp::root(entity, Origin::Timer, self.timers), value);
        self.timers += 1;
    }

    #[inline]
    fn unseal(&mut self) {
        (self.inputs, self.timers, self.handed_back, self.is_sealed) = (0, 0, 0, false);
        self.measure_room();
    }

    #[inline]
    fn measure_room(&mut self) {
        let others = self.backlog.len() + self.overwrites.len();
        self.room = if self.is_guarded { 0 } else { self.limit.saturating_sub(others as u32) };
    }

    /// Fixes the inputs of the tick that begins.
    #[inline]
    pub fn seal(&mut self, world: &mut World, facts: &mut FactStore, budget: Option<(usize, Admission)>) {
        if self.backlog.len() > 0 || budget.is_some_and(|(inputs, _)| self.inputs as usize > inputs) {
            self.admit(world, facts, budget);
        }
        self.reactions_queued = self.timers;
        if world.timers.any_due(world.tick) {
            self.fire_timers(world, facts);
        }
        (self.is_sealed, self.room) = (true, 0);
    }

    fn fire_timers(&mut self, world: &mut World, facts: &mut FactStore) {
        while let Some((timer, value)) = world.next_due() {
            self.push_timer(facts, timer.key.0, timer.entity, value);
        }
    }

    fn admit(&mut self, world: &World, facts: &mut FactStore, budget: Option<(usize, Admission)>) {
        let mut moving = std::mem::take(&mut self.moving);
        let FactStore { lists, waiting, .. } = facts;
        for &fact in waiting.iter().filter(|&&fact| fact != DESTROY) {
            let defer = |stamp: Stamp, value: Owned<'_>| {
                let stored = self.deferred.put(&world.schema, fact as usize, value);
                moving.push((stamp.root.into(), Waiting { entity: stamp.entity, stored }));
            };
            lists.get_mut(fact).retain(|stamp| stamp.origin() != Origin::Input, defer);
        }
        waiting.retain(|&fact| !lists.get(fact).is_empty());
        moving.sort_unstable_by_key(|&(root, _)| root);
        let (destroys, first_arrival) = (self.inputs as usize - moving.len(), self.backlog.arrivals());
        for (_, input) in moving.drain(..) {
            self.backlog.push(input, self.deferred.get(input.stored).priority(), false);
        }

        self.backlog.admit(world, budget, &mut moving);
        moving.sort_unstable_by_key(|&(arrival, _)| arrival);
        self.inputs = 0;
        // The host's `Destroy` facts have stayed in their list, and keep their places among the admitted.
        let (mut admitted, first_row) = (moving.drain(..).peekable(), facts.lists.get(DESTROY).len() - destroys);
        for earlier in 0..destroys {
            let destroy = facts.stamp(DESTROY, (first_row + earlier) as u32);
            let arrival = first_arrival + (destroy.root_number() - earlier) as u64;
            while let Some((_, input)) = admitted.next_if(|&(theirs, _)| theirs < arrival) {
                self.admit_deferred(facts, input);
            }
            facts.lists.get_mut(DESTROY).set_head(first_row + earlier, self.next_input(destroy.entity));
        }
        admitted.for_each(|(_, input)| self.admit_deferred(facts, input));
        self.moving = moving;
    }

    fn admit_deferred(&mut self, facts: &mut FactStore, input: Waiting) {
        facts.inbox(input.stored.fact).push(self.next_input(input.entity), self.deferred.take(input.stored));
    }

    /// After a commit, queues the reactions to it, then the parked inputs.
    #[inline]
    pub fn reopen(&mut self, world: &World, facts: &mut FactStore, published: &Published) {
        if !self.overwrites.is_empty() {
            self.drop_overwrites();
        }
        self.unseal();
        if self.backlog.len() > 0 {
            published.destroyed.iter().for_each(|&entity| self.relevance_changed(entity));
        }
        if !self.reactions.is_empty() {
            self.react(world, facts, published);
        }
        if !self.parked.is_empty() {
            self.unpark(&world.schema, facts);
        }
    }

    #[inline(never)]
    fn unpark(&mut self, schema: &Schema, facts: &mut FactStore) {
        for position in 0..self.parked.len() {
            match self.parked[position] {
                input if (input.stored.fact as usize) < schema.fact_count => self.admit_deferred(facts, input),
                overwrite => self.overwrites.push(overwrite),
            }
        }
        self.parked.clear();
        self.measure_room();
    }

    fn react(&mut self, world: &World, facts: &mut FactStore, published: &Published) {
        for output in published.changed.iter().map(|output| output as usize) {
            let Some((fact, react)) = self.reactions[output] else { continue };
            let rows = facts.inbox(fact);
            published.changes[output].for_each(&world.stores[output].table, |entity, previous, next| {
                react(rows, Stamp::root(entity, Origin::Timer, self.timers), previous, next);
                self.timers += 1;
            });
        }
    }

    /// Tells the backlog that the entity's place in it may have changed.
    pub fn relevance_changed(&mut self, entity: Entity) {
        self.backlog.rank_again(entity);
    }
}

/// Out of line, so that the caller need not save its registers.
#[inline(never)]
fn note_first(facts: &mut FactStore, fact: u32) {
    facts.waiting.push(fact);
}
