//! Looks things up in the last committed tick.

use std::time::Duration;

use super::{AnyValue, Fate};
use crate::{
    Entity, Site, TickReport,
    base::Stamp,
    engine::{Place, Queue, Trace, TracedCall},
    facts,
    schema::{DESTROY, LinkedRule, Port, RuleKind},
    storage::Borrowed,
    world::{Published, World},
};

/// What one rule cost in a tick, from [`Simulation::rule_costs`](crate::Simulation::rule_costs).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RuleCost {
    /// The rule.
    pub rule: &'static Site,
    /// How often its function was called. It is 0 if the rule was woken and every call was ruled out.
    pub calls: u64,
    /// The time in its function, and in finding the calls and their arguments.
    pub time: Duration,
}

/// A trace, with the state that its tick has left.
#[derive(Clone, Copy)]
pub(crate) struct Explainer<'a> {
    pub(super) trace: &'a Trace,
    /// The tick's counts, without its failures.
    pub report: &'a TickReport,
    pub(super) world: &'a World,
    pub(super) published: &'a Published,
    pub(super) queue: &'a Queue,
}

impl<'a> Explainer<'a> {
    pub fn new(trace: &'a Trace, world: &'a World, published: &'a Published, queue: &'a Queue) -> Option<Self> {
        // The trace may be stale: a rebuild from a recording advances the world without tracing.
        let report = trace.report.as_ref().filter(|report| report.tick + 1 == world.tick)?;
        Some(Self { trace, report, world, published, queue })
    }

