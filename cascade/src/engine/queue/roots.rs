//! The inputs, overwrites, reactions and timers of one tick.
//!
//! The roots start in the lists of their types, and a tick of one frame runs on them there. For late frames or a retry
//! they are *held*: kept here between tries, and given to each try a frame at a time.

use std::{collections::BTreeMap, ops::Range};

use super::{Arrival, Waiting, due::DueTimers};
use crate::{
    Entity, Schema, TickError,
    base::{Origin, Stamp, clone_fields},
    engine::{Root, options::RootBudgets},
    facts::FactStore,
    storage::{Borrowed, Owned},
    world::{DeferredFacts, DeferredKey, Pending, TimerKey, World},
};

#[derive(Default)]
pub(crate) struct Roots {
    /// How many inputs and timers have been put straight in the lists.
    pub(super) listed_inputs: u32,
    pub(super) listed_timers: u32,
    /// How many of the listed timers are reactions. Reactions come first.
    pub(super) reactions: u32,
    /// The other listed timers, as they were while pending.
    pub(super) fired: Vec<Pending>,
    /// The frame of the listed inputs.
    listed_frame: u64,
    pub budgets: RootBudgets,
    due: DueTimers,

    is_held: bool,
    /// Indexed by root number. `inputs` and `timers` are empty unless the roots are held.
    pub(super) inputs: Vec<Held>,
    pub(super) timers: Vec<Held>,
    pub(super) overwrites: Vec<Held>,
    /// The timers that the commit will set, each with the number of the root that it tries again.
    pub(super) retries: BTreeMap<TimerKey, (u32, Pending)>,
    /// By root number, the reactions that have joined a retry, each with that retry.
    pub(super) joined: BTreeMap<u32, Pending>,
    /// The values of the held roots, and of the inputs that wait for a later tick.
    pub(super) values: DeferredFacts,
    running: Frame,
}

clone_fields!([] Roots: listed_inputs, listed_timers, reactions, fired, listed_frame, budgets, due,
    is_held, inputs, timers, overwrites, retries, joined, values, running);

#[derive(Clone, Copy)]
pub(super) struct Held {
    pub entity: Entity,
    /// The number of the root's type, among all of the schema's types.
    pub number: u32,
    /// `None` while a try has the value, and after the value has been handed back.
    pub stored: Option<DeferredKey>,
    pub arrival: Arrival,
    pub standing: Standing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    Included,
    /// The search for culprits has left the root out for now.
    LeftOut,
    /// The root is no longer part of the tick.
    Blamed,
    /// The root is no longer part of the tick, and the commit will set it as a timer.
    Retried,
}

/// The numbers of one frame's roots.
#[derive(Clone, Default)]
struct Frame {
    inputs: Range<usize>,
    overwrites: Range<usize>,
    number: u64,
    is_late: bool,
}

impl From<Waiting> for Held {
    fn from(Waiting { entity, stored, arrival }: Waiting) -> Self {
        Self { entity, number: stored.fact, stored: Some(stored), arrival, standing: Standing::Included }
    }
}

impl Held {
    pub fn waiting(&self) -> Option<Waiting> {
        Some(Waiting { entity: self.entity, stored: self.stored?, arrival: self.arrival })
    }

    fn is_included(&self) -> bool {
        self.standing == Standing::Included
    }
}

