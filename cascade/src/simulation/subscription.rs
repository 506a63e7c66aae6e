//! Consumers that read at their own pace.

use std::{
    fmt, mem,
    sync::{Arc, Mutex},
};

use super::{
    Simulation,
    subscribers::{EventInbox, Inbox, MutationInbox, Visit, is_no_change, lock},
};
use crate::{
    Entity, Event, Mutation, Output,
    base::{AtHand, ChurnMap, Order, Panics, Stamp},
    storage::{Borrowed, Rows},
    world::{Events, World},
};

/// Gives one consumer the changes of `S` since it last read, however many ticks ran meanwhile.
///
/// A read gives at most one mutation for each entity, from the value that the consumer last saw to the value now. If
/// the two are equal there is none, unless `S` has the policy `marker`. So a subscription does not grow with the number
/// of ticks.
///
/// [`Simulation::subscribe`] makes one. A subscription can be read on any thread, and ends when it is dropped.
///
/// ```
/// # use cascade::prelude::*;
/// # #[fact] struct Earn(u32);
/// # #[output] struct Gold(u32);
/// # #[committer] fn earn(gold: &Gold, earned: &Earn) -> Gold { Gold(gold.0 + earned.0) }
/// # #[cascade::schema(earn)] struct Game;
/// # let mut sim = Simulation::new(Game);
/// let hero = sim.spawn(Gold(0));
/// sim.tick()?;
/// let purse = sim.subscribe::<Gold>();
/// for coins in [1, 2] {
///     sim.emit(hero, Earn(coins));
///     sim.tick()?;
/// }
/// let [change] = &purse.read()[..] else { panic!("one change") };
/// assert_eq!((change.previous().unwrap().0, change.next().unwrap().0), (0, 3));
/// # Ok::<(), cascade::TickError>(())
/// ```
pub struct Subscription<S>(Arc<Mutex<Unread<S>>>);

struct Unread<S> {
    mutations: Vec<Mutation<S>>,
    /// The position of each entity's mutation in `mutations`.
    positions: ChurnMap<Entity, usize>,
    /// The staged mutations, each with whether it undoes the entity's unread mutation.
    staged: Vec<(Mutation<S>, bool)>,
}

impl<S> Subscription<S> {
    /// Takes the mutations that have come since the last read.
    pub fn read(&self) -> Vec<Mutation<S>> {
        let mut batch = Vec::new();
        self.read_into(&mut batch);
        batch
    }

    /// Like [`read`](Self::read), but replaces the contents of `batch` and reuses its memory.
    pub fn read_into(&self, batch: &mut Vec<Mutation<S>>) {
        batch.clear();
        let Unread { mutations, positions, .. } = &mut *lock(&self.0);
        // `clear` would take time in proportion to the map's capacity, which the largest batch so far has set.
        mutations.iter().for_each(|mutation| _ = positions.remove(&mutation.entity));
        batch.append(mutations);
    }
}

/// Gives one consumer the events `E` since it last read, in order, each with its entity.
///
/// [`Simulation::subscribe_events`] makes one. It keeps every event until that is read. It can be read on any thread,
/// and ends when it is dropped.
pub struct EventSubscription<E>(Arc<Mutex<UnreadEvents<E>>>);

struct UnreadEvents<E> {
    events: Vec<(Entity, E)>,
    /// The staged events, each with its [place](Events::place).
    staged: Vec<((usize, Order), Entity, E)>,
}

impl<E> EventSubscription<E> {
    /// Takes the events that have come since the last read.
    pub fn read(&self) -> Vec<(Entity, E)> {
        mem::take(&mut lock(&self.0).events)
    }

    /// Like [`read`](Self::read), but replaces the contents of `batch` and reuses its memory.
    pub fn read_into(&self, batch: &mut Vec<(Entity, E)>) {
        batch.clear();
        batch.append(&mut lock(&self.0).events);
    }
}

impl<S> fmt::Debug for Subscription<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subscription").field("unread", &lock(&self.0).mutations.len()).finish()
    }
}

impl<E> fmt::Debug for EventSubscription<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventSubscription").field("unread", &lock(&self.0).events.len()).finish()
    }
}

