//! The facts that wait for a later tick.

use std::{cmp::Reverse, iter};

use hashbrown::HashMap;

use super::{Edit, World};
use crate::{
    Entity, Schema,
    base::{ChurnMap, NONE, Pool},
    storage::{Borrowed, Owned},
    world::{Shelf, Ticket},
};

/// A timer's fact type, and its number among the timers of that type. Counting by type keeps one
/// feature's handles the same whatever other features do.
pub(crate) type TimerKey = (u32, u64);

/// A timer, without its fact.
#[derive(Clone, Copy)]
pub(crate) struct Pending {
    pub key: TimerKey,
    pub entity: Entity,
    /// The tick in which it fires.
    pub due: u64,
    /// How many timers were set before it, which orders those of one tick.
    pub sequence: u64,
}

/// A timer in the list of those that are due in the same tick.
struct Node {
    timer: Pending,
    ticket: Ticket,
    previous: u32,
    next: u32,
}

/// Setting, cancelling and firing a timer each take constant time, but for sorting one tick's timers.
#[derive(Default)]
pub(crate) struct Timers {
    nodes: Pool<Node>,
    by_key: ChurnMap<TimerKey, u32>,
    /// The first node of each tick's list. No such tick has passed.
    by_due: ChurnMap<u64, u32>,
    /// While a tick begins, the sequences and keys of those still to fire, newest first.
    firing: Vec<Reverse<(u64, TimerKey)>>,
    shelf: Shelf,
    /// How many have been set, of each fact and in all.
    pub(super) counts: HashMap<u32, u64>,
    pub(super) sequence: u64,
}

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

    pub fn get(&self, key: TimerKey) -> Option<Pending> {
        self.by_key.get(&key).map(|&node| self.nodes[node].timer)
    }

    /// In no order.
    pub fn iter(&self) -> impl Iterator<Item = (Pending, Borrowed<'_>)> {
        self.nodes.iter().map(|node| (node.timer, self.shelf.get(node.ticket)))
    }

    /// Adds a timer that has been counted.
    pub fn insert(&mut self, schema: &Schema, timer: Pending, fact: Owned<'_>) {
        let ticket = self.shelf.put(schema, timer.key.0 as usize, fact);
        let first = self.by_due.get_or_insert(timer.due, NONE);
        let node = self.nodes.insert(Node { timer, ticket, previous: NONE, next: *first });
        if let Some(next) = self.nodes.get_mut(std::mem::replace(first, node)) {
            next.previous = node;
        }
        self.by_key.insert(timer.key, node);
    }

    fn remove(&mut self, key: TimerKey) -> Option<(Pending, Owned<'_>)> {
        let Node { timer, ticket, previous, next } = self.nodes.remove(self.by_key.remove(&key)?);
        if let Some(next) = self.nodes.get_mut(next) {
            next.previous = previous;
        }
        match self.nodes.get_mut(previous) {
            Some(previous) => previous.next = next,
            None if next == NONE => _ = self.by_due.remove(&timer.due),
            None => _ = self.by_due.insert(timer.due, next),
        }
        Some((timer, self.shelf.take(ticket)))
    }

    /// Lists for firing the timers from `first` on.
    fn line_up(&mut self, first: u32) {
        let list = iter::successors(self.nodes.get(first), |node| self.nodes.get(node.next));
        self.firing.extend(list.map(|node| Reverse((node.timer.sequence, node.timer.key))));
        self.firing.sort_unstable();
    }

    /// Undoes the setting of the newest timer.
    pub(super) fn unset(&mut self, key: TimerKey) {
        self.remove(key).expect("the journal has put it back");
        self.counts.insert(key.0, key.1);
        self.sequence -= 1;
    }
}

impl World {
    /// Sets a timer with this `due` and `sequence`, and returns its number.
    pub fn set_timer(&mut self, fact: u32, entity: Entity, (due, sequence): (u64, u64), value: Owned<'_>) -> u64 {
        let timers = &mut self.timers;
        let timer = Pending { key: (fact, timers.count(fact)), entity, due, sequence };
        timers.counts.insert(fact, timer.key.1 + 1);
        timers.sequence += 1;
        self.watch.tell(&self.schema, || Edit::TimerSet(timer, value.borrow()));
        timers.insert(&self.schema, timer, value);
        timer.key.1
    }

    /// Takes a timer out, if it is pending.
    pub fn end_timer(&mut self, key: TimerKey) -> Option<(Pending, Owned<'_>)> {
        let (timer, value) = self.timers.remove(key)?;
        self.watch.tell(&self.schema, || Edit::TimerEnded(timer, value.borrow()));
        Some((timer, value))
    }

    /// Whether a timer may be due in the coming tick.
    #[inline]
    pub fn has_due_timer(&self) -> bool {
        self.timers.len() > 0 && self.timers.by_due.get(&self.tick).is_some()
    }

    /// Takes out the oldest timer that is due in the coming tick. The caller goes on until there is none.
    #[inline]
    pub fn next_due(&mut self) -> Option<(Pending, Owned<'_>)> {
        if self.timers.firing.is_empty() {
            self.timers.line_up(*self.timers.by_due.get(&self.tick)?);
        }
        let Reverse((_, key)) = self.timers.firing.pop()?;
        self.end_timer(key)
    }
}