/// Between ticks.
impl Roots {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.listed_inputs + self.listed_timers == 0 && self.overwrites.is_empty()
    }

    #[inline]
    pub(super) fn next_input(&mut self, entity: Entity) -> Stamp {
        self.listed_inputs += 1;
        Stamp::root(entity, Origin::Input, self.listed_inputs - 1)
    }

    #[inline]
    pub(super) fn next_timer(&mut self, entity: Entity) -> Stamp {
        self.listed_timers += 1;
        Stamp::root(entity, Origin::Timer, self.listed_timers - 1)
    }

    /// Adds the due timers, and returns the error for any that cannot fire. `frame` is the frame of the listed inputs.
    #[inline]
    pub(super) fn seal(&mut self, world: &mut World, facts: &mut FactStore, frame: u64) -> Option<TickError> {
        (self.reactions, self.listed_frame) = (self.listed_timers, frame);
        if world.timers.has_reactions() {
            return self.seal_with_retries(world, facts);
        }
        if world.timers.any_due(world.tick) { self.fire_timers(world, facts) } else { None }
    }

    #[cold]
    fn seal_with_retries(&mut self, world: &mut World, facts: &mut FactStore) -> Option<TickError> {
        let void = self.join_retries(world, facts);
        let error = if world.timers.any_due(world.tick) { self.fire_timers(world, facts) } else { None };
        // Holds the roots: only a held root can be left out, and only `drop_held` clears `joined`.
        if !self.joined.is_empty() {
            self.hold(&world.schema, facts);
        }
        void.into_iter().for_each(|number| self.set_standing(Root::Timer(number), Standing::Blamed));
        error
    }

    fn fire_timers(&mut self, world: &mut World, facts: &mut FactStore) -> Option<TickError> {
        self.fired.clear();
        if (self.budgets.timers.is_some() || world.timers.has_late) && !world.timers.are_chosen() {
            self.due.choose(world, self.budgets.timers);
        }
        let mut postponed = Vec::new();
        while let Some(due) = world.next_due() {
            match due {
                Ok((timer, value)) => {
                    facts.inbox(timer.key.0).push(self.next_timer(timer.entity), value);
                    self.fired.push(timer);
                }
                Err(failure) => postponed.push(failure),
            }
        }
        let errors = postponed.into_iter().map(|(timer, payload)| TickError::of_postponed(world, timer, payload));
        TickError::merge(errors)
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        (self.listed_inputs, self.listed_timers) = (0, 0);
        if self.has_values() {
            self.drop_held();
        }
    }

    /// Releases the memory. No root may be held, and only reactions may be listed.
    pub(super) fn shrink(&mut self) {
        *self = Self { listed_timers: self.listed_timers, ..Self::default() };
    }

    /// Whether any root is outside the lists.
    #[inline]
    fn has_values(&self) -> bool {
        self.is_held || !self.overwrites.is_empty()
    }

    #[inline(never)]
    fn drop_held(&mut self) {
        let all = self.inputs.drain(..).chain(self.timers.drain(..)).chain(self.overwrites.drain(..));
        all.filter_map(|held| held.stored).for_each(|stored| drop(self.values.take(stored)));
        (self.is_held, self.retries, self.joined, self.running) = Default::default();
    }
}

/// Between tries.
impl Roots {
    /// Takes the roots out of the lists, unless they are held already.
    pub fn hold(&mut self, schema: &Schema, facts: &mut FactStore) {
        self.begin_holding();
        while let Some(fact) = facts.waiting.pop() {
            facts.lists.get_mut(fact).drain(|stamp, value| self.put_back(schema, fact, stamp, value));
        }
    }

    /// Makes a place for each root, which [`put_back`](Self::put_back) must fill.
    pub fn begin_holding(&mut self) {
        if !std::mem::replace(&mut self.is_held, true) {
            let (frame, first) = (self.listed_frame, self.overwrites.len() as u32);
            let place = |number: u32| Held {
                entity: Entity::GLOBAL,
                number: 0,
                stored: None,
                arrival: Arrival { frame, index: first + number },
                standing: Standing::Included,
            };
            self.inputs.extend((0..self.listed_inputs).map(place));
            self.timers.extend((0..self.listed_timers).map(place));
        }
    }

    /// Takes back a root that was in the lists of a try.
    pub fn put_back(&mut self, schema: &Schema, fact: u32, stamp: Stamp, value: Owned<'_>) {
        let all = if stamp.origin() == Origin::Input { &mut self.inputs } else { &mut self.timers };
        let held = &mut all[stamp.root_number()];
        (held.entity, held.number) = (stamp.entity, fact);
        held.stored = Some(self.values.put(schema, fact as usize, value));
    }

    fn get_mut(&mut self, root: Root) -> Option<&mut Held> {
        match root {
            Root::Overwrite(number) => self.overwrites.get_mut(number as usize),
            Root::Input(number) => self.inputs.get_mut(number as usize),
            Root::Timer(number) => self.timers.get_mut(number as usize),
            Root::Call(..) => None,
        }
    }

    fn all(&self) -> impl Iterator<Item = (Root, &Held)> {
        fn numbered(all: &[Held], root: fn(u32) -> Root) -> impl Iterator<Item = (Root, &Held)> {
            (0..).map(root).zip(all)
        }
        let overwrites = numbered(&self.overwrites, Root::Overwrite);
        overwrites.chain(numbered(&self.inputs, Root::Input)).chain(numbered(&self.timers, Root::Timer))
    }

    /// The held roots that the next try will get, each with the number of its type among all of the schema's.
    pub fn included(&self) -> impl Iterator<Item = (Root, u32)> {
        self.all().filter(|(_, held)| held.is_included()).map(|(root, held)| (root, held.number))
    }

    pub fn contains(&self, root: Root) -> bool {
        match root {
            Root::Overwrite(number) => (number as usize) < self.overwrites.len(),
            Root::Input(number) => (number as usize) < self.inputs.len(),
            Root::Timer(_) | Root::Call(..) => true,
        }
    }

    pub fn set_standing(&mut self, root: Root, standing: Standing) {
        self.get_mut(root).into_iter().for_each(|held| held.standing = standing);
    }

    /// Includes again every root that a search has left out.
    pub(super) fn forget_search(&mut self) {
        let all = self.inputs.iter_mut().chain(&mut self.timers).chain(&mut self.overwrites);
        all.filter(|held| held.standing == Standing::LeftOut).for_each(|held| held.standing = Standing::Included);
    }

