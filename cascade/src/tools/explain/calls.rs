//! Lists a tick's calls in order, each with what it took and what it made.

use hashbrown::HashMap;

use super::{AnyEvent, AnyValue, Explainer, Fate, What, Why, seen::Seen, tree};
use crate::{
    Entity, Site, WaitingStack,
    base::Stamp,
    engine::{CallValues, Place, TracedCall, Version},
    schema::{Kind, RuleKind, TypeInfo, Usage},
};

/// The most still-waiting facts that count as part of a tick. The queue and the stacks each have this limit.
const WAITING: usize = 100;

/// One call. Calls of derived rules are numbered after all the others.
#[derive(Clone, Copy)]
pub(crate) struct Call {
    pub number: usize,
    pub step: usize,
    pub rule: &'static Site,
    /// `None` for a batch as a whole. Each of its members counts as a call too.
    pub entity: Option<Entity>,
}

/// A fact, or a change that wakes `on_change` rules, with its entity.
type Fact<'a> = (Entity, What<'a>);

/// A fact, an event or a spawn that a call has made. Only a fact has a step.
type Made<'a> = (What<'a>, Stamp, Option<usize>);

/// An output's value as a call had it.
#[derive(Clone, Copy)]
pub(crate) enum Held<'a> {
    Absent,
    Value(AnyValue<'a>),
    NotKept,
}

#[derive(Default)]
pub(crate) struct Details<'a> {
    pub facts: Vec<Fact<'a>>,
    pub outputs: Vec<(Entity, &'static TypeInfo, Held<'a>)>,
    /// The output or the fact that the call may change, with its value before and after.
    pub change: Option<(&'static TypeInfo, [Held<'a>; 2])>,
}

impl<'a> Explainer<'a> {
    /// The tick's calls, in the order in which they were made.
    pub fn calls(self) -> Vec<Call> {
        let trace = self.trace;
        let others = trace.calls.iter().enumerate().map(|(number, &TracedCall { rule, cause, .. })| {
            let entity = (self.member(number, cause.entity) == number).then_some(cause.entity);
            (2 * number + 1, Call { number, step: trace.step_of_call(number), rule: self.site(rule), entity })
        });
        let derived = (trace.calls.len()..).zip(&trace.values.derived).map(|(number, call)| {
            let (step, rule, entity) = (call.step, self.site(call.rule), Some(call.entity));
            (2 * call.calls_before, Call { number, step, rule, entity })
        });
        let mut calls = Vec::from_iter(others.chain(derived));
        calls.sort_by_key(|&(place, _)| place);
        // The invariants run after the last step has ended.
        let last = (self.report.steps as usize).saturating_sub(1);
        calls.into_iter().map(|(_, call)| Call { step: call.step.min(last), ..call }).collect()
    }

