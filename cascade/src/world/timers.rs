//! The facts that wait for a later tick.

use std::{cmp::Reverse, iter, mem};

use crate::{
    Entity, Schema,
    base::{ChurnMap, NONE, Pool, clone_fields},
    storage::{Borrowed, Owned},
    world::{DeferredFacts, DeferredKey, Entities},
};

/// A timer's fact type, and its number among the timers of that type. Counting by type keeps one
/// feature's handles the same whatever other features do.
pub(crate) type TimerKey = (u32, u64);

/// The wait doubles with each failure, up to 2 to this power.
const LONGEST_WAIT: u32 = 10;

/// This bit is set in the number of a reaction, and clear in the number of any other timer.
const REACTION: u64 = 1 << 63;

/// A timer, without its fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pending {
    pub key: TimerKey,
    pub entity: Entity,
    /// The tick in which it fires.
    pub due: u64,
    /// How many timers were set before this one. It orders the timers that are due in the same tick.
    pub sequence: u64,
    /// How often it has failed its tick, and been set again.
    pub failures: u32,
}

impl Pending {
    pub fn new(key: TimerKey, entity: Entity, due: u64, sequence: u64) -> Self {
        Self { key, entity, due, sequence, failures: 0 }
    }

    /// Whether it is a reaction that has failed its tick.
    pub fn is_reaction(&self) -> bool {
        self.key.1 & REACTION != 0
    }

    /// A reaction as a timer. The `tick` and the reaction's `number` among that tick's roots make its key unique.
    pub fn of_reaction(fact: u32, entity: Entity, tick: u64, number: u32) -> Self {
        Self::new((fact, REACTION | tick << 30 | u64::from(number)), entity, tick, 0)
    }

    /// The timer, rescheduled after it has failed in `tick`.
    pub fn after_failure(self, tick: u64) -> Self {
        let wait = 1 << self.failures.min(LONGEST_WAIT);
        Self { due: tick + wait, failures: self.failures.saturating_add(1), ..self }
    }
}

/// Each timer is in two linked lists: the list of its due tick, and the list of its entity's slot.
const BY_DUE: usize = 0;
const BY_SLOT: usize = 1;

#[derive(Clone, Copy)]
struct Node {
    timer: Pending,
    stored: DeferredKey,
    slot: u32,
    /// Its neighbours in each list.
    previous: [u32; 2],
    next: [u32; 2],
}

/// Setting, cancelling and firing a timer each take constant time, apart from sorting one tick's timers.
#[derive(Default)]
pub(crate) struct Timers {
    nodes: Pool<Node>,
    by_key: ChurnMap<TimerKey, u32>,
    /// By fact and entity, the number of the reaction that waits for a retry.
    reactions: ChurnMap<(u32, Entity), u64>,
    /// The first node of each tick's list.
    by_due: ChurnMap<u64, u32>,
    /// Whether `by_due` may have ticks that have passed, because a budget has made their timers wait.
    pub has_late: bool,
    /// The first node of each slot's list. Slots past the end have no timers.
    by_slot: Vec<u32>,
    /// At the start of a tick, the sequences and keys of the timers still to fire, newest first.
    firing: Vec<Reverse<(u64, TimerKey)>>,
    deferred: DeferredFacts,
    /// How many timers have been set for each fact. `sequence` is the total.
    counts: ChurnMap<u32, u64>,
    sequence: u64,
}

clone_fields!([] Timers: nodes, by_key, reactions, by_due, has_late, by_slot, firing, deferred, counts, sequence);

impl Timers {
    #[inline]
    pub fn len(&self) -> usize {
        self.by_key.len()
    }

    /// How many timers of `fact` have been set, and so the number of the next.
    pub fn count(&self, fact: u32) -> u64 {
        self.counts.get(&fact).copied().unwrap_or(0)
    }

    /// How many timers have been set.
    pub fn sequence(&self) -> u64 {
        self.sequence
    }

    /// Each fact that has had a timer, with its count, in no order.
    pub fn counts(&self) -> impl Iterator<Item = (u32, u64)> {
        self.counts.iter().map(|(&fact, &count)| (fact, count)).filter(|&(_, count)| count > 0)
    }

    /// Restores the count of `fact` from a save, and tells whether it was not known before.
    #[cfg(feature = "serde")]
    pub fn set_count(&mut self, fact: u32, count: u64) -> bool {
        self.counts.insert(fact, count).is_none()
    }

    /// Restores from a save how many timers have been set.
    #[cfg(feature = "serde")]
    pub fn set_sequence(&mut self, sequence: u64) {
        self.sequence = sequence;
    }

    pub fn get(&self, key: TimerKey) -> Option<Pending> {
        self.by_key.get(&key).map(|&node| self.nodes[node].timer)
    }

    pub fn get_with_fact(&self, key: TimerKey) -> Option<(Pending, Borrowed<'_>)> {
        let node = &self.nodes[*self.by_key.get(&key)?];
        Some((node.timer, self.deferred.get(node.stored)))
    }

    #[inline]
    pub fn has_reactions(&self) -> bool {
        !self.reactions.is_empty()
    }

    /// The entity's reaction of this `fact` that waits for a retry.
    pub(super) fn reaction(&self, fact: u32, entity: Entity) -> Option<TimerKey> {
        self.reactions.get(&(fact, entity)).map(|&number| (fact, number))
    }

    /// In no order.
    pub fn iter(&self) -> impl Iterator<Item = (Pending, Borrowed<'_>)> {
        self.nodes.iter().map(|node| (node.timer, self.deferred.get(node.stored)))
    }

