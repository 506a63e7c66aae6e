//! Grows a causal tree of bounded size.

use hashbrown::HashSet;

use super::{AnyEvent, AnyMutation, Explainer, Fate, Source, What, Why};
use crate::{
    Entity,
    base::{Origin, Stamp},
    engine::{Place, TracedCall},
    facts,
    schema::{Kind, Policy, RuleKind},
};

/// The most causes of one node.
const WIDTH: usize = 12;
/// From this depth on, a chain jumps to its last [`TAIL`] facts.
const DEPTH: usize = 24;
const TAIL: usize = 3;
/// After this many facts, no node gets more causes. It also bounds the recursion.
const FACTS: usize = 256;

struct Tree<'a> {
    explainer: Explainer<'a>,
    shown: HashSet<Place>,
    facts: usize,
}

/// The facts of some calls, and among them those that a policy did not choose.
#[derive(Default)]
struct Seen {
    facts: Vec<Place>,
    outranked: HashSet<Place>,
}

impl Seen {
    fn add(&mut self, other: Self) {
        self.facts.extend(other.facts);
        self.outranked.extend(other.outranked);
    }
}

impl<'a> Explainer<'a> {
    fn tree(self) -> Tree<'a> {
        Tree { explainer: self, shown: HashSet::new(), facts: 0 }
    }

    pub fn why_mutation(self, AnyMutation { output, entity, previous, next, .. }: AnyMutation<'a>) -> Why<'a> {
        let (mut tree, mut why) = (self.tree(), leaf(What::Mutation { previous, next }, entity, Source::Engine));
        if let Some(destroy) = self.destruction(entity) {
            tree.add_facts(&mut why, Seen { facts: self.with_duplicates(destroy), outranked: HashSet::new() }, 0);
            return why;
        }
        let committers = self.world.schema.committers_of(output);
        let mut calls = Vec::from_iter(committers.flat_map(|(rule, _)| self.trace.calls_for(rule, entity)).copied());
        calls.sort_unstable();
        let mut all = Seen::default();
        for call in calls {
            let TracedCall { rule, cause, .. } = self.trace.calls[call];
            why.source = Source::Rule(self.site(rule));
            why.causes.extend(cause.is_root_call().then(|| leaf(What::Call, entity, why.source)));
            all.add(self.seen_by(call, cause));
        }
        tree.add_facts(&mut why, all, 0);
        if self.trace.given.contains(&(output, entity)) {
            why.causes.push(leaf(What::Spawn, entity, Source::Host));
        } else if let Some(spawn) = self.trace.spawn_of(entity) {
            why.causes.push(tree.made(What::Spawn, spawn, 1));
        }
        why
    }

    pub fn why_event(self, event: AnyEvent<'a>) -> Why<'a> {
        self.tree().made(What::Event(event.value), event.stamp, 0)
    }

    pub(super) fn why_fact(self, place: Place) -> Why<'a> {
        self.tree().fact(place, self.fate(place), 0)
    }

    fn fate(self, place: Place) -> Fate {
        match self.trace.fate(self.trace.stamp(place)) {
            None => Fate::Accepted,
            Some(facts::Fate::Duplicate(_)) => Fate::Duplicate,
            Some(facts::Fate::Rejected) => Fate::Rejected,
            Some(facts::Fate::Vetoed(rule)) => Fate::Vetoed(self.site(rule)),
        }
    }

    fn find(self, stamp: Stamp) -> Option<Place> {
        self.trace.find(&self.world.schema, stamp)
    }

    /// The position of the call that made `stamp`, which is no root.
    fn maker(self, stamp: Stamp) -> usize {
        self.trace.call_of(&self.world.schema, stamp).expect("a call makes all but the roots")
    }

    fn with_duplicates(self, place: Place) -> Vec<Place> {
        let duplicates = self.trace.duplicates_of(self.trace.stamp(place), usize::MAX);
        std::iter::once(place).chain(duplicates.filter_map(|stamp| self.find(stamp))).collect()
    }

    /// What a call saw of the subject of `cause`: its trigger, then the facts that it joins or takes, oldest
    /// first, and those that counted before those that did not.
    fn seen_by(self, call: usize, cause: Stamp) -> Seen {
        let (rule, ports) = self.rule(self.trace.calls[call].rule);
        let reads = || ports.iter().filter(|port| port.usage.is_joined() || port.usage.is_fact_param());
        let facts = reads().flat_map(|port| self.trace.facts_of(port.index, cause.entity));
        let mut facts = Vec::from_iter(facts.filter(|&place| self.trace.was_visible(place, call)));
        let order = |place: Place| self.trace.stamp(place).order();
        let accepted = facts.iter().copied().filter(|&place| self.is_accepted(place));
        let rank = |(fact, _): Place| reads().find(|port| port.index == fact).map(|port| port.rank);
        let winner = match rule.policy {
            Policy::Latest => accepted.clone().max_by_key(|&place| order(place)),
            Policy::Priority => {
                accepted.clone().max_by_key(|&place| (rank(place), self.value(place).value.priority(), order(place)))
            }
            Policy::Fold | Policy::Marker => None,
        };
        let outranked = accepted.filter(|&place| winner.is_some_and(|winner| winner != place)).collect();
        facts.sort_by_cached_key(|&place| (Some(place) != winner, !self.is_accepted(place), order(place)));
        facts.dedup();
        if let Some(trigger) = self.find(cause).filter(|_| rule.kind.has_trigger()) {
            facts.splice(..0, self.with_duplicates(trigger));
        }
        Seen { facts, outranked }
    }

    /// The facts of all the members of the batch whose call is at this position.
    fn seen_by_batch(self, call: usize) -> Seen {
        let TracedCall { rule, first_serial, .. } = self.trace.calls[call];
        let members = self.trace.calls[..call]
            .iter()
            .rev()
            .take_while(|member| (member.rule, member.first_serial) == (rule, first_serial));
        let mut causes = Vec::from_iter(members.map(|member| member.cause));
        causes.sort_unstable_by_key(|cause| cause.entity);
        let mut all = Seen::default();
        causes.into_iter().for_each(|cause| all.add(self.seen_by(call, cause)));
        all
    }
}

