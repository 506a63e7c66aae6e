//! Works out which of its conditions kept a rule from running for an entity.
//!
//! A rule sees only the facts of one step, so each step is judged by itself.

use super::Explainer;
use crate::{
    Entity,
    engine::Place,
    facts::Fate,
    schema::{Port, RuleKind, Usage},
};

/// What kept a rule from running for an entity in one step.
#[derive(PartialEq, Eq)]
pub(super) enum Obstacle {
    /// The entity had none of these facts in any step.
    NoFact(Vec<u32>),
    /// The entity had facts of these types, but none that the rule could see in the step. The place is that of one
    /// which counted in another step, if any.
    MissedFact(Vec<u32>, Option<Place>),
    Unless(Place),
    NoOutput(u32),
    Destroyed(Place),
    /// An earlier step destroyed the entity.
    Dead,
    /// The entity met every condition.
    PassedOver,
}

/// The conditions of one rule, for one entity.
pub(super) struct Conditions<'a> {
    explainer: Explainer<'a>,
    rule: u32,
    kind: RuleKind,
    ports: &'a [Port],
    entity: Entity,
}

impl<'a> Conditions<'a> {
    pub fn new(explainer: Explainer<'a>, rule: u32, entity: Entity) -> Self {
        let (linked, ports) = explainer.rule(rule);
        Self { explainer, rule, kind: linked.kind, ports, entity }
    }

    /// The obstacles of each step in which the rule had cause to run and did not, without repeats.
    pub fn obstacles(&self) -> Vec<Obstacle> {
        let trace = self.explainer.trace;
        let (calls, mut steps) = (trace.calls_for(self.rule, self.entity), self.steps_with_cause());
        steps.retain(|&step| calls.iter().all(|&call| trace.step_of_call(call) != step));
        if steps.is_empty() && calls.is_empty() {
            let is_each_tick = matches!(self.kind, RuleKind::EachTick { .. });
            steps.push(self.explainer.birth(self.entity).filter(|_| !is_each_tick).unwrap_or(0));
        }
        let mut obstacles = Vec::new();
        for obstacle in steps.into_iter().flat_map(|step| self.obstacles_in(step)) {
            if !obstacles.contains(&obstacle) {
                obstacles.push(obstacle);
            }
        }
        obstacles
    }

    /// Whether the rule could see the fact. A modifier or a veto sees its trigger unless an earlier modifier drops it.
    pub fn counts(&self, place @ (fact, _): Place) -> bool {
        let trace = self.explainer.trace;
        match trace.fate(trace.stamp(place)) {
            Some(Fate::Vetoed(by)) => self.is_trigger(fact) && !self.explainer.intercepts_before(by, self.rule),
            fate => fate.is_none(),
        }
    }

    /// Whether the fact is of the trigger's type, and has a value that the rule's pattern does not match.
    pub fn is_unmatched(&self, place @ (fact, _): Place) -> bool {
        let pattern = self.explainer.rule(self.rule).0.rule.pattern.filter(|_| self.is_trigger(fact));
        pattern.is_some_and(|pattern| !pattern.matches(self.explainer.value_for(self.rule, place).value))
    }

    /// Whether the fact was emitted by this modifier or a later modifier of its type, so that this one never sees it.
    pub fn has_entered_below(&self, place @ (fact, _): Place) -> bool {
        let Explainer { trace, world, .. } = self.explainer;
        let maker = trace.call_of(&world.schema, trace.stamp(place)).map(|call| trace.calls[call]);
        maker.is_some_and(|maker| {
            let (linked, ports) = self.explainer.rule(maker.rule);
            let is_own = linked.kind == RuleKind::Modifier && ports[0].index == fact && self.is_trigger(fact);
            let step = self.explainer.find(maker.cause).map(|trigger| self.explainer.step_of(trigger));
            is_own
                && step == Some(self.explainer.step_of(place))
                && !self.explainer.intercepts_before(maker.rule, self.rule)
        })
    }

    fn is_trigger(&self, fact: u32) -> bool {
        self.kind.has_trigger() && self.ports[0].index == fact
    }