    pub fn costs(self) -> impl Iterator<Item = RuleCost> + use<'a> {
        self.trace.costs.iter().map(move |cost| RuleCost {
            rule: self.site(cost.rule),
            calls: cost.calls,
            time: cost.time,
        })
    }

    /// The changes that caused the rule of a derived output to be called, each as an output and an entity.
    pub(super) fn sources_of(self, output: u32, entity: Entity) -> Vec<(u32, Entity)> {
        let mut sources = Vec::new();
        for &(output, entity) in self.trace.sources_of(output, entity) {
            match entity {
                Some(entity) => sources.push((output, entity)),
                None => sources.extend(self.published.changes[output as usize].entities().map(|it| (output, it))),
            }
        }
        sources
    }

    /// The entity's output before and after the tick.
    pub(super) fn values_around(self, output: u32, entity: Entity) -> [Option<AnyValue<'a>>; 2] {
        let changes = &self.published.changes[output as usize];
        let next = self.world.stores[output as usize].table.get(entity.slot());
        let previous = self.position_of(output, entity).map_or(next, |at| changes.get(at).1);
        let info = self.world.schema.outputs()[output as usize].info;
        [previous, next].map(|value| value.map(|value| AnyValue { info, value }))
    }

    /// The facts of one type that rules could read, by step and then oldest root first.
    pub fn accepted(self, fact: u32) -> impl Iterator<Item = (Entity, Borrowed<'a>)> {
        let mut rows = Vec::from_iter(self.trace.facts.rows(fact).iter());
        rows.retain(|&(stamp, _)| self.trace.fate(stamp).is_none());
        rows.sort_unstable_by_key(|&(stamp, _)| (self.trace.step_of_fact(&self.world.schema, stamp), stamp.order()));
        rows.into_iter().map(|(stamp, value)| (stamp.entity, value))
    }

    pub(super) fn rule(self, rule: u32) -> (&'a LinkedRule, &'a [Port]) {
        let rule = &self.world.schema.rules[rule as usize];
        (rule, self.world.schema.ports_of(rule))
    }

    pub(super) fn site(self, rule: u32) -> &'static Site {
        self.world.schema.site(rule)
    }

    pub(super) fn value(self, place: Place) -> AnyValue<'a> {
        AnyValue { info: self.world.schema.facts()[place.0 as usize].info, value: self.trace.value(place) }
    }

    /// Whether the rule `first` comes before `second` among the modifiers, vetoes and other readers of a fact.
    pub(super) fn intercepts_before(self, first: u32, second: u32) -> bool {
        let [first, second] = [first, second].map(|rule| self.rule(rule).0);
        match (first.kind, second.kind) {
            (RuleKind::Modifier, RuleKind::Modifier) => first.place < second.place,
            (first, second) => first == RuleKind::Modifier || (first == RuleKind::Veto && !second.intercepts()),
        }
    }

    /// A rule's trigger, as the modifiers before that rule had left it.
    pub(super) fn value_for(self, rule: u32, place: Place) -> AnyValue<'a> {
        let later = self.trace.modifications_of(place).find(|&(modifier, _)| !self.intercepts_before(modifier, rule));
        later.map_or(self.value(place), |(_, value)| AnyValue { value, ..self.value(place) })
    }

    pub(super) fn fate(self, place: Place) -> Fate {
        match self.trace.fate(self.trace.stamp(place)) {
            None => Fate::Accepted,
            Some(facts::Fate::Duplicate(_)) => Fate::Duplicate,
            Some(facts::Fate::Rejected) => Fate::Rejected,
            Some(facts::Fate::Vetoed(rule)) if self.rule(rule).0.kind == RuleKind::Modifier => {
                Fate::Dropped(self.site(rule))
            }
            Some(facts::Fate::Vetoed(rule)) => Fate::Vetoed(self.site(rule)),
        }
    }

    pub(super) fn find(self, stamp: Stamp) -> Option<Place> {
        self.trace.find(&self.world.schema, stamp)
    }

    /// The position of the call that made `stamp`, which must not be a root.
    pub(super) fn maker(self, stamp: Stamp) -> usize {
        self.trace.call_of(&self.world.schema, stamp).expect("a call makes all but the roots")
    }

    /// The step in which rules could read the fact.
    pub(super) fn step_of(self, place: Place) -> usize {
        self.trace.step_of_fact(&self.world.schema, self.trace.stamp(place))
    }

    pub(super) fn is_accepted(self, place: Place) -> bool {
        self.trace.fate(self.trace.stamp(place)).is_none()
    }

    /// The `Destroy` that the tick carried out on the entity.
    pub(super) fn destruction(self, entity: Entity) -> Option<Place> {
        self.trace.facts_of(DESTROY, entity).find(|&place| self.is_accepted(place))
    }

    /// `None` unless the tick changed the output. Otherwise, whether the output had a published value before.
    pub(super) fn change(self, output: u32, entity: Entity) -> Option<bool> {
        let changes = &self.published.changes[output as usize];
        self.position_of(output, entity).map(|position| changes.get(position).1.is_some())
    }

    /// The position of the entity's mutation among the output's mutations.
    fn position_of(self, output: u32, entity: Entity) -> Option<usize> {
        let of_output = |output: u32| {
            let entities = self.published.changes[output as usize].entities().enumerate();
            entities.map(move |(position, entity)| ((output, entity), position))
        };
        let positions =
            self.trace.mutations.get_or_init(|| self.published.changed.iter().flat_map(of_output).collect());
        positions.get(&(output, entity)).copied()
    }

    /// If `call` is a batch call with the entity as a member, the position of that member's call. Otherwise `call`.
    pub(super) fn member(self, call: usize, entity: Entity) -> usize {
        let (trace, TracedCall { rule, first_serial, .. }) = (self.trace, self.trace.calls[call]);
        if !matches!(self.rule(rule).0.kind, RuleKind::Batch { .. }) {
            return call;
        }
        let (own, place) = (trace.calls_for(rule, entity), |it| (trace.step_of_call(it), trace.calls[it].first_serial));
        let first = own.get(own.partition_point(|&other| place(other) < (trace.step_of_call(call), first_serial)));
        first.copied().filter(|&member| place(member) == place(call)).unwrap_or(call)
    }

    /// The position of the call in which a modifier got the fact.
    pub(super) fn modifying_call(self, modifier: u32, place: Place) -> Option<usize> {
        let (trace, stamp) = (self.trace, self.trace.stamp(place));
        let calls = trace.calls_for(modifier, stamp.entity);
        let first = calls.partition_point(|&call| trace.step_of_call(call) < self.step_of(place));
        calls[first..].iter().copied().find(|&call| trace.calls[call].cause.order() == stamp.order())
    }

    /// Whether the tick left the entity alive. The host may have spawned it since.
    pub(super) fn is_alive(self, entity: Entity) -> bool {
        self.world.entities.is_alive(entity) && !self.world.newborn.contains(entity.slot())
    }

    /// Whether the tick left the entity with the output.
    pub(super) fn holds(self, output: u32, entity: Entity) -> bool {
        self.is_alive(entity) && self.world.stores[output as usize].table.contains(entity.slot())
    }

    /// The step in which a rule spawned the entity.
    pub(super) fn birth(self, entity: Entity) -> Option<usize> {
        self.trace.spawn_of(entity).map(|spawn| self.trace.step_of_call(self.maker(spawn)))
    }

    /// Whether the entity had the output when the step began, or was born with it in that step.
    pub(super) fn held(self, step: usize, output: u32, entity: Entity) -> bool {
        if self.birth(entity) == Some(step) {
            return self.trace.was_born_with(step, output, entity);
        }
        self.trace.held_before(step, output, entity).unwrap_or_else(|| {
            self.trace.given.contains(&(output, entity))
                || self.trace.overwrite(output, entity).is_some()
                || self.change(output, entity).unwrap_or_else(|| self.holds(output, entity))
        })
    }
}