impl<S: Output + Send> MutationInbox for Unread<S> {
    fn stage(&mut self, output: u32, for_each: &dyn Fn(&mut Visit<'_>), panics: &mut Panics) {
        for_each(&mut |entity, previous, next| {
            panics.catch(AtHand::Output(output, entity), || {
                let unread = self.positions.get(&entity).map(|&position| &self.mutations[position]);
                let undoes = unread.is_some_and(|unread| is_no_change(S::INFO, [unread.values()[0], next]));
                // Clone the previous value even if a mutation is unread: the consumer may read before the delivery.
                let (previous, next) = (previous.map(Borrowed::duplicate), next.map(Borrowed::duplicate));
                self.staged.push((Mutation { entity, previous, next }, undoes));
            });
        });
    }
}

impl<S: Send> Inbox for Unread<S> {
    fn deliver(&mut self) {
        let Self { mutations, positions, staged } = self;
        for (mutation, undoes) in staged.drain(..) {
            match positions.get(&mutation.entity) {
                None => {
                    positions.insert(mutation.entity, mutations.len());
                    mutations.push(mutation);
                }
                Some(&position) if undoes => {
                    positions.remove(&mutation.entity);
                    let _undone = mutations.swap_remove(position);
                    mutations.get(position).into_iter().for_each(|moved| _ = positions.insert(moved.entity, position));
                }
                Some(&position) => mutations[position].next = mutation.next,
            }
        }
    }

    fn discard(&mut self) {
        self.staged.clear();
    }

    fn shrink(&mut self) {
        self.mutations.shrink_to_fit();
        self.positions.shrink();
        self.staged.shrink_to_fit();
    }
}

impl<E: Event + Send> EventInbox for UnreadEvents<E> {
    fn stage(&mut self, events: &Rows<Stamp>, step_ends: &[u32], panics: &mut Panics) {
        for (stamp, value) in events.iter() {
            let clone = panics.catch(AtHand::Stamped(stamp), || value.duplicate());
            self.staged.extend(clone.map(|event| (Events::place(stamp, step_ends), stamp.entity, event)));
        }
    }
}

impl<E: Send> Inbox for UnreadEvents<E> {
    fn deliver(&mut self) {
        self.staged.sort_unstable_by_key(|&(place, ..)| place);
        self.events.extend(self.staged.drain(..).map(|(_, entity, event)| (entity, event)));
    }

    fn discard(&mut self) {
        self.staged.clear();
    }

    fn shrink(&mut self) {
        self.events.shrink_to_fit();
        self.staged.shrink_to_fit();
    }
}

impl Simulation {
    /// Subscribes to the changes of `S` from the next commit on.
    ///
    /// # Panics
    ///
    /// If the schema does not know `S`. To find out first, call [`output_id`](Self::output_id).
    #[track_caller]
    pub fn subscribe<S: Output + Send>(&mut self) -> Subscription<S> {
        let unread = Unread { mutations: Vec::new(), positions: ChurnMap::default(), staged: Vec::new() };
        let (output, unread) = (self.number_of(S::INFO), Arc::new(Mutex::new(unread)));
        self.subscribers.add_for_output(output, unread.clone());
        Subscription(unread)
    }

    /// Like [`subscribe`](Self::subscribe), but the first read also gives every `S` that earlier ticks have published,
    /// as a mutation without a previous value.
    ///
    /// # Panics
    ///
    /// If the schema does not know `S`. To find out first, call [`output_id`](Self::output_id).
    #[track_caller]
    pub fn subscribe_from_state<S: Output + Send>(&mut self) -> Subscription<S> {
        let subscription = self.subscribe();
        let World { entities, newborn, stores, .. } = &*self.world;
        let (output, mut panics) = (self.number_of(S::INFO), Panics::default());
        let for_each = |visit: &mut Visit<'_>| {
            let holders = stores[output].iter(entities).filter(|(entity, _)| !newborn.contains(entity.slot()));
            holders.for_each(|(entity, value)| visit(entity, None, Some(value)));
        };
        lock(&subscription.0).stage(output as u32, &for_each, &mut panics);
        panics.resume();
        lock(&subscription.0).deliver();
        subscription
    }

    /// Subscribes to the events `E` from the next commit on.
    ///
    /// # Panics
    ///
    /// If the schema does not know `E`. To find out first, call [`Schema::has_event`](crate::Schema::has_event).
    #[track_caller]
    pub fn subscribe_events<E: Event + Send>(&mut self) -> EventSubscription<E> {
        let unread = UnreadEvents { events: Vec::new(), staged: Vec::new() };
        let (event, unread) = (self.number_of(E::INFO), Arc::new(Mutex::new(unread)));
        self.subscribers.add_for_event(event, unread.clone());
        EventSubscription(unread)
    }
}
