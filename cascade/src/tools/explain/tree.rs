//! Grows a causal tree of bounded size.

use hashbrown::HashSet;

use super::{AnyEvent, AnyMutation, AnyValue, Explainer, Fate, Source, What, Why, seen::Seen};
use crate::{
    Entity,
    base::{Origin, Stamp},
    engine::{Place, TracedCall},
    schema::{Kind, RuleKind, TypeInfo},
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
    /// The changes behind derived values that the tree already shows, each as an output and an entity.
    shown_values: HashSet<(u32, Entity)>,
    facts: usize,
}

pub(crate) fn why_mutation<'a>(
    explainer: Explainer<'a>,
    AnyMutation { output, entity, previous, next, .. }: AnyMutation<'a>,
) -> Why<'a> {
    let (mut tree, mut why) = (Tree::new(explainer), leaf(What::Mutation { previous, next }, entity, Source::Engine));
    tree.add_writes(&mut why, output, 0);
    why
}

pub(super) fn why_event<'a>(explainer: Explainer<'a>, event: AnyEvent<'a>) -> Why<'a> {
    Tree::new(explainer).made(What::Event(event.value), event.stamp, 0)
}

pub(super) fn why_fact(explainer: Explainer<'_>, place: Place) -> Why<'_> {
    Tree::new(explainer).fact(place, explainer.fate(place), None, 0)
}

/// The tree of the fact at `place`, as `rule` would have got that fact.
pub(super) fn why_trigger(explainer: Explainer<'_>, place: Place, rule: u32) -> Why<'_> {
    let (linked, ports) = explainer.rule(rule);
    let modifier = (linked.kind == RuleKind::Modifier && ports[0].index == place.0).then_some(rule);
    Tree::new(explainer).fact(place, explainer.fate(place), modifier, 0)
}

impl<'a> Tree<'a> {
    fn new(explainer: Explainer<'a>) -> Self {
        Self { explainer, shown: HashSet::new(), shown_values: HashSet::new(), facts: 0 }
    }

    /// The node of a fact, event or spawn that a rule made.
    fn made(&mut self, what: What<'a>, stamp: Stamp, depth: usize) -> Why<'a> {
        let explainer = self.explainer;
        let (call, cause) = (explainer.maker(stamp), explainer.trace.parent(stamp).expect("a rule makes no root"));
        let rule = explainer.trace.calls[call].rule;
        let mut why = leaf(what, stamp.entity, Source::Rule(explainer.site(rule)));
        why.calls.push(explainer.member(call, stamp.entity));
        why.causes.extend(cause.is_root_call().then(|| leaf(What::Call, cause.entity, why.source)));
        let seen = match explainer.rule(rule).0.kind {
            RuleKind::Batch { .. } if cause.entity != stamp.entity => Seen::by_batch(explainer, call),
            _ => Seen::by_call(explainer, call, cause),
        };
        self.add_facts(&mut why, seen, depth);
        why
    }

    /// Adds all that has written the entity's output in the tick.
    fn add_writes(&mut self, why: &mut Why<'a>, output: u32, depth: usize) {
        let (explainer, entity) = (self.explainer, why.entity);
        if let Some(destroy) = explainer.destruction(entity) {
            return self.add_facts(why, Seen::fact(explainer, destroy), depth);
        } else if explainer.world.schema.is_derived(output) {
            return self.add_sources(why, output, depth);
        }
        self.add_commits(why, output, |_| true, depth);
        why.causes.extend(overwrite(explainer, explainer.world.schema.outputs()[output as usize].info, entity));
        self.add_birth(why, explainer.trace.given.contains(&(output, entity)), depth);
    }

    fn add_birth(&mut self, why: &mut Why<'a>, is_hosts: bool, depth: usize) {
        if is_hosts {
            why.causes.push(leaf(What::Spawn, why.entity, Source::Host));
        } else if let Some(spawn) = self.explainer.trace.spawn_of(why.entity) {
            why.causes.push(self.made(What::Spawn, spawn, depth + 1));
        }
    }

    /// Adds the changes for which the rule of a derived output was called.
    fn add_sources(&mut self, why: &mut Why<'a>, output: u32, depth: usize) {
        let (explainer, schema) = (self.explainer, &self.explainer.world.schema);
        why.source = Source::Rule(explainer.site(schema.outputs()[output as usize].committer));
        if explainer.trace.rederived.contains(&output) {
            why.causes.push(leaf(What::Resource, why.entity, Source::Host));
        }
        let sources = explainer.sources_of(output, why.entity);
        why.omitted = sources.len();
        for (output, entity) in sources.into_iter().take(WIDTH) {
            if self.facts < FACTS {
                why.causes.push(self.source(output, entity, depth + 1));
                why.omitted -= 1;
            }
        }
        if why.causes.is_empty() && why.omitted == 0 {
            self.add_birth(why, explainer.trace.spawn_of(why.entity).is_none(), depth);
        }
    }

    /// The node of a change that a derived call has read. A long chain of such changes is skipped to its end.
    fn source(&mut self, output: u32, entity: Entity, depth: usize) -> Why<'a> {
        let (explainer, mut end, mut passed) = (self.explainer, (output, entity), HashSet::new());
        while depth >= DEPTH
            && passed.insert(end)
            && let Some(&next) = explainer.sources_of(end.0, end.1).first()
        {
            end = next;
        }
        self.facts += 1;
        let [previous, next] = explainer.values_around(end.0, end.1);
        let mut why = leaf(What::Mutation { previous, next }, end.1, Source::Engine);
        if self.shown_values.insert(end) {
            self.add_writes(&mut why, end.0, depth);
        }
        match passed.len() {
            0 | 1 => why,
            len => Why { causes: vec![why], ..leaf(What::Gap(len - 1), entity, Source::Engine) },
        }
    }

    /// Adds the facts that the output's committers saw on the entity, in the steps for which `is_wanted` holds.
    fn add_commits(&mut self, why: &mut Why<'a>, output: u32, is_wanted: impl Fn(usize) -> bool, depth: usize) {
        let (explainer, entity) = (self.explainer, why.entity);
        let committers = explainer.world.schema.committers_of(output);
        let mut calls =
            Vec::from_iter(committers.flat_map(|(rule, _)| explainer.trace.calls_for(rule, entity)).copied());
        calls.retain(|&call| is_wanted(explainer.trace.step_of_call(call)));
        calls.sort_unstable();
        why.calls.extend(calls.iter().take(WIDTH));
        let mut all = Seen::default();
        for call in calls {
            let TracedCall { rule, cause, .. } = explainer.trace.calls[call];
            why.source = Source::Rule(explainer.site(rule));
            why.causes.extend(cause.is_root_call().then(|| leaf(What::Call, entity, why.source)));
            all.add(Seen::by_call(explainer, call, cause));
        }
        self.add_facts(why, all, depth);
    }

    fn add_facts(&mut self, why: &mut Why<'a>, Seen { facts, outranked, modifier }: Seen, depth: usize) {
        why.omitted = facts.len();
        for place in facts.into_iter().take(WIDTH) {
            if self.facts >= FACTS {
                break;
            }
            let fate = if outranked.contains(&place) { Fate::Outranked } else { self.explainer.fate(place) };
            let modifier = modifier.filter(|&(_, trigger)| trigger == place).map(|(rule, _)| rule);
            why.causes.push(self.fact(place, fate, modifier, depth + 1));
            why.omitted -= 1;
        }
    }

    /// The node of a fact. A modified fact has a node for each value that it has had, each caused by the one before. If
    /// the fact is the trigger of `modifier`, the nodes end with the value that this modifier received.
    fn fact(&mut self, place: Place, fate: Fate, modifier: Option<u32>, depth: usize) -> Why<'a> {
        let (explainer, stamp) = (self.explainer, self.explainer.trace.stamp(place));
        let mut modifications = Vec::from_iter(explainer.trace.modifications_of(place));
        let count = modifications.len();
        modifications.retain(|&(rule, _)| modifier.is_none_or(|modifier| explainer.intercepts_before(rule, modifier)));
        let last = modifier.map_or(explainer.value(place), |modifier| explainer.value_for(modifier, place));
        let fate = if modifications.len() < count { Fate::Accepted } else { fate };
        let values = modifications.iter().map(|&(_, before)| (AnyValue { value: before, ..last }, Fate::Accepted));
        let mut values = values.chain([(last, fate)]);
        let (first, first_fate) = values.next().expect("it has a last value");
        let mut why = self.unmodified(place, first, first_fate, depth);
        for (&(rule, before), (value, fate)) in modifications.iter().zip(values) {
            if fate == Fate::Accepted && value.value.same(before) {
                continue;
            }
            let node = leaf(What::Fact(value, fate), stamp.entity, Source::Rule(explainer.site(rule)));
            why = Why { causes: vec![why], calls: Vec::from_iter(explainer.modifying_call(rule, place)), ..node };
        }
        why
    }

    fn unmodified(&mut self, place: Place, value: AnyValue<'a>, fate: Fate, depth: usize) -> Why<'a> {
        let explainer = self.explainer;
        let stamp = explainer.trace.stamp(place);
        self.facts += 1;
        if stamp.is_root() {
            return leaf(What::Fact(value, fate), stamp.entity, source_without_call(stamp, value.info));
        }
        if depth >= DEPTH
            && let Some(gap) = self.gap(place, depth)
        {
            return gap;
        }
        let maker =
            explainer.trace.call_of(&explainer.world.schema, stamp).map(|call| explainer.trace.calls[call].rule);
        if !self.shown.insert(place) {
            let source = maker.map_or(Source::Engine, |rule| Source::Rule(explainer.site(rule)));
            return leaf(What::Repeated(value, fate), stamp.entity, source);
        }
        match (maker, value.info.kind) {
            (Some(_), _) => self.made(What::Fact(value, fate), stamp, depth),
            (None, Kind::Change(info, methods)) => {
                let [previous, next] =
                    (methods.values)(value.value).map(|side| side.map(|value| AnyValue { info, value }));
                self.change(What::Mutation { previous, next }, info, place, depth)
            }
            (None, _) => {
                let answer = explainer.trace.parent(stamp).and_then(|answer| explainer.find(answer));
                let mut why = leaf(What::Fact(value, fate), stamp.entity, Source::Wait);
                self.add_facts(&mut why, Seen::fact(explainer, answer.expect("a fact resumes a stack")), depth);
                why
            }
        }
    }

    /// The node of one step's change to an output. A change that the first step sees was made by the host.
    fn change(&mut self, what: What<'a>, info: &'static TypeInfo, place: Place, depth: usize) -> Why<'a> {
        let (explainer, entity) = (self.explainer, self.explainer.trace.stamp(place).entity);
        let mut why = leaf(what, entity, Source::Engine);
        let output = explainer.world.schema.number_of(info).expect("a change's output is linked") as u32;
        if explainer.world.schema.is_derived(output) {
            self.add_sources(&mut why, output, depth);
            return why;
        }
        let Some(step) = explainer.step_of(place).checked_sub(1) else {
            why.causes
                .push(overwrite(explainer, info, entity).unwrap_or_else(|| leaf(What::Spawn, entity, Source::Host)));
            return why;
        };
        self.add_commits(&mut why, output, |other| other == step, depth);
        let spawn = explainer.trace.spawn_of(entity).filter(|_| explainer.birth(entity) == Some(step));
        why.causes.extend(spawn.map(|spawn| self.made(What::Spawn, spawn, depth + 1)));
        why
    }

    /// A gap node that stands for the chain of causes from `place` on. `None` if the chain is short.
    fn gap(&mut self, place: Place, depth: usize) -> Option<Why<'a>> {
        let explainer = self.explainer;
        let chain = Vec::from_iter(
            explainer.trace.chain(explainer.trace.stamp(place)).filter_map(|stamp| explainer.find(stamp)),
        );
        let skipped = chain.len().checked_sub(TAIL).filter(|&skipped| skipped > 1)?;
        let mut gap = leaf(What::Gap(skipped), explainer.trace.stamp(place).entity, Source::Engine);
        gap.causes.push(self.fact(chain[skipped], explainer.fate(chain[skipped]), None, depth + 1));
        Some(gap)
    }
}

/// The node of the host's overwrite of an output, if there was one.
fn overwrite<'a>(explainer: Explainer<'a>, info: &'static TypeInfo, entity: Entity) -> Option<Why<'a>> {
    let value = explainer.trace.overwrite(explainer.world.schema.number_of(info)? as u32, entity)?;
    Some(leaf(What::Overwrite(AnyValue { info, value }), entity, Source::Host))
}

/// The source of a fact that no call of the tick has made. The fact must not be a change.
pub(super) fn source_without_call(stamp: Stamp, info: &TypeInfo) -> Source {
    match (stamp.origin(), info.kind) {
        _ if !stamp.is_root() => Source::Wait,
        (Origin::Input, _) => Source::Host,
        (_, Kind::Reaction(..)) => Source::Reaction,
        _ => Source::Timer,
    }
}

pub(super) fn leaf(what: What<'_>, entity: Entity, source: Source) -> Why<'_> {
    Why { what, entity, source, causes: Vec::new(), omitted: 0, calls: Vec::new() }
}
