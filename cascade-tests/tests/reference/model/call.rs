//! One call of a rule: what it can see, and what it has done.

use std::{
    cell::RefCell,
    panic::{AssertUnwindSafe, catch_unwind},
};

use cascade::Entity;

use super::{
    Attempt, FaultKind, Outputs, Rule, Type, Value,
    facts::{FactId, Origin},
    outcome::Outcome,
    rule::Role,
    stacks::Item,
    timers::Timer,
};

/// An entity for which a rule is due.
pub struct Subject {
    pub entity: Entity,
    pub origin: Origin,
    /// Under `latest` and `priority`, the only fact that the committer sees.
    pub winner: Option<FactId>,
    /// Under `priority`, whether the facts in first place are unequal.
    pub is_tied: bool,
}

impl Subject {
    pub fn new(entity: Entity, origin: Origin) -> Self {
        Self { entity, origin, winner: None, is_tied: false }
    }
}

#[derive(Clone, Default)]
pub struct Effects {
    pub fault: Option<FaultKind>,
    /// The subjects of a batch that had all their arguments.
    pub members: Vec<(Entity, Origin)>,
    /// The subjects whose facts conflict. The function does not run then.
    pub in_conflict: Vec<Entity>,
    /// Facts and events.
    pub sent: Vec<(Entity, Value)>,
    pub stacked: Vec<(Entity, Item)>,
    pub spawned: Vec<(Entity, Vec<Value>)>,
    pub timers: Vec<Timer>,
    pub cancelled: Vec<Value>,
    pub vetoed: bool,
    /// A modifier's result.
    pub revised: Option<Value>,
    /// `Some(None)` removes the output.
    pub written: Option<Option<Value>>,
    /// How many `Rng` parameters are bound.
    pub streams: u64,
    /// The situations that the call has come across.
    pub reached: Vec<&'static str>,
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub attempt: &'a Attempt<'a>,
    /// The outputs as the last step has left them.
    pub outputs: &'a Outputs,
    pub rule: &'a Rule,
    pub subject: &'a Subject,
    /// All the subjects of a batch.
    pub batch: &'a [Subject],
    pub effects: &'a RefCell<Effects>,
}

impl<'a> Call<'a> {
    /// The subject's. That of a newborn is its bundle's.
    pub fn output(self, ty: Type) -> Option<&'a Value> {
        let entity = &self.subject.entity;
        self.outputs.get(entity).or_else(|| self.attempt.writes.spawned.get(entity))?.get(ty)
    }

    /// The facts of one type that this call finds on an entity, oldest first.
    pub fn facts(self, entity: Entity, ty: Type) -> Vec<FactId> {
        let mut facts = self.attempt.facts.on(entity, &[ty]);
        if let Some(winner) = self.subject.winner.filter(|_| entity == self.subject.entity) {
            facts.retain(|&id| id == winner);
        }
        facts
    }

    pub fn value(self, fact: FactId) -> &'a Value {
        &self.attempt.facts.all[fact].value
    }

    /// The trigger, or else the subject's one fact of this type from the newest pass that has any.
    pub fn the_fact(self, ty: Type) -> Option<&'a Value> {
        if self.rule.trigger() == Some(ty) {
            return self.subject.origin.cause.map(|trigger| self.value(trigger));
        }
        let pass = |id: FactId| self.attempt.facts.all[id].pass;
        let mut facts = self.facts(self.subject.entity, ty);
        let newest_pass = facts.iter().map(|&id| pass(id)).max()?;
        facts.retain(|&id| pass(id) == newest_pass);
        let newest = self.value(*facts.last()?);
        let mut effects = self.effects.borrow_mut();
        if facts.iter().any(|&id| !self.value(id).equals(newest)) {
            effects.fault = Some(FaultKind::Conflict);
            effects.in_conflict.push(self.subject.entity);
        }
        Some(newest)
    }

    pub fn fail(self, fault: FaultKind) {
        self.effects.borrow_mut().fault.get_or_insert(fault);
    }

    pub fn send(self, entity: Entity, value: Value) {
        self.effects.borrow_mut().sent.push((entity, value));
    }

    /// Runs the rule's function, once all its arguments are there.
    pub fn enter<O: Outcome>(self, function: impl FnOnce() -> O) {
        if self.effects.borrow().fault.is_some() {
            return;
        }
        match catch_unwind(AssertUnwindSafe(function)) {
            Ok(outcome) if self.rule.role == Role::Modifier => {
                let emitted = self.effects.borrow().sent.len();
                outcome.land(self);
                let mut effects = self.effects.borrow_mut();
                effects.revised = effects.sent.split_off(emitted).pop().map(|(_, fact)| fact);
                effects.vetoed = effects.revised.is_none();
            }
            Ok(outcome) => outcome.land(self),
            Err(_) => self.fail(FaultKind::Panic),
        }
    }
}
