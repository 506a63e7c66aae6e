//! The host's timers.

use std::mem::MaybeUninit;

use super::{Refusal, Simulation, or_panic};
use crate::{Entity, Fact, Guardrail, Timer, engine::Retry, schema::TypeInfo, storage::Owned, world::TimerKey};

impl Simulation {
    /// Emits `fact` on `entity` in the `ticks`th tick from now, as [`Later`](crate::Later) does in a
    /// rule. With 1 or 0 that is the tick that an input would be for. The timer ends if the entity dies.
    ///
    /// # Panics
    ///
    /// Where [`try_after`](Self::try_after) refuses.
    #[track_caller]
    pub fn after<F: Fact>(&mut self, ticks: u32, entity: Entity, fact: F) -> Timer<F> {
        or_panic(self.try_after(ticks, entity, fact))
    }

    /// Like [`after`](Self::after).
    ///
    /// # Errors
    ///
    /// If the schema does not know `F`, a tick is suspended, or as many timers are pending as the
    /// guardrail allows.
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

    /// Cancels `timer`, and tells whether it was pending. It is too late once its tick has begun, unless an error
    /// has blamed it.
    ///
    /// # Panics
    ///
    /// If the schema does not know `F`.
    #[track_caller]
    pub fn cancel<F: Fact>(&mut self, timer: Timer<F>) -> bool {
        self.end_timer(self.key_of(timer))
    }

    /// Gives up a timer or a reaction that an error has [blamed](crate::TickError::retries), and tells whether it
    /// was still to come again.
    pub fn cancel_retry(&mut self, retry: Retry) -> bool {
        self.end_timer(retry.0.key)
    }

    fn end_timer(&mut self, key: TimerKey) -> bool {
        self.queue.roots.cancel_retry(key) || self.world.end_timer(key)
    }

    /// The number of the tick in which `timer` is due, if it is pending. That has passed if a
    /// [budget](crate::TickOptions::timer_budget) has let it wait.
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
