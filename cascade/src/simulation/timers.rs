//! The host's timers.

use std::mem::MaybeUninit;

use super::{Refusal, Simulation, or_panic};
use crate::{Entity, Fact, Guardrail, Timer, engine::Retry, schema::TypeInfo, storage::Owned, world::TimerKey};

impl Simulation {
    /// Sets a timer that emits `fact` on `entity`, as [`Later`](crate::Later) does in a rule.
    ///
    /// With `ticks` of 1 or 0, the fact comes in the same tick as one given to [`emit`](Self::emit) now. With 2 it
    /// comes a tick later, and so on. The timer ends if the entity dies.
    ///
    /// # Panics
    ///
    /// If [`try_after`](Self::try_after) would return an error, for instance because the schema does not know `F`.
    #[track_caller]
    pub fn after<F: Fact>(&mut self, ticks: u32, entity: Entity, fact: F) -> Timer<F> {
        or_panic(self.try_after(ticks, entity, fact))
    }

    /// Like [`after`](Self::after), but returns an error instead of panicking.
    ///
    /// # Errors
    ///
    /// If the schema does not know `F`, a tick is suspended, or the guardrail `timers` is reached.
    pub fn try_after<F: Fact>(&mut self, ticks: u32, entity: Entity, fact: F) -> Result<Timer<F>, Refusal> {
        self.set_timer(F::INFO, ticks, entity, Owned::new(&mut MaybeUninit::uninit(), fact, &F::INFO.shape))
            .map(Timer::new)
    }

    fn set_timer(&mut self, info: &TypeInfo, ticks: u32, entity: Entity, value: Owned<'_>) -> Result<u64, Refusal> {
        let fact = self.world.schema.number_of(info).ok_or_else(|| Refusal::unknown(info))?;
        self.check_not_suspended()?;
        if self.world.timers.len() >= self.engine.guardrails().timers as usize {
            return Err(Refusal::past(Guardrail::Timers, self.engine.guardrails()));
        }
        let due = self.world.tick + u64::from(self.queue.is_sealed()) + u64::from(ticks.max(1) - 1);
        Ok(self.world.set_timer(fact as u32, entity, (due, self.world.timers.sequence()), value))
    }

    /// Cancels `timer`, and returns whether it was still pending.
    ///
    /// A timer cannot be cancelled once the tick in which it fires has begun. The exception is a timer that an error
    /// has [blamed](crate::Blamed::Timer), which is pending again.
    ///
    /// # Panics
    ///
    /// If the schema does not know `F`.
    #[track_caller]
    pub fn cancel<F: Fact>(&mut self, timer: Timer<F>) -> bool {
        self.end_timer(self.key_of(timer))
    }

    /// Cancels a timer or a reaction that an error has blamed, so that it is not tried again. Returns whether it was
    /// still pending. Get `retry` from [`TickError::retries`](crate::TickError::retries).
    pub fn cancel_retry(&mut self, retry: Retry) -> bool {
        self.end_timer(retry.0.key)
    }

    fn end_timer(&mut self, key: TimerKey) -> bool {
        self.queue.roots.cancel_retry(key) || self.world.end_timer(key)
    }

    /// The number of the tick in which `timer` is due, or `None` if it is no longer pending. If a
    /// [timer budget](crate::TickOptions::timer_budget) has delayed the timer, that tick is in the past.
    ///
    /// # Panics
    ///
    /// If the schema does not know `F`.
    #[track_caller]
    pub fn due<F: Fact>(&self, timer: Timer<F>) -> Option<u64> {
        let key = self.key_of(timer);
        Some(self.world.timers.get(key).or(self.queue.roots.find_retry(key))?.due)
    }

    /// How many timers are pending.
    pub fn timer_count(&self) -> usize {
        self.world.timers.len()
    }

    #[track_caller]
    fn key_of<F: Fact>(&self, timer: Timer<F>) -> TimerKey {
        (self.number_of(F::INFO) as u32, timer.number)
    }
}
