//! Sets, fires and ends timers, and tells the watchers.

use super::{Edit, Pending, TimerKey, World, watch::Loss};
use crate::{
    Entity,
    base::{AtHand, Payload, Stamp},
    storage::{Borrowed, Owned},
};

impl World {
    /// Sets a timer, and returns its number. `times` is its `due` and `sequence`. A dead entity's timer ends at once.
    pub fn set_timer(&mut self, fact: u32, entity: Entity, times: (u64, u64), value: Owned<'_>) -> u64 {
        let number = self.add_timer(fact, entity, times, value);
        if !self.entities.is_alive(entity) {
            self.end_timer((fact, number));
        }
        number
    }

    /// Makes a new timer pending, even for a dead entity, and returns its number.
    pub fn add_timer(&mut self, fact: u32, entity: Entity, (due, sequence): (u64, u64), value: Owned<'_>) -> u64 {
        let timer = Pending::new((fact, self.timers.count(fact)), entity, due, sequence);
        self.watch.tell_or_panic(&self.schema, || Edit::TimerSet(timer, value.borrow()));
        self.timers.count_new(fact);
        self.timers.insert(&self.schema, &self.entities, timer, value);
        timer.key.1
    }

    /// Tells the watchers of a timer that the try sets. Follows [`Transaction::prepare`](super::Transaction::prepare).
    pub fn prepare_timer(&mut self, timer: Pending, stamp: Stamp, value: Borrowed<'_>) {
        self.watch.tell_in_try(&self.schema, Edit::TimerSet(timer, value), AtHand::Stamped(stamp), &mut self.panics);
    }

    /// Sets a timer that has been [prepared](Self::prepare_timer). A dead entity's timer ends at once.
    pub fn commit_timer(&mut self, timer: Pending, value: Owned<'_>) {
        self.timers.count_new(timer.key.0);
        self.timers.insert(&self.schema, &self.entities, timer, value);
        if !self.entities.is_alive(timer.entity) {
            self.end_timer(timer.key);
        }
    }

    /// Makes a timer pending again after it has failed its tick. A recording ends if it cannot clone the fact.
    pub fn resume_timer(&mut self, timer: Pending, value: Owned<'_>) {
        let edit = Edit::TimerResumed(timer, value.borrow());
        if self.watch.insist(&self.schema, edit).is_err() {
            #[cfg(feature = "serde")]
            drop(self.watch.edit_log.take());
            _ = self.watch.insist(&self.schema, edit);
        }
        self.timers.insert(&self.schema, &self.entities, timer, value);
    }

    /// Delays a pending timer as if it had failed the coming tick, and returns the delayed timer.
    pub fn postpone_timer(&mut self, key: TimerKey) -> Option<Pending> {
        let (previous, value) = self.timers.get_with_fact(key)?;
        let next = previous.after_failure(self.tick);
        // This cannot fail, since no watcher clones the fact of a postponed timer.
        _ = self.watch.insist(&self.schema, Edit::TimerPostponed { previous, next, value });
        self.timers.replace(next);
        Some(next)
    }

    /// Ends a timer, and tells whether it was pending.
    pub fn end_timer(&mut self, key: TimerKey) -> bool {
        let Some((timer, value)) = self.timers.remove(key) else { return false };
        self.watch.tell_loss(&self.schema, Loss::Timer(timer), value);
        true
    }

    /// Ends the timers of an entity that has just died. Destroying the entity does not do this, since a rebuild ends
    /// each timer where its recording says.
    pub fn end_timers_of(&mut self, dead: Entity) {
        while let Some(key) = self.timers.any_in(dead.slot()) {
            self.end_timer(key);
        }
    }

    /// Ends the timers that were loaded from a file for dead entities.
    #[cfg(feature = "serde")]
    pub fn end_timers_of_the_dead(&mut self) {
        let of_the_dead = self.timers.iter().filter(|(timer, _)| !self.entities.is_alive(timer.entity));
        Vec::from_iter(of_the_dead.map(|(timer, _)| timer.key)).into_iter().for_each(|key| _ = self.end_timer(key));
    }

    /// Takes out the entity's reaction of this `fact` that waits for a retry, unless the journal cannot clone it.
    pub fn take_reaction(&mut self, fact: u32, entity: Entity) -> Option<(Pending, Owned<'_>)> {
        let (timer, value) = self.timers.get_with_fact(self.timers.reaction(fact, entity)?)?;
        self.watch.insist(&self.schema, Edit::TimerEnded(timer, value)).ok()?;
        self.timers.remove(timer.key)
    }

    /// Takes out the oldest timer that is due in the coming tick. The caller goes on until there is none.
    ///
    /// If the journal cannot clone a timer's fact, the timer is postponed instead, and returned with the panic.
    pub fn next_due(&mut self) -> Option<Result<(Pending, Owned<'_>), (Pending, Payload)>> {
        let key = self.timers.next_due(self.tick)?;
        if self.watch.is_on() {
            let (timer, value) = self.timers.get_with_fact(key)?;
            if let Err(payload) = self.watch.insist(&self.schema, Edit::TimerEnded(timer, value)) {
                return Some(Err((self.postpone_timer(key)?, payload)));
            }
        }
        self.timers.remove(key).map(Ok)
    }
}
