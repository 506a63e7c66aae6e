//! Finds the facts that a call saw.

use hashbrown::HashSet;

use super::Explainer;
use crate::{
    base::Stamp,
    engine::{Place, TracedCall},
    schema::{Policy, RuleKind},
};

/// The facts that some calls saw, and which of them were outranked under an output's policy.
#[derive(Default)]
pub(super) struct Seen {
    pub facts: Vec<Place>,
    pub outranked: HashSet<Place>,
    /// If the call was a modifier's, the modifier and its trigger.
    pub modifier: Option<(u32, Place)>,
}

impl Seen {
    pub fn add(&mut self, other: Self) {
        self.facts.extend(other.facts);
        self.outranked.extend(other.outranked);
    }

    /// A fact, and the duplicates that gave way to it.
    pub fn fact(explainer: Explainer<'_>, place: Place) -> Self {
        let duplicates = explainer.trace.duplicates_of(explainer.trace.stamp(place), usize::MAX);
        let facts = std::iter::once(place).chain(duplicates.filter_map(|stamp| explainer.find(stamp))).collect();
        Self { facts, ..Self::default() }
    }

    /// The facts that a call saw on the subject of `cause`: its trigger, then the facts that it joins or takes. Among
    /// those, accepted facts come before dropped ones, and then the oldest come first.
    pub fn by_call(explainer: Explainer<'_>, call: usize, cause: Stamp) -> Self {
        let (rule, ports) = explainer.rule(explainer.trace.calls[call].rule);
        let reads = || ports.iter().filter(|port| port.usage.is_joined() || port.usage.is_fact_param());
        let facts = reads().flat_map(|port| explainer.trace.facts_of(port.index, cause.entity));
        let mut facts =
            Vec::from_iter(facts.filter(|&place| explainer.trace.was_visible(&explainer.world.schema, place, call)));
        let order = |place: Place| explainer.trace.stamp(place).order();
        let accepted = facts.iter().copied().filter(|&place| explainer.is_accepted(place));
        let rank = |(fact, _): Place| reads().find(|port| port.index == fact).map(|port| port.rank);
        let winner = match rule.policy {
            Policy::Latest => accepted.clone().max_by_key(|&place| order(place)),
            Policy::Priority => accepted
                .clone()
                .max_by_key(|&place| (rank(place), explainer.value(place).value.priority(), order(place))),
            Policy::Fold | Policy::Marker => None,
        };
        let outranked = accepted.filter(|&place| winner.is_some_and(|winner| winner != place)).collect();
        facts.sort_by_cached_key(|&place| (Some(place) != winner, !explainer.is_accepted(place), order(place)));
        facts.dedup();
        if let Some(trigger) = explainer.find(cause).filter(|_| rule.kind.has_trigger()) {
            facts.splice(..0, Self::fact(explainer, trigger).facts);
        }
        let modified = explainer.find(cause).filter(|_| rule.kind == RuleKind::Modifier);
        Self { facts, outranked, modifier: modified.map(|trigger| (explainer.trace.calls[call].rule, trigger)) }
    }

    /// The facts of all the members of the batch whose call is at this position.
    pub fn by_batch(explainer: Explainer<'_>, call: usize) -> Self {
        let TracedCall { rule, first_serial, .. } = explainer.trace.calls[call];
        let members = explainer.trace.calls[..call]
            .iter()
            .rev()
            .take_while(|member| (member.rule, member.first_serial) == (rule, first_serial));
        let mut causes = Vec::from_iter(members.map(|member| member.cause));
        causes.sort_unstable_by_key(|cause| cause.entity);
        let mut all = Self::default();
        causes.into_iter().for_each(|cause| all.add(Self::by_call(explainer, call, cause)));
        all
    }
}
