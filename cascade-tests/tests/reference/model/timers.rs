//! Setting and cancelling timers.

use std::{collections::BTreeSet, marker::PhantomData};

use cascade::Entity;

use super::{Datum, Kind, Root, Roots, Value, World, call::Call, param::Param};

#[derive(Clone)]
pub struct Timer {
    pub due: u64,
    pub entity: Entity,
    pub fact: Value,
    /// The engine's handle, if the model was told it.
    pub handle: Option<Value>,
    /// How often it has been blamed. A reaction is a timer only once it has been.
    pub failures: u32,
    pub is_reaction: bool,
}

impl Timer {
    fn new(due: u64, entity: Entity, fact: Value, handle: Option<Value>) -> Self {
        Self { due, entity, fact, handle, failures: 0, is_reaction: false }
    }

    pub fn root(&self) -> Root {
        Root::Due { entity: self.entity, fact: self.fact.clone(), failures: self.failures }
    }

    pub fn has_handle(&self, handle: &Value) -> bool {
        self.handle.as_ref().is_some_and(|own| own.equals(handle))
    }
}

impl<F: 'static> Datum for cascade::Timer<F> {
    const KIND: Kind = Kind::Set;
}

impl World {
    /// The host's `after`.
    pub fn set_timer(&mut self, ticks: u32, entity: Entity, fact: Value, handle: Value) {
        let due = self.tick + u64::from(ticks.max(1)) - 1;
        self.timers.push(Timer::new(due, entity, fact, Some(handle)));
        self.end_timers_of_the_dead();
    }

    /// When a tick begins, joins each reaction with the retry of an older one to the same output.
    pub fn join_retries(&mut self) {
        self.reactions.retain_mut(|(entity, fact, failures)| {
            let is_older = |timer: &mut Timer| timer.is_reaction && (timer.entity, timer.fact.ty) == (*entity, fact.ty);
            let Some(older) = self.timers.extract_if(.., is_older).next() else { return true };
            (fact.join)(&older.fact, fact).map(|joined| (*fact, *failures) = (joined, older.failures)).is_some()
        });
    }

    /// Makes the timers and reactions among the `blamed` ages come again.
    pub fn retry(&mut self, roots: &Roots, blamed: &BTreeSet<usize>) {
        let mut due = Vec::from_iter((0..self.timers.len()).filter(|&place| self.timers[place].due == self.tick));
        for (age, root) in &roots.by_age {
            let Root::Due { entity, fact, failures } = root.clone() else { continue };
            let place = due.extract_if(.., |&mut place| self.timers[place].root() == *root).next();
            if blamed.contains(age) {
                let place = place.unwrap_or_else(|| {
                    self.timers.push(Timer { is_reaction: true, ..Timer::new(self.tick, entity, fact, None) });
                    self.timers.len() - 1
                });
                (self.timers[place].due, self.timers[place].failures) = (self.next_try(failures), failures + 1);
            }
        }
    }

    /// When a timer that is blamed in this tick comes again, if it had so many `failures` before.
    pub fn next_try(&self, failures: u32) -> u64 {
        self.tick + 2_u64.saturating_pow(failures).min(1_024)
    }

    pub fn end_timers_of_the_dead(&mut self) {
        self.timers.retain(|timer| self.outputs.contains_key(&timer.entity));
    }

    /// The tick in which the timer fires, if it is pending.
    pub fn due(&self, handle: &Value) -> Option<u64> {
        self.timers.iter().find(|timer| timer.has_handle(handle)).map(|timer| timer.due)
    }

    /// Tells whether the timer was pending.
    pub fn cancel(&mut self, handle: &Value) -> bool {
        self.timers.extract_if(.., |timer| timer.has_handle(handle)).count() > 0
    }
}

pub struct Later<'a, F>(Call<'a>, PhantomData<F>);

impl<'a, F> Param<'a> for Later<'a, F> {
    fn bind(call: Call<'a>) -> Option<Self> {
        Some(Self(call, PhantomData))
    }
}

impl<F: Datum> Later<'_, F> {
    /// Only the engine can make a handle. There is none if the rule does not publish its handles, or if a try that
    /// fails sets more timers than the one that committed.
    pub fn after(&self, ticks: u32, entity: Entity, fact: F) -> Option<cascade::Timer<F>> {
        let Call { attempt, rule, effects, .. } = self.0;
        let (due, handle) = (attempt.world.tick + u64::from(ticks.max(1)), attempt.next_timer(rule));
        effects.borrow_mut().timers.push(Timer::new(due, entity, Value::new(fact), handle.clone()));
        handle.map(|handle| *handle.get())
    }

    pub fn cancel(&self, timer: cascade::Timer<F>) {
        let (world, handle) = (self.0.attempt.world, Value::new(timer));
        let is_new = self.0.attempt.decisions.timers.iter().any(|(_, timer)| timer.has_handle(&handle));
        let mut effects = self.0.effects.borrow_mut();
        effects.reached.push(match world.due(&handle) {
            Some(due) if due == world.tick => "rule cancelled too late",
            Some(_) => "rule cancelled a pending timer",
            None if is_new => "rule cancelled a timer of the same tick",
            None => "rule cancelled an ended timer",
        });
        effects.cancelled.push(handle);
    }
}