    /// Adds a timer that has been counted.
    pub fn insert(&mut self, schema: &Schema, entities: &Entities, timer: Pending, fact: Owned<'_>) {
        let stored = self.deferred.put(schema, timer.key.0 as usize, fact);
        // A made-up handle must not make `by_slot` grow. The global entity's list is never walked.
        let is_known = (timer.entity.slot() as usize) < entities.slots();
        let slot = if is_known { timer.entity } else { Entity::GLOBAL }.slot();
        self.by_slot.resize(self.by_slot.len().max(slot as usize + 1), NONE);
        self.link(timer, stored, slot);
    }

    fn link(&mut self, timer: Pending, stored: DeferredKey, slot: u32) {
        let firsts = [self.by_due.get_or_insert(timer.due, NONE), &mut self.by_slot[slot as usize]];
        let node = self.nodes.insert(Node { timer, stored, slot, previous: [NONE; 2], next: [*firsts[0], *firsts[1]] });
        for (list, first) in firsts.into_iter().enumerate() {
            if let Some(next) = self.nodes.get_mut(mem::replace(first, node)) {
                next.previous[list] = node;
            }
        }
        self.by_key.insert(timer.key, node);
        if timer.is_reaction() {
            self.reactions.insert((timer.key.0, timer.entity), timer.key.1);
        }
    }

    pub(super) fn remove(&mut self, key: TimerKey) -> Option<(Pending, Owned<'_>)> {
        let Node { timer, stored, .. } = self.unlink(key)?;
        Some((timer, self.deferred.take(stored)))
    }

    /// Puts `timer` in place of the pending one with its key, whose fact it keeps.
    pub(super) fn replace(&mut self, timer: Pending) {
        let Node { stored, slot, .. } = self.unlink(timer.key).expect("the timer is pending");
        self.link(timer, stored, slot);
    }

    fn unlink(&mut self, key: TimerKey) -> Option<Node> {
        let node @ Node { timer, slot, previous, next, .. } = self.nodes.remove(self.by_key.remove(&key)?);
        if timer.is_reaction() {
            self.reactions.remove(&(key.0, timer.entity));
        }
        for list in [BY_DUE, BY_SLOT] {
            let (previous, next) = (previous[list], next[list]);
            if let Some(next) = self.nodes.get_mut(next) {
                next.previous[list] = previous;
            }
            match self.nodes.get_mut(previous) {
                Some(previous) => previous.next[list] = next,
                None if list == BY_SLOT => self.by_slot[slot as usize] = next,
                None if next == NONE => _ = self.by_due.remove(&timer.due),
                None => _ = self.by_due.insert(timer.due, next),
            }
        }
        Some(node)
    }

    /// Moves the timers to new memory, if most of the old is unused.
    pub(super) fn shrink(&mut self, schema: &Schema, entities: &Entities) {
        if self.nodes.is_sparse() {
            let mut old = mem::take(self);
            (self.counts, self.sequence, self.has_late) = (mem::take(&mut old.counts), old.sequence, old.has_late);
            for key in Vec::from_iter(old.nodes.iter().map(|node| node.timer.key)) {
                let (timer, fact) = old.remove(key).expect("the timer is pending");
                self.insert(schema, entities, timer, fact);
            }
        }
    }

    /// One of the timers whose entity has this slot.
    pub(super) fn any_in(&self, slot: u32) -> Option<TimerKey> {
        Some(self.nodes.get(*self.by_slot.get(slot as usize)?)?.timer.key)
    }

    /// Counts a new timer.
    pub(super) fn count_new(&mut self, fact: u32) {
        self.counts.insert(fact, self.count(fact) + 1);
        self.sequence += 1;
    }

    /// Whether a timer may be due in `tick`.
    #[inline]
    pub fn any_due(&self, tick: u64) -> bool {
        self.len() > 0 && (self.has_late || self.by_due.get(&tick).is_some())
    }

    /// The timers that are due in `tick` or before, in no order.
    pub fn due_by(&self, tick: u64) -> impl Iterator<Item = (Pending, Borrowed<'_>)> {
        let late = self.has_late.then(|| self.by_due.iter().filter(move |&(&due, _)| due < tick));
        let firsts = late.into_iter().flatten().map(|(_, first)| first).chain(self.by_due.get(&tick));
        let list = |&first: &u32| iter::successors(self.nodes.get(first), |node| self.nodes.get(node.next[BY_DUE]));
        firsts.flat_map(list).map(|node| (node.timer, self.deferred.get(node.stored)))
    }

    /// Makes these pending timers the ones that fire in the tick that begins, and returns how many they are.
    pub fn fire_only(&mut self, keys: impl Iterator<Item = TimerKey>) -> usize {
        let nodes = keys.filter_map(|key| self.by_key.get(&key)).map(|&node| &self.nodes[node]);
        self.firing.extend(nodes.map(|node| Reverse((node.timer.sequence, node.timer.key))));
        self.firing.sort_unstable();
        self.firing.dedup();
        self.firing.len()
    }

    pub fn are_chosen(&self) -> bool {
        !self.firing.is_empty()
    }

    /// The oldest timer that is due in `tick`. The caller removes each, and goes on until there is none.
    pub(super) fn next_due(&mut self, tick: u64) -> Option<TimerKey> {
        if self.firing.is_empty() && !self.has_late {
            let first = self.nodes.get(*self.by_due.get(&tick)?);
            let list = iter::successors(first, |node| self.nodes.get(node.next[BY_DUE]));
            self.firing.extend(list.map(|node| Reverse((node.timer.sequence, node.timer.key))));
            self.firing.sort_unstable();
        }
        self.firing.pop().map(|Reverse((_, key))| key)
    }

    /// Undoes the setting of the newest timer.
    pub(super) fn unset(&mut self, key: TimerKey) {
        self.remove(key).expect("the journal has put it back");
        self.counts.insert(key.0, key.1);
        self.sequence -= 1;
    }
}