    /// The numbers of the calls that derived the entity's output.
    pub fn derived_calls(self, info: &TypeInfo, entity: Entity) -> impl Iterator<Item = usize> + use<'a> {
        let output = self.world.schema.number_of(info).filter(|_| info.output().is_some());
        let calls = output.and_then(|output| self.trace.values.derived_for.get(&(output as u32, entity)));
        calls.into_iter().flatten().map(move |call| self.trace.calls.len() + call)
    }

    pub fn details(self, call: Call) -> Details<'a> {
        let (trace, mut details) = (self.trace, Details::default());
        let Some(entity) = call.entity else { return details };
        let Some(&TracedCall { rule, cause, .. }) = trace.calls.get(call.number) else {
            let derived = &trace.values.derived[call.number - trace.calls.len()];
            self.add_values(&mut details, derived.rule, &derived.values);
            return details;
        };
        let kind = self.rule(rule).0.kind;
        let trigger = self.find(cause).filter(|_| kind.has_trigger());
        let Seen { facts, outranked, .. } = Seen::by_call(self, call.number, cause);
        let others =
            facts.into_iter().filter(|&it| Some(it) != trigger && self.is_accepted(it) && !outranked.contains(&it));
        match trigger {
            Some(place) if kind == RuleKind::Modifier => details.change = Some(self.modification(rule, place)),
            Some(place) => {
                let fate = Some(self.fate(place)).filter(|&fate| fate == Fate::Vetoed(call.rule));
                details.facts.push((entity, what(self.value(place), fate.unwrap_or(Fate::Accepted))));
            }
            None => {}
        }
        details.facts.extend(others.map(|place| (entity, what(self.value(place), Fate::Accepted))));
        if let Some(values) = trace.values.calls.get(&call.number) {
            self.add_values(&mut details, rule, values);
        }
        details
    }

    fn modification(self, modifier: u32, place: Place) -> (&'static TypeInfo, [Held<'a>; 2]) {
        let last = self.value(place);
        let next = self.trace.modifications_of(place).find(|&(rule, _)| self.intercepts_before(modifier, rule));
        let after = match self.fate(place) == Fate::Dropped(self.site(modifier)) {
            true => Held::Absent,
            false => Held::Value(next.map_or(last, |(_, value)| AnyValue { value, ..last })),
        };
        (last.info, [Held::Value(self.value_for(modifier, place)), after])
    }

    fn add_values(self, details: &mut Details<'a>, rule: u32, call: &CallValues) {
        let info = |output: u32| self.world.schema.outputs()[output as usize].info;
        let held = |output: u32, version: Version| match version {
            Version::Absent => Held::Absent,
            Version::Kept(row) => {
                Held::Value(AnyValue { info: info(output), value: self.trace.values.get(output, row) })
            }
            Version::PastTheLimit => Held::NotKept,
        };
        let taken = self.trace.values.taken(call).iter();
        details.outputs.extend(taken.map(|&(output, entity, version)| (entity, info(output), held(output, version))));
        if let Some(versions) = call.written {
            let output = self.rule(rule).0.output;
            details.change = Some((info(output), versions.map(|version| held(output, version))));
        }
    }

    /// Maps the number of each call to all that the call made, in order.
    pub fn made(self, events: impl Iterator<Item = AnyEvent<'a>>) -> HashMap<usize, Vec<Made<'a>>> {
        let (trace, mut made) = (self.trace, HashMap::<_, Vec<_>>::new());
        let facts = trace.all_facts().filter(|(_, stamp)| !stamp.is_root());
        let facts = facts.map(|(place, stamp)| (self.as_emitted(place), stamp, Some(self.step_of(place))));
        let events = events.map(|event| (What::Event(event.value), event.stamp, None));
        for item @ (_, stamp, _) in facts.chain(events).chain(trace.spawns.iter().map(|&it| (What::Spawn, it, None))) {
            if let Some(call) = trace.call_of(&self.world.schema, stamp) {
                made.entry(self.member(call, stamp.entity)).or_default().push(item);
            }
        }
        made.values_mut().for_each(|items| items.sort_unstable_by_key(|(_, stamp, _)| stamp.serial));
        made
    }

    fn as_emitted(self, place: Place) -> What<'a> {
        let (last, first) = (self.value(place), self.trace.modifications_of(place).next());
        what(first.map_or(last, |(_, value)| AnyValue { value, ..last }), self.fate(place))
    }

    /// The facts for which `is_wanted` holds, by step and then oldest root first.
    fn facts_where(self, is_wanted: impl Fn(Place, Stamp) -> bool) -> impl Iterator<Item = Place> {
        let mut facts = Vec::from_iter(self.trace.all_facts().filter(|&(place, stamp)| is_wanted(place, stamp)));
        facts.sort_by_cached_key(|&(place, stamp)| (self.step_of(place), stamp.order()));
        facts.into_iter().map(|(place, _)| place)
    }

    /// The facts that no call of the tick made, each with its step: inputs, timers, reactions and resumed stacks'
    /// facts.
    pub fn arrivals(self) -> impl Iterator<Item = (usize, Why<'a>)> {
        let has_arrived = move |place: Place, stamp: Stamp| {
            !self.value(place).info.is_change() && self.trace.call_of(&self.world.schema, stamp).is_none()
        };
        self.facts_where(has_arrived).map(move |place| {
            let source = tree::source_without_call(self.trace.stamp(place), self.value(place).info);
            (self.step_of(place), tree::leaf(self.as_emitted(place), self.trace.stamp(place).entity, source))
        })
    }

    /// The facts that did not count, each with a way to get its tree.
    pub fn dropped(self) -> impl Iterator<Item = (Fact<'a>, impl Fn() -> Why<'a>)> {
        self.facts_where(move |place, _| !self.is_accepted(place)).map(move |place| {
            let fact = (self.trace.stamp(place).entity, what(self.value(place), self.fate(place)));
            (fact, move || tree::why_fact(self, place))
        })
    }

    /// The type and entity of each fact that the tick had, and of the first few facts that still wait on a stack or in
    /// the queue. Waiting facts can be very many, and can stay for very many ticks.
    pub fn fact_holders(self) -> impl Iterator<Item = (&'static TypeInfo, Entity)> {
        let had = self.trace.all_facts().map(|((fact, _), stamp)| (fact, stamp.entity));
        let numbered = had.chain(self.queue.backlogged().take(WAITING)).chain(self.trace.late.iter().copied());
        let waiting = self
            .world
            .waiting_stacks()
            .flat_map(WaitingStack::facts)
            .take(WAITING)
            .map(|fact| (fact.info, fact.entity()));
        numbered.map(move |(fact, entity)| (self.world.schema.facts()[fact as usize].info, entity)).chain(waiting)
    }

    /// The calls that were left out because a failure had blamed them.
    pub fn blamed_calls(self) -> impl Iterator<Item = (&'static Site, Entity)> {
        self.trace.blamed_calls.iter().map(move |&(rule, entity)| (self.site(rule), entity))
    }

    /// Whether the entity had each output that the rule needs, before or after the tick.
    pub fn may_be_subject(self, rule: u32, entity: Entity) -> bool {
        let mut needed = self.rule(rule).1.iter().filter(|port| port.usage == Usage::Holds);
        needed.all(|port| self.holds(port.index, entity) || self.change(port.index, entity).is_some())
    }
}

/// The hidden fact that wakes `on_change` rules is shown as the change that it stands for.
fn what(value: AnyValue<'_>, fate: Fate) -> What<'_> {
    let Kind::Change(info, methods) = value.info.kind else { return What::Fact(value, fate) };
    let [previous, next] = (methods.values)(value.value).map(|side| side.map(|value| AnyValue { info, value }));
    What::Mutation { previous, next }
}