    /// Removes a left-out root for good. Returns the number of its type, its entity and its value.
    pub fn hand_back(&mut self, root: Root) -> (u32, Entity, Owned<'_>) {
        let held = self.get_mut(root).expect("the root is held");
        held.standing = Standing::Blamed;
        let (entity, stored) = (held.entity, held.stored.take().expect("no try has had it"));
        (stored.fact, entity, self.values.take(stored))
    }
}

/// During a try.
impl Roots {
    /// Makes the first frame the running one.
    #[inline]
    pub fn rewind(&mut self) {
        if self.has_values() {
            self.running = Frame::default();
            self.find_next_frame();
            self.running.is_late = false;
        }
    }

    /// Goes on to the next frame that has a root, and tells whether there is one.
    #[inline]
    pub fn advance(&mut self) -> bool {
        self.is_held && self.find_next_frame()
    }

    #[inline(never)]
    fn find_next_frame(&mut self) -> bool {
        let rest = [(&self.inputs, self.running.inputs.end), (&self.overwrites, self.running.overwrites.end)];
        let firsts = rest.iter().filter_map(|&(all, start)| all[start..].iter().find(|held| held.is_included()));
        let Some(number) = firsts.map(|held| held.arrival.frame).min() else { return false };
        let [inputs, overwrites] =
            rest.map(|(all, start)| start..start + all[start..].partition_point(|held| held.arrival.frame <= number));
        self.running = Frame { inputs, overwrites, number, is_late: true };
        true
    }

    /// The number of the running frame, unless it is the tick's first.
    pub fn late_frame(&self) -> Option<u64> {
        self.running.is_late.then_some(self.running.number)
    }

    /// Puts the running frame's facts in the lists, and returns how many there are. Timers go with the first frame.
    #[inline]
    pub fn feed(&mut self, facts: &mut FactStore) -> u32 {
        if self.is_held { self.feed_held(facts) } else { self.listed_inputs + self.listed_timers }
    }

    /// Feeds roots in the order in which unheld roots reach the lists, since the handles of new entities depend on it.
    #[inline(never)]
    fn feed_held(&mut self, facts: &mut FactStore) -> u32 {
        let (timers, mut count) = (if self.running.is_late { 0 } else { self.timers.len() }, 0);
        let reactions = timers.min(self.reactions as usize);
        let parts = [(Origin::Timer, 0..reactions), (Origin::Input, self.running.inputs.clone())];
        for (origin, numbers) in parts.into_iter().chain([(Origin::Timer, reactions..timers)]) {
            let all = if origin == Origin::Input { &mut self.inputs } else { &mut self.timers };
            for (number, held) in numbers.clone().zip(&mut all[numbers]).filter(|(_, held)| held.is_included()) {
                let stored = held.stored.take().expect("the last try has put it back");
                facts
                    .inbox(stored.fact)
                    .push(Stamp::root(held.entity, origin, number as u32), self.values.take(stored));
                count += 1;
            }
        }
        count
    }

    /// The number of the first input of the running frame.
    pub fn first_input(&self) -> u32 {
        self.running.inputs.start as u32
    }

    #[inline]
    pub fn has_overwrites(&self) -> bool {
        !self.overwrites.is_empty()
    }

    /// The numbers of the running frame's overwrites.
    pub fn running_overwrites(&self) -> impl Iterator<Item = usize> {
        self.running.overwrites.clone().filter(|&number| self.overwrites[number].is_included())
    }

    /// The output, entity and value of an overwrite. The value stays here, for a retry or to be handed back.
    pub fn overwrite(&self, schema: &Schema, number: usize) -> (u32, Entity, Borrowed<'_>) {
        let Waiting { entity, stored, .. } = self.overwrites[number].waiting().expect("it is not handed back");
        (stored.fact - schema.fact_count as u32, entity, self.values.get(stored))
    }
}

/// For a recording.
#[cfg(feature = "serde")]
impl Roots {
    pub fn frame_of_input(&self, number: usize) -> u64 {
        self.inputs.get(number).map_or(self.listed_frame, |held| held.arrival.frame)
    }

    /// The timers that the tick has fired.
    pub fn fired(&self) -> &[Pending] {
        &self.fired[..(self.listed_timers - self.reactions) as usize]
    }

    /// The number and frame of each overwrite that the tick has.
    pub fn included_overwrites(&self) -> impl Iterator<Item = (usize, u64)> {
        let included = self.overwrites.iter().enumerate().filter(|(_, held)| held.is_included());
        included.map(|(number, held)| (number, held.arrival.frame))
    }

    /// The number and standing of each reaction and timer that the tick leaves out.
    pub fn blamed_timers(&self) -> impl Iterator<Item = (u32, Standing)> {
        (0..).zip(&self.timers).filter(|(_, held)| !held.is_included()).map(|(number, held)| (number, held.standing))
    }
}
