//! Grows a causal tree of bounded size.

use hashbrown::{HashMap, HashSet};

use super::{AnyEvent, AnyMutation, Explainer, Fate, Source, What, Why, explainer::Parent, trace::Place};
use crate::{
    Entity,
    base::{NONE, Origin, Stamp},
    facts::{self},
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

/// The facts of a call, and among them the one that a policy chose.
#[derive(Default)]
struct Seen {
    facts: Vec<Place>,
    winner: Option<Place>,
}

impl<'a> Explainer<'a> {
    fn tree(self) -> Tree<'a> {
        Tree { explainer: self, shown: HashSet::new(), facts: 0 }
    }

    pub fn why_mutation(self, AnyMutation { output, entity, previous, next, .. }: AnyMutation<'a>) -> Why<'a> {
        let (mut tree, mut why) = (self.tree(), leaf(What::Mutation { previous, next }, entity, Source::Engine));
        if let Some(destroy) = self.destruction(entity) {
            tree.add_facts(&mut why, Seen { facts: self.with_duplicates(destroy), winner: None }, 0);
            return why;
        }
        let committer = self.world.schema.outputs()[output as usize].committer;
        if let Some(run) = (committer != NONE).then(|| self.run_for(committer, entity)).flatten() {
            why.source = Source::Rule(self.site(committer));
            let seen = self.seen_by(run, entity);
            if !seen.facts.iter().any(|&place| self.is_accepted(place)) {
                why.causes.push(leaf(What::Call, entity, why.source));
            }
            tree.add_facts(&mut why, seen, 0);
        }
        if self.index().given.contains(&(output, entity)) {
            why.causes.push(leaf(What::Spawn, entity, Source::Host));
        } else if let Some(&spawn) = self.index().spawns.get(&entity) {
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
        match self.trace.fate(place) {
            facts::Fate::Accepted => Fate::Accepted,
            facts::Fate::Duplicate => Fate::Duplicate,
            facts::Fate::Rejected => Fate::Rejected,
            facts::Fate::Vetoed => Fate::Vetoed(self.site(self.index().vetoes[&place])),
        }
    }

    fn with_duplicates(self, place: Place) -> Vec<Place> {
        std::iter::once(place).chain(self.index().duplicates.get(&place).into_iter().flatten().copied()).collect()
    }

    /// The subject's facts that a run joins or takes, other than a trigger: oldest first, and those
    /// that counted before those that did not.
    fn seen_by(self, run: usize, subject: Entity) -> Seen {
        let (rule, ports) = self.rule(self.trace.log[run].rule);
        let reads = || ports.iter().filter(|port| port.usage.is_joined() || port.usage.is_fact_param());
        let facts = reads().flat_map(|port| self.facts(port.index, subject, 0..self.trace.horizon(run, port.index)));
        let (mut facts, order) = (Vec::from_iter(facts), |place| self.trace.stamp(place).order());
        let accepted = facts.iter().copied().filter(|&place| self.is_accepted(place));
        let rank = |(fact, _): Place| reads().find(|port| port.index == fact).map(|port| port.rank);
        let winner = match rule.policy {
            Policy::Latest => accepted.max_by_key(|&place| order(place)),
            Policy::Priority => {
                accepted.max_by_key(|&place| (rank(place), self.value(place).value.priority(), order(place)))
            }
            Policy::Fold | Policy::Marker => None,
        };
        facts.sort_by_cached_key(|&place| (Some(place) != winner, !self.is_accepted(place), order(place)));
        facts.dedup();
        Seen { facts, winner }
    }

    /// The facts of all the entities of a batch.
    fn seen_by_batch(self, rule: u32) -> Vec<Place> {
        let batches = self.trace.batches.get_or_init(|| {
            let mut batches = HashMap::<u32, Vec<Place>>::new();
            let mut subjects = Vec::from_iter(self.index().rows.keys().map(|&(_, entity)| entity));
            subjects.sort_unstable();
            subjects.dedup();
            let rules = self.trace.notes.tallies.iter().map(|tally| tally.rule);
            for rule in rules.filter(|&rule| matches!(self.rule(rule).0.kind, RuleKind::Batch { .. })) {
                let members = subjects.iter().filter_map(|&entity| Some((self.run_for(rule, entity)?, entity)));
                batches.insert(rule, members.flat_map(|(run, entity)| self.seen_by(run, entity).facts).collect());
            }
            batches
        });
        batches[&rule].clone()
    }
}

impl<'a> Tree<'a> {
    /// The node of a fact, event or spawn that a rule made.
    fn made(&mut self, what: What<'a>, stamp: Stamp, depth: usize) -> Why<'a> {
        let explainer = self.explainer;
        let run = explainer.run_of(stamp);
        let rule = explainer.trace.log[run].rule;
        let (mut why, kind) =
            (leaf(what, stamp.entity, Source::Rule(explainer.site(rule))), explainer.rule(rule).0.kind);
        let seen = match explainer.parent(stamp).expect("a rule makes no root") {
            Parent::Subject(subject) => {
                why.causes.push(leaf(What::Call, subject, why.source));
                explainer.seen_by(run, subject)
            }
            Parent::Fact(parent) => {
                let subject = explainer.trace.stamp(parent).entity;
                let mut seen = explainer.seen_by(run, subject);
                if kind.has_trigger() {
                    seen.facts.retain(|&place| place != parent);
                    seen.facts.splice(..0, explainer.with_duplicates(parent));
                } else if matches!(kind, RuleKind::Batch { .. }) && subject != stamp.entity {
                    seen.facts = explainer.seen_by_batch(rule);
                }
                seen
            }
        };
        self.add_facts(&mut why, seen, depth);
        why
    }

    fn add_facts(&mut self, why: &mut Why<'a>, Seen { facts, winner }: Seen, depth: usize) {
        why.omitted = facts.len();
        for place in facts.into_iter().take(WIDTH) {
            if self.facts >= FACTS {
                break;
            }
            let fate = match self.explainer.fate(place) {
                Fate::Accepted if winner.is_some_and(|winner| winner != place) => Fate::Outranked,
                fate => fate,
            };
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
            let maker = explainer.trace.log[explainer.run_of(stamp)].rule;
            return leaf(What::Repeated(value, fate), stamp.entity, Source::Rule(explainer.site(maker)));
        }
        self.made(What::Fact(value, fate), stamp, depth)
    }

    /// A node in place of the chain from `place` on, unless that is short.
    fn gap(&mut self, place: Place, depth: usize) -> Option<Why<'a>> {
        let explainer = self.explainer;
        let parent = |&place: &Place| match explainer.parent(explainer.trace.stamp(place))? {
            Parent::Fact(parent) => Some(parent),
            Parent::Subject(_) => None,
        };
        let chain = Vec::from_iter(std::iter::successors(Some(place), parent));
        let skipped = chain.len().checked_sub(TAIL).filter(|&skipped| skipped > 1)?;
        let mut gap = leaf(What::Gap(skipped), explainer.trace.stamp(place).entity, Source::Engine);
        gap.causes.push(self.fact(chain[skipped], explainer.fate(chain[skipped]), depth + 1));
        Some(gap)
    }
}

fn leaf(what: What<'_>, entity: Entity, source: Source) -> Why<'_> {
    Why { what, entity, source, causes: Vec::new(), omitted: 0 }
}
