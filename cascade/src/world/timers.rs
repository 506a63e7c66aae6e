//! The facts that wait for a later tick.

use std::{cmp::Reverse, collections::BinaryHeap};

use hashbrown::HashMap;

use super::{Edit, World};
use crate::{
    Entity, Schema,
    shelf::{Shelf, Ticket},
    storage::{Borrowed, Owned},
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

#[derive(Default)]
pub(crate) struct Timers {
    pending: HashMap<TimerKey, (Pending, Ticket)>,
    /// By `due` and `sequence`. A cancelled timer stays until it is met or there are too many.
    agenda: BinaryHeap<Reverse<(u64, u64, TimerKey)>>,
    shelf: Shelf,
    /// How many have been set, of each fact and in all.
    pub(super) counts: HashMap<u32, u64>,
    pub(super) sequence: u64,
}

impl Timers {
    #[inline]
    pub fn len(&self) -> usize {
        self.pending.len()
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
        self.pending.get(&key).map(|&(timer, _)| timer)
    }

    /// In no order.
    pub fn iter(&self) -> impl Iterator<Item = (Pending, Borrowed<'_>)> {
        self.pending.values().map(|&(timer, ticket)| (timer, self.shelf.get(ticket)))
    }

    /// Adds a timer that has been counted.
    pub fn insert(&mut self, schema: &Schema, timer: Pending, fact: Owned<'_>) {
        if self.agenda.len() > 2 * self.len() + 64 {
            self.agenda.clear();
            self.agenda.extend(self.pending.values().map(|(timer, _)| Reverse((timer.due, timer.sequence, timer.key))));
        }
        self.pending.insert(timer.key, (timer, self.shelf.put(schema, timer.key.0 as usize, fact)));
        self.agenda.push(Reverse((timer.due, timer.sequence, timer.key)));
    }

    /// Undoes the setting of the newest timer.
    pub(super) fn unset(&mut self, key: TimerKey) {
        let (_, ticket) = self.pending.remove(&key).expect("the journal has put it back");
        self.shelf.take(ticket);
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
        let (timer, ticket) = self.timers.pending.remove(&key)?;
        let value = self.timers.shelf.take(ticket);
        self.watch.tell(&self.schema, || Edit::TimerEnded(timer, value.borrow()));
        Some((timer, value))
    }

    /// Takes out the oldest timer that is due in the coming tick.
    #[inline]
    pub fn next_due(&mut self) -> Option<(Pending, Owned<'_>)> {
        loop {
            let Reverse((due, sequence, key)) = *self.timers.agenda.peek().filter(|first| first.0.0 <= self.tick)?;
            self.timers.agenda.pop();
            if self.timers.get(key).is_some_and(|timer| (timer.due, timer.sequence) == (due, sequence)) {
                return self.end_timer(key);
            }
        }
    }
}
