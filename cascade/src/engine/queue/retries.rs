//! Tries a blamed timer or reaction again in a later tick.

use super::{Roots, Standing};
use crate::{
    Entity,
    base::{Origin, panics},
    engine::Root,
    facts::FactStore,
    schema::Kind,
    storage::Borrowed,
    world::{Pending, TimerKey, World},
};

/// A timer or a reaction that was blamed for a failed tick, and will be tried again.
///
/// It first waits one tick, and twice as long after each further failure, up to 1,024 ticks. A timer keeps its
/// handle. [`Simulation::cancel_retry`](crate::Simulation::cancel_retry) ends the retries.
///
/// A reaction comes sooner if its output changes again.
/// It then comes as one `Mutation`, from its own `previous` to the newer `next`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Retry(pub(crate) Pending);

impl Retry {
    /// The entity that its fact is on.
    pub fn entity(self) -> Entity {
        self.0.entity
    }

    /// The number of the tick in which it comes again.
    pub fn due(self) -> u64 {
        self.0.due
    }

    /// How often it has failed.
    pub fn failures(self) -> u32 {
        self.0.failures
    }
}

impl Roots {
    /// Joins each listed reaction with the retry of an older reaction to the same output, which would otherwise bring a
    /// stale value later. Returns the numbers of the joined reactions that amount to no change.
    #[cold]
    pub(super) fn join_retries(&mut self, world: &mut World, facts: &mut FactStore) -> Vec<u32> {
        let mut void = Vec::new();
        for &fact in &facts.waiting {
            let Kind::Reaction(_, methods) = world.schema.facts()[fact as usize].info.kind else { continue };
            let rows = facts.lists.get_mut(fact);
            for row in 0..rows.len() {
                let (stamp, number) = (rows.head(row), rows.head(row).root_number() as u32);
                if stamp.origin() == Origin::Timer
                    && let Some((retry, older)) = world.take_reaction(fact, stamp.entity)
                {
                    self.joined.insert(number, retry);
                    // Values that cannot be compared count as different.
                    void.extend(
                        (!panics::catch(|| (methods.join)(rows, row, older)).unwrap_or(true)).then_some(number),
                    );
                }
            }
        }
        void
    }

    /// Removes a blamed reaction or timer from this `tick`, and keeps it for the commit to set again.
    pub fn retry(&mut self, number: u32, tick: u64) -> Option<(Retry, Borrowed<'_>)> {
        let stored = self.timers.get(number as usize)?.stored?;
        let retry = self.next_time(number, tick)?;
        self.set_standing(Root::Timer(number), Standing::Retried);
        self.retries.insert(retry.key, (number, retry));
        Some((Retry(retry), self.values.get(stored)))
    }

    fn next_time(&self, number: u32, tick: u64) -> Option<Pending> {
        let held = self.timers[number as usize].waiting()?;
        let last_time = match number.checked_sub(self.reactions) {
            Some(fired) => self.fired[fired as usize],
            None => (self.joined.get(&number).copied())
                .unwrap_or_else(|| Pending::of_reaction(held.stored.fact, held.entity, tick, number)),
        };
        Some(last_time.after_failure(tick))
    }

    /// The retry with this key that the commit will set.
    pub fn find_retry(&self, key: TimerKey) -> Option<Pending> {
        self.retries.get(&key).map(|&(_, retry)| retry)
    }

    /// Cancels the retry with this key, and returns whether there was one.
    pub fn cancel_retry(&mut self, key: TimerKey) -> bool {
        let retry = self.retries.remove(&key);
        retry.inspect(|&(number, _)| self.set_standing(Root::Timer(number), Standing::Blamed)).is_some()
    }

    /// Sets the retries of the tick that is committing. Retries for dead entities are dropped.
    #[inline]
    pub fn set_retries(&mut self, world: &mut World) {
        if !self.retries.is_empty() {
            self.set_each_retry(world);
        }
    }

    #[cold]
    fn set_each_retry(&mut self, world: &mut World) {
        while let Some((_, (number, retry))) = self.retries.pop_first() {
            if world.entities.is_alive(retry.entity) {
                world.resume_timer(retry, self.hand_back(Root::Timer(number)).2);
            }
        }
    }
}
