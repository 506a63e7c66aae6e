//! Consumers that read at their own pace.

use std::{
    fmt, mem,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
};

use super::Simulation;
use crate::{
    Entity, Event, Mutation, Output,
    base::ChurnMap,
    schema::Policy,
    storage::Borrowed,
    world::{Changes, Published, World},
};

/// Gives one consumer the changes of `S` since it last read, however many ticks ran meanwhile.
///
/// An entity has one mutation, from the value that the consumer last saw to the value now. If those are equal it has
/// none, unless `S` has the policy `marker`. So the memory that it takes does not grow with the number of ticks.
/// A subscription can be read on any thread, and ends when it is dropped.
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
    /// Where each entity is among them.
    positions: ChurnMap<Entity, usize>,
}

impl<S> Subscription<S> {
    /// Takes what is unread, as a batch that can go to another thread.
    pub fn read(&self) -> Vec<Mutation<S>> {
        let mut batch = Vec::new();
        self.read_into(&mut batch);
        batch
    }

    /// Like [`read`](Self::read), but replaces the contents of `batch` and reuses its memory.
    pub fn read_into(&self, batch: &mut Vec<Mutation<S>>) {
        batch.clear();
        let Unread { mutations, positions } = &mut *lock(&self.0);
        // `clear` would cost the capacity that the largest batch has left.
        mutations.iter().for_each(|mutation| _ = positions.remove(&mutation.entity));
        batch.append(mutations);
    }
}

/// Gives one consumer the events `E` since it last read, in order, each with its entity.
///
/// It keeps all of them until they are read. It can be read on any thread, and ends when it is dropped.
pub struct EventSubscription<E>(Arc<Mutex<Vec<(Entity, E)>>>);

impl<E> EventSubscription<E> {
    /// Takes what is unread, as a batch that can go to another thread.
    pub fn read(&self) -> Vec<(Entity, E)> {
        mem::take(&mut lock(&self.0))
    }

    /// Like [`read`](Self::read), but replaces the contents of `batch` and reuses its memory.
    pub fn read_into(&self, batch: &mut Vec<(Entity, E)>) {
        batch.clear();
        batch.append(&mut lock(&self.0));
    }
}

impl<S> fmt::Debug for Subscription<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subscription").field("unread", &lock(&self.0).mutations.len()).finish()
    }
}

impl<E> fmt::Debug for EventSubscription<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventSubscription").field("unread", &lock(&self.0).len()).finish()
    }
}

/// Only a user's `clone` can panic under these locks, and that leaves the lists whole.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<S: Output> Unread<S> {
    fn add(&mut self, entity: Entity, previous: Option<Borrowed<'_>>, next: Option<Borrowed<'_>>) {
        let next = next.map(Borrowed::duplicate::<S>);
        let Some(&position) = self.positions.get(&entity) else {
            self.mutations.push(Mutation { entity, previous: previous.map(Borrowed::duplicate), next });
            self.positions.insert(entity, self.mutations.len() - 1);
            return;
        };
        let mutation = &mut self.mutations[position];
        mutation.next = next;
        let is_undone = match mutation.values() {
            [Some(previous), Some(next)] => S::INFO.policy() != Policy::Marker && previous.is_identical(next),
            [previous, next] => previous.is_none() && next.is_none(),
        };
        if is_undone {
            self.positions.remove(&entity);
            self.mutations.swap_remove(position);
            if let Some(moved) = self.mutations.get(position) {
                self.positions.insert(moved.entity, position);
            }
        }
    }
}

/// Copies a commit, if it is given one, to one subscription, and tells whether that still exists.
type Feed = Box<dyn FnMut(Option<(&World, &Published)>) -> bool + Send + Sync>;

/// By the number of the output or event. Both are empty in a game without subscriptions.
#[derive(Default)]
pub(super) struct Subscribers {
    outputs: Vec<Vec<Feed>>,
    events: Vec<Vec<Feed>>,
}

impl Subscribers {
    pub fn want_any(&self) -> bool {
        !self.outputs.is_empty()
    }

    /// Ends every subscription.
    #[inline]
    pub fn clear(&mut self) {
        if !self.outputs.is_empty() || !self.events.is_empty() {
            *self = Self::default();
        }
    }

    pub fn want(&self, output: u32) -> bool {
        self.outputs.get(output as usize).is_some_and(|feeds| !feeds.is_empty())
    }

    #[inline]
    pub fn feed(&mut self, world: &World, published: &Published) {
        if !self.outputs.is_empty() || !self.events.is_empty() {
            self.feed_each(world, published);
        }
    }

    fn feed_each(&mut self, world: &World, published: &Published) {
        for (feeds, numbers) in [(&mut self.outputs, &published.changed), (&mut self.events, &published.announced)] {
            let subscribed = feeds.len() as u32;
            if subscribed > 0 {
                for number in numbers.iter().take_while(|&number| number < subscribed) {
                    feeds[number as usize].retain_mut(|feed| feed(Some((world, published))));
                }
            }
        }
    }
}