impl<'a> Tree<'a> {
    /// The node of a fact, event or spawn that a rule made.
    fn made(&mut self, what: What<'a>, stamp: Stamp, depth: usize) -> Why<'a> {
        let explainer = self.explainer;
        let (call, cause) = (explainer.maker(stamp), explainer.trace.parent(stamp).expect("a rule makes no root"));
        let rule = explainer.trace.calls[call].rule;
        let mut why = leaf(what, stamp.entity, Source::Rule(explainer.site(rule)));
        why.causes.extend(cause.is_root_call().then(|| leaf(What::Call, cause.entity, why.source)));
        let seen = match explainer.rule(rule).0.kind {
            RuleKind::Batch { .. } if cause.entity != stamp.entity => explainer.seen_by_batch(call),
            _ => explainer.seen_by(call, cause),
        };
        self.add_facts(&mut why, seen, depth);
        why
    }

    fn add_facts(&mut self, why: &mut Why<'a>, Seen { facts, outranked }: Seen, depth: usize) {
        why.omitted = facts.len();
        for place in facts.into_iter().take(WIDTH) {
            if self.facts >= FACTS {
                break;
            }
            let fate = if outranked.contains(&place) { Fate::Outranked } else { self.explainer.fate(place) };
            why.causes.push(self.fact(place, fate, depth + 1));
            why.omitted -= 1;
        }
    }

    fn fact(&mut self, place: Place, fate: Fate, depth: usize) -> Why<'a> {
        let explainer = self.explainer;
        let (stamp, value) = (explainer.trace.stamp(place), explainer.value(place));
        self.facts += 1;
        if stamp.is_root() {
            let source = match (stamp.origin(), value.info.kind) {
                (Origin::Input, _) => Source::Host,
                (_, Kind::Reaction(..)) => Source::Reaction,
                _ => Source::Timer,
            };
            return leaf(What::Fact(value, fate), stamp.entity, source);
        }
        if depth >= DEPTH
            && let Some(gap) = self.gap(place, depth)
        {
            return gap;
        }
        if !self.shown.insert(place) {
            let maker = explainer.trace.calls[explainer.maker(stamp)].rule;
            return leaf(What::Repeated(value, fate), stamp.entity, Source::Rule(explainer.site(maker)));
        }
        self.made(What::Fact(value, fate), stamp, depth)
    }

    /// A node in place of the chain from `place` on, unless that is short.
    fn gap(&mut self, place: Place, depth: usize) -> Option<Why<'a>> {
        let explainer = self.explainer;
        let chain = Vec::from_iter(
            explainer.trace.chain(explainer.trace.stamp(place)).filter_map(|stamp| explainer.find(stamp)),
        );
        let skipped = chain.len().checked_sub(TAIL).filter(|&skipped| skipped > 1)?;
        let mut gap = leaf(What::Gap(skipped), explainer.trace.stamp(place).entity, Source::Engine);
        gap.causes.push(self.fact(chain[skipped], explainer.fate(chain[skipped]), depth + 1));
        Some(gap)
    }
}

fn leaf(what: What<'_>, entity: Entity, source: Source) -> Why<'_> {
    Why { what, entity, source, causes: Vec::new(), omitted: 0 }
}