    /// The steps in which the rule had cause to run. It needs every term, so the steps of any one term will do. The
    /// first term is its trigger, if it has one.
    fn steps_with_cause(&self) -> Vec<usize> {
        if matches!(self.kind, RuleKind::EachTick { .. }) {
            return vec![0];
        }
        let steps_of = |term: &Vec<u32>| Vec::from_iter(self.facts(term).map(|place| self.explainer.step_of(place)));
        let mut steps =
            terms(self.kind, self.ports).iter().map(steps_of).find(|steps| !steps.is_empty()).unwrap_or_default();
        steps.extend(self.runs_without_facts(0).then_some(0));
        steps.sort_unstable();
        steps.dedup();
        steps
    }

    fn obstacles_in(&self, step: usize) -> Vec<Obstacle> {
        let mut obstacles = Vec::new();
        match self.explainer.destruction(self.entity).map(|destroy| (destroy, self.explainer.step_of(destroy))) {
            Some((_, death)) if death < step => return vec![Obstacle::Dead],
            Some((destroy, death)) if death == step && self.kind.is_committer() => {
                obstacles.push(Obstacle::Destroyed(destroy));
            }
            _ => {}
        }
        if !self.runs_without_facts(step) {
            let unmet = terms(self.kind, self.ports).into_iter().filter(|term| self.find(term, step).is_none());
            obstacles.extend(unmet.map(|term| self.lack_of(term, step)));
        }
        obstacles.extend(self.ports.iter().filter_map(|port| match port.usage {
            Usage::Unless => self.find(&[port.index], step).map(Obstacle::Unless),
            Usage::Holds if !self.has_output(port.index, step) => Some(Obstacle::NoOutput(port.index)),
            _ => None,
        }));
        if obstacles.is_empty() {
            obstacles.push(match self.kind {
                // The only cause left is that an earlier call of the step removed the output through `&mut Option<S>`.
                RuleKind::CommitterOn => Obstacle::NoOutput(self.explainer.rule(self.rule).0.output),
                _ => Obstacle::PassedOver,
            });
        }
        obstacles
    }

    /// Whether `also_when_missing` applies, which it does only in the first step.
    fn runs_without_facts(&self, step: usize) -> bool {
        let is_missing = |port: &Port| port.usage == Usage::Missing && self.find(&[port.index], step).is_none();
        step == 0
            && self.ports.iter().any(is_missing)
            && self.ports.last().is_some_and(|output| self.has_output(output.index, step))
    }

    fn lack_of(&self, term: Vec<u32>, step: usize) -> Obstacle {
        if term.iter().all(|&fact| self.explainer.trace.facts_of(fact, self.entity).next().is_none()) {
            return Obstacle::NoFact(term);
        }
        let was_dropped = self.facts(&term).any(|place| self.explainer.step_of(place) == step);
        let elsewhere = self.facts(&term).find(|&place| !was_dropped && self.counts(place));
        Obstacle::MissedFact(term, elsewhere)
    }

    /// The entity's facts of these types, of any step and fate, except triggers that are unmatched or entered below.
    fn facts(&self, types: &[u32]) -> impl Iterator<Item = Place> {
        let facts = types.iter().flat_map(|&fact| self.explainer.trace.facts_of(fact, self.entity));
        facts.filter(|&place| !self.is_unmatched(place) && !self.has_entered_below(place))
    }

    /// A fact of one of these types that the rule could see in the step.
    fn find(&self, types: &[u32], step: usize) -> Option<Place> {
        self.facts(types).find(|&place| self.explainer.step_of(place) == step && self.counts(place))
    }

    fn has_output(&self, output: u32, step: usize) -> bool {
        match self.kind {
            RuleKind::Invariant => self.explainer.holds(output, self.entity),
            _ => self.explainer.held(step, output, self.entity),
        }
    }
}

/// What a rule needs of its subject. Each term is a list of facts, of which the entity needs one.
pub(crate) fn terms(kind: RuleKind, ports: &[Port]) -> Vec<Vec<u32>> {
    let terms = ports.chunk_by(|_, next| next.usage == Usage::OrJoined);
    let terms = terms.filter(|term| matches!(term[0].usage, Usage::Trigger | Usage::Joined | Usage::One));
    let mut terms = Vec::from_iter(terms.map(|term| term.iter().map(|port| port.index).collect()));
    if kind == RuleKind::Committer {
        terms.push(ports.iter().filter(|port| port.usage.is_fact_param()).map(|port| port.index).collect());
    }
    terms
}

/// Whether the port gives the rule facts, as opposed to holding it back.
pub(super) fn wants(port: &Port) -> bool {
    port.usage == Usage::Trigger || port.usage.is_joined() || port.usage.is_fact_param()
}