fn add_feed<T: Send + 'static>(
    feeds: &mut Vec<Vec<Feed>>,
    number: usize,
    unread: Weak<Mutex<T>>,
    copy: impl Fn(&mut T, &World, &Published) + Send + Sync + 'static,
) {
    feeds.resize_with(feeds.len().max(number + 1), Vec::new);
    let feeds = &mut feeds[number];
    // A commit forgets the dropped subscriptions only of the types that it has changed.
    if feeds.len() == feeds.capacity() {
        feeds.retain_mut(|feed| feed(None));
        feeds.reserve(feeds.len());
    }
    feeds.push(Box::new(move |commit| {
        let Some(unread) = unread.upgrade() else { return false };
        commit.into_iter().for_each(|(world, published)| copy(&mut lock(&unread), world, published));
        true
    }));
}

impl Simulation {
    /// Subscribes to the changes of `S` from the next commit on.
    ///
    /// # Panics
    ///
    /// As [`mutations`](Self::mutations) does.
    #[track_caller]
    pub fn subscribe<S: Output + Send>(&mut self) -> Subscription<S> {
        let output = self.number_of(S::INFO);
        let unread = Arc::new(Mutex::new(Unread { mutations: Vec::new(), positions: ChurnMap::default() }));
        add_feed(&mut self.subscribers.outputs, output, Arc::downgrade(&unread), move |unread, world, published| {
            published.changes[output]
                .for_each(&world.stores[output].table, |entity, previous, next| unread.add(entity, previous, next));
        });
        Subscription(unread)
    }

    /// Like [`subscribe`](Self::subscribe), and the first read also gives each `S` that has been
    /// published so far, as a creation.
    ///
    /// # Panics
    ///
    /// As [`mutations`](Self::mutations) does.
    #[track_caller]
    pub fn subscribe_from_state<S: Output + Send>(&mut self) -> Subscription<S> {
        let subscription = self.subscribe();
        let World { entities, newborn, stores, .. } = &*self.world;
        let mut unread = lock(&subscription.0);
        let holders = stores[self.number_of(S::INFO)].iter(entities);
        for (entity, value) in holders.filter(|(entity, _)| !newborn.contains(entity.slot())) {
            unread.add(entity, None, Some(value));
        }
        drop(unread);
        subscription
    }

    /// Subscribes to the events `E` from the next commit on.
    ///
    /// # Panics
    ///
    /// As [`events`](Self::events) does.
    #[track_caller]
    pub fn subscribe_events<E: Event + Send>(&mut self) -> EventSubscription<E> {
        let (event, unread) = (self.number_of(E::INFO), Arc::new(Mutex::new(Vec::new())));
        add_feed(&mut self.subscribers.events, event, Arc::downgrade(&unread), move |unread, _, published| {
            let events = &published.events[event];
            let rows = events.order.iter().map(|&row| row as usize);
            unread.extend(rows.map(|row| (events.rows.head(row).entity, events.rows.value(row).duplicate())));
        });
        EventSubscription(unread)
    }

    /// Runs `jump`, which changes the world by other means than a tick, and gives subscribers the
    /// difference. `touched` lists, at least once, each output and entity that may differ.
    pub(super) fn jump(&mut self, mut touched: Vec<(u32, Entity)>, jump: impl FnOnce(&mut Self)) {
        touched.retain(|&(output, _)| self.subscribers.want(output));
        touched.sort_unstable();
        touched.dedup();
        // A removal and a creation, which each subscription coalesces.
        self.feed_values(&touched, |changes, entity, value| changes.removed.push_clone(entity, value));
        jump(self);
        self.jumps += 1;
        self.engine.forget_trace();
        self.feed_values(&touched, |changes, entity, _| changes.created.push(entity));
    }

    fn feed_values(&mut self, wanted: &[(u32, Entity)], add: impl Fn(&mut Changes, Entity, Borrowed<'_>)) {
        let Self { world, published, subscribers, .. } = self;
        published.clear(&mut world.watch.journal);
        for &(output, entity) in wanted {
            let is_published = world.entities.is_alive(entity) && !world.newborn.contains(entity.slot());
            if let Some(value) = world.stores[output as usize].table.get(entity.slot()).filter(|_| is_published) {
                add(&mut published.changes[output as usize], entity, value);
                published.changed.insert(output);
            }
        }
        subscribers.feed(world, published);
        published.clear(&mut world.watch.journal);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The public API cannot count them.
    #[test]
    fn dropped_subscriptions_of_a_quiet_type_do_not_pile_up() {
        let (mut feeds, kept) = (Vec::new(), Arc::new(Mutex::new(())));
        add_feed(&mut feeds, 0, Arc::downgrade(&kept), |(), _, _| {});
        for _ in 0..1_000 {
            add_feed(&mut feeds, 0, Arc::downgrade(&Arc::new(Mutex::new(()))), |(), _, _| {});
        }
        assert!(feeds[0].len() < 10);
        assert_eq!(feeds[0].iter_mut().map(|feed| usize::from(feed(None))).sum::<usize>(), 1);
    }
}
