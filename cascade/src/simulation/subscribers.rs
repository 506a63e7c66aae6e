//! Feeds the subscriptions.
//!
//! A change reaches a subscription in two phases. First it is *staged* beside what is unread, which clones and compares
//! values and so may panic. Once the change is final it is *delivered*, which only moves the values.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::Simulation;
#[cfg(feature = "remote")]
use crate::tools::remote::Broadcast;
use crate::{
    Entity,
    base::{Panics, Stamp},
    engine::Passed,
    schema::{Policy, TypeInfo},
    storage::{Borrowed, Rows},
    world::{NetChanges, Published, World},
};

/// Locks, ignoring poison. Only a destructor, or the check of a client's input, can panic under these locks.
pub(super) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A callback that takes an entity with its previous and next value.
pub(super) type Visit<'a> = dyn FnMut(Entity, Option<Borrowed<'_>>, Option<Borrowed<'_>>) + 'a;

/// What one subscription has yet to read.
pub(super) trait Inbox: Send {
    fn deliver(&mut self);
    fn discard(&mut self);
    fn shrink(&mut self);
}

pub(super) trait MutationInbox: Inbox {
    /// Stages the changes that `for_each` visits, at most one for each entity.
    fn stage(&mut self, output: u32, for_each: &dyn Fn(&mut Visit<'_>), panics: &mut Panics);
}

pub(super) trait EventInbox: Inbox {
    fn stage(&mut self, events: &Rows<Stamp>, step_ends: &[u32], panics: &mut Panics);
}

/// Whether a consumer that has seen one of these values needs no mutation to the other.
pub(super) fn is_no_change(output: &TypeInfo, values: [Option<Borrowed<'_>>; 2]) -> bool {
    match values {
        [Some(previous), Some(next)] => output.policy() != Policy::Marker && previous.is_identical(next),
        [previous, next] => previous.is_none() && next.is_none(),
    }
}

/// The subscriptions to outputs, or the subscriptions to events.
struct Feeds<I: ?Sized> {
    /// Indexed by the type's number. Empty in a game without subscriptions.
    inboxes: Vec<Vec<Weak<Mutex<I>>>>,
    /// The types that have something staged.
    staged: Vec<u32>,
}

impl<I: ?Sized> Default for Feeds<I> {
    fn default() -> Self {
        Self { inboxes: Vec::new(), staged: Vec::new() }
    }
}

impl<I: ?Sized> Feeds<I> {
    fn add(&mut self, number: usize, inbox: &Arc<Mutex<I>>) {
        self.inboxes.resize_with(self.inboxes.len().max(number + 1), Vec::new);
        let inboxes = &mut self.inboxes[number];
        // Prune dropped subscriptions before growing, since a commit prunes only the types that it has changed.
        if inboxes.len() == inboxes.capacity() {
            inboxes.retain(|inbox| inbox.strong_count() > 0);
            inboxes.reserve(inboxes.len());
        }
        inboxes.push(Arc::downgrade(inbox));
    }

    fn want(&self, number: u32) -> bool {
        self.inboxes.get(number as usize).is_some_and(|inboxes| !inboxes.is_empty())
    }

    fn stage(&mut self, number: u32, stage: impl FnMut(&mut I)) {
        if self.want(number) {
            self.staged.push(number);
            self.for_each(number, stage);
        }
    }

    /// Visits the subscriptions that have something staged, which `finish` delivers or discards.
    fn finish(&mut self, finish: impl Fn(&mut I)) {
        while let Some(number) = self.staged.pop() {
            self.for_each(number, &finish);
        }
    }

    fn for_each(&mut self, number: u32, mut visit: impl FnMut(&mut I)) {
        self.inboxes[number as usize].retain(|inbox| inbox.upgrade().map(|inbox| visit(&mut lock(&inbox))).is_some());
    }
}

#[derive(Default)]
pub(super) struct Subscribers {
    outputs: Feeds<dyn MutationInbox>,
    events: Feeds<dyn EventInbox>,
    /// Servers are told only what has changed, and read the values from the world.
    #[cfg(feature = "remote")]
    servers: Vec<Weak<Mutex<Broadcast>>>,
    is_used: bool,
}

impl Subscribers {
    #[inline]
    pub fn are_any(&self) -> bool {
        self.is_used
    }

    pub fn add_for_output(&mut self, output: usize, inbox: Arc<Mutex<dyn MutationInbox>>) {
        self.outputs.add(output, &inbox);
        self.is_used = true;
    }

    pub fn add_for_event(&mut self, event: usize, inbox: Arc<Mutex<dyn EventInbox>>) {
        self.events.add(event, &inbox);
        self.is_used = true;
    }

    /// Ends every subscription.
    #[inline]
    pub fn clear(&mut self) {
        if self.is_used {
            *self = Self::default();
        }
    }

    #[cfg(feature = "serde")]
    pub fn want(&self, output: u32) -> bool {
        #[cfg(feature = "remote")]
        if !self.servers.is_empty() {
            return true;
        }
        self.outputs.want(output)
    }

    pub fn shrink(&mut self) {
        (0..self.outputs.inboxes.len() as u32).for_each(|output| self.outputs.for_each(output, |inbox| inbox.shrink()));
        (0..self.events.inboxes.len() as u32).for_each(|event| self.events.for_each(event, |inbox| inbox.shrink()));
    }

    fn discard(&mut self) {
        self.outputs.finish(|inbox| inbox.discard());
        self.events.finish(|inbox| inbox.discard());
    }

    /// Stages a commit's mutations, in place of all that is staged.
    pub fn stage_changes(&mut self, changes: NetChanges<'_>, panics: &mut Panics) {
        self.discard();
        for output in changes.outputs() {
            self.outputs.stage(output, |inbox| inbox.stage(output, &|visit| changes.for_each(output, visit), panics));
        }
    }

    /// Stages a tick's events, in addition to what is staged.
    pub fn stage_events(&mut self, tick: &Passed<'_>, panics: &mut Panics) {
        for event in tick.announced.iter() {
            let rows = tick.facts.lists.get(tick.world.schema.fact_count as u32 + event);
            self.events.stage(event, |inbox| inbox.stage(rows, tick.step_ends, panics));
        }
    }

    /// Stages the mutations and events of a commit that no rule has made, in place of all that is staged.
    #[cfg(feature = "serde")]
    pub fn stage_published(&mut self, world: &World, published: &Published, panics: &mut Panics) {
        self.stage_changes(published.net_changes(world), panics);
        for event in published.announced.iter() {
            self.events.stage(event, |inbox| inbox.stage(&published.events[event as usize].rows, &[], panics));
        }
    }

    /// Stages the difference that a [jump](Simulation::jump) will make to `world`, in place of all that is staged.
    /// `next` lists each output and entity that may differ. A pair may repeat: its first entry has the published value
    /// that it will have.
    pub fn stage_jump(&mut self, world: &World, mut next: Vec<(u32, Entity, Option<Borrowed<'_>>)>) {
        self.discard();
        #[cfg(feature = "remote")]
        self.tell_servers(|server| next.iter().for_each(|&(output, entity, _)| server.note_changes(output, [entity])));
        next.retain(|&(output, ..)| self.outputs.want(output));
        // Living entities sort first, so that a consumer sees a slot's old entity go before its new one comes.
        next.sort_by_key(|&(output, entity, _)| (output, !world.entities.is_alive(entity), entity));
        next.dedup_by_key(|&mut (output, entity, _)| (output, entity));
        next.retain(|&(output, entity, next)| {
            !is_no_change(world.schema.outputs()[output as usize].info, [world.published(output, entity), next])
        });
        let mut panics = Panics::default();
        for changes in next.chunk_by(|a, b| a.0 == b.0) {
            let (output, for_each) = (changes[0].0, |visit: &mut Visit<'_>| {
                changes.iter().for_each(|&(output, entity, next)| visit(entity, world.published(output, entity), next));
            });
            self.outputs.stage(output, |inbox| inbox.stage(output, &for_each, &mut panics));
        }
        panics.resume();
    }

    /// Delivers what is staged, once `world` has it. After a jump, `published` is empty.
    #[inline]
    #[cfg_attr(not(feature = "remote"), expect(unused_variables, reason = "only a server reads them"))]
    pub fn deliver(&mut self, world: &World, published: &Published) {
        if self.is_used {
            self.outputs.finish(|inbox| inbox.deliver());
            self.events.finish(|inbox| inbox.deliver());
            #[cfg(feature = "remote")]
            self.tell_servers(|server| server.note_commit(world, published));
        }
    }
}

#[cfg(feature = "remote")]
impl Subscribers {
    pub fn add_server(&mut self, server: &Arc<Mutex<Broadcast>>) {
        self.servers.push(Arc::downgrade(server));
        self.is_used = true;
    }

    pub fn has_server(&self, server: &Arc<Mutex<Broadcast>>) -> bool {
        self.servers.iter().any(|other| other.as_ptr() == Arc::as_ptr(server))
    }

    pub fn tell_servers(&mut self, tell: impl Fn(&mut Broadcast)) {
        self.servers.retain(|server| server.upgrade().map(|server| tell(&mut lock(&server))).is_some());
    }
}

impl Simulation {
    /// Runs `jump`, which changes the world by other means than a tick, and gives subscribers the
    /// [staged](Subscribers::stage_jump) difference.
    pub(super) fn jump(&mut self, jump: impl FnOnce(&mut Self)) {
        self.published.clear(&mut self.world.watch.journal);
        jump(self);
        self.jumps += 1;
        self.engine.tracing.forget_last();
        self.subscribers.deliver(&self.world, &self.published);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// This is a unit test because the public API cannot count dropped subscriptions.
    #[test]
    fn dropped_subscriptions_of_a_quiet_type_do_not_pile_up() {
        let (mut feeds, kept) = (Feeds::default(), Arc::new(Mutex::new(0)));
        feeds.add(0, &kept);
        (0..1_000).for_each(|_| feeds.add(0, &Arc::new(Mutex::new(0))));
        assert!(feeds.inboxes[0].len() < 10);
        feeds.for_each(0, |visits| *visits += 1);
        assert_eq!((feeds.inboxes[0].len(), *lock(&kept)), (1, 1));
    }
}
