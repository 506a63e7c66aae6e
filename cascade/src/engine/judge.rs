//! Runs invariants outside a tick, on a state that no tick has judged.

use std::{
    fmt,
    panic::{self, AssertUnwindSafe},
};

use super::{Cause, Guardrails, Schedule, TickState, invariants::named_outputs};
use crate::{
    Entity, Schema, Site,
    base::{Origin, Stamp},
    facts::Calls,
    schema::{Access, RuleKind},
    world::World,
};

/// An entity whose state breaks an [`#[invariant]`](crate::invariant).
#[derive(Debug)]
#[non_exhaustive]
pub struct Violation {
    /// The entity.
    pub entity: Entity,
    /// The invariant.
    pub rule: &'static Site,
    /// [`Cause::Invariant`] with the error that the invariant returned, or [`Cause::Panic`].
    pub cause: Cause,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}: {}", self.rule, self.entity, self.cause)
    }
}

/// An invariant that can judge a state. That excludes those that take `Previous`, which judge only changes.
pub(crate) struct Invariant {
    number: u32,
    /// The outputs that it names.
    pub outputs: Vec<u32>,
    /// Whether it reads only its subject's outputs. Any other invariant can stop holding without being run.
    pub is_local: bool,
}

impl Invariant {
    /// The schema's invariants that can judge a state, in the order of their paths.
    pub fn all(schema: &Schema) -> Vec<Self> {
        let rules = (0..).zip(schema.rules.iter()).filter(|(_, rule)| rule.kind == RuleKind::Invariant);
        let mut all = Vec::from_iter(rules.filter_map(|(number, rule)| {
            let (mut is_local, mut judges_changes) = (true, false);
            Access::Many(rule.rule.signature).for_each(&mut |access| {
                is_local &= matches!(access, Access::Type(..));
                judges_changes |= matches!(access, Access::Past);
            });
            (!judges_changes).then(|| Self { number, outputs: named_outputs(schema, rule).collect(), is_local })
        }));
        all.sort_by_key(|invariant| schema.site(invariant.number).path());
        all
    }

    /// The entities that have any of the invariant's outputs, in slot order.
    pub fn subjects(&self, world: &World) -> Vec<Entity> {
        let holders = self.outputs.iter().flat_map(|&output| world.stores[output as usize].iter(&world.entities));
        let mut subjects = Vec::from_iter(holders.map(|(entity, _)| entity));
        subjects.sort_by_key(|entity| entity.slot());
        subjects.dedup();
        subjects
    }
}

pub(crate) struct Judge<'a> {
    schedule: &'a Schedule,
    state: TickState,
    calls: Calls,
}

impl<'a> Judge<'a> {
    pub(super) fn new(schema: &Schema, schedule: &'a Schedule, guardrails: &Guardrails) -> Self {
        Self { schedule, state: TickState::new(schema, schedule, guardrails), calls: Calls::default() }
    }

    pub fn violation(&mut self, world: &World, invariant: &Invariant, entity: Entity) -> Option<Violation> {
        let Self { schedule, state, calls } = self;
        state.begin(Guardrails::MAX);
        calls.start_list(0);
        calls.causes.push(Stamp::root(entity, Origin::Call, 0));
        calls.len = 1;
        let call = || state.call(world, schedule.rule(invariant.number), calls, 0..1);
        let cause = match panic::catch_unwind(AssertUnwindSafe(call)) {
            Ok(_) => Cause::Invariant(state.outbox.take_error()?),
            Err(payload) => Cause::of_panic(payload),
        };
        Some(Violation { entity, rule: world.schema.site(invariant.number), cause })
    }

    pub fn violations(&mut self, world: &World, invariant: &Invariant) -> impl Iterator<Item = Violation> {
        invariant.subjects(world).into_iter().filter_map(move |entity| self.violation(world, invariant, entity))
    }
}
