//! What went wrong in a try, and the facts that were at hand.

use super::Cause;
use crate::{
    Entity, Guardrail, Guardrails, Schema,
    base::{AtHand, Payload, Stamp, panics},
    engine::{Rule, TickState, invariants::named_outputs},
    facts::{Calls, Conflict, FactStore, Group},
    schema::{AnyFact, RuleKind, Usage},
    world::World,
};

pub(in crate::engine) struct Fault {
    pub cause: Cause,
    /// If `None`, the error names the rule that made the first culprit.
    pub rule: Option<u32>,
    /// If `None` at a guardrail, the error names the first culprit's entity.
    pub entity: Option<Entity>,
    pub culprits: Culprits,
    /// How many facts had been dropped when the fault happened. Later duplicates had no part in the fault.
    pub dropped: usize,
}

/// Where blame starts.
pub(in crate::engine) enum Culprits {
    /// These facts, or root calls.
    Facts(Vec<Stamp>),
    /// The facts behind the changes of these outputs and entities. A host's spawn has no such facts.
    Changes(Vec<(u32, Entity)>),
    /// The roots that have led to the largest share of what is counted.
    BusiestRoots(Counted),
}

/// Some of the facts, events, timers and spawns of a try.
pub(in crate::engine) enum Counted {
    /// All that have at most this serial.
    UpTo(u32),
    On(Entity),
    These(Vec<Stamp>),
    /// All of them, weighted by their bytes.
    Bytes,
}

impl Counted {
    pub const ALL: Self = Self::UpTo(u32::MAX);
}

impl Fault {
    pub fn new(cause: Cause, culprits: Culprits) -> Self {
        Self { cause, rule: None, entity: None, culprits, dropped: usize::MAX }
    }

    /// The fault for a field that has panicked while the engine had its value at hand.
    pub fn of_field(schema: &Schema, (at_hand, payload): (AtHand, Payload)) -> Self {
        let (output, entity) = match at_hand {
            AtHand::Stamped(stamp) => return Self::new(Cause::of_panic(payload), Culprits::Facts(vec![stamp])),
            AtHand::Output(output, entity) => (output, entity),
        };
        let culprits = Culprits::Changes(vec![(output, entity)]);
        // A waiting stack has nothing to do with the spawn of the entity that it waits on.
        if Some(output) == schema.waiting_output() {
            return Self::new(Cause::of_panic(payload), culprits);
        }
        let (message, name) = (panics::message_of(&payload), &schema.outputs()[output as usize].info.name);
        let cause = Cause::Panic(format!("{message} (in a field of `{name}`)"));
        Self { entity: Some(entity), ..Self::new(cause, culprits) }
    }

    /// One fault for each root among `culprits`, with that root's oldest culprit. Every culprit is past the guardrail.
    pub fn past(guardrail: Guardrail, limits: &Guardrails, culprits: impl Iterator<Item = Stamp>) -> Vec<Self> {
        let mut culprits = Vec::from_iter(culprits);
        culprits.sort_unstable_by_key(|stamp| stamp.order());
        culprits.dedup_by_key(|stamp| stamp.root);
        let cause = || Cause::Guardrail { guardrail, limit: limits.limit(guardrail) };
        culprits.into_iter().map(|culprit| Self::new(cause(), Culprits::Facts(vec![culprit]))).collect()
    }

    /// The fault for a total that is past a guardrail. `counted` is what makes up the total.
    pub fn overload(guardrail: Guardrail, limits: &Guardrails, counted: Counted) -> Self {
        Self::new(Cause::Guardrail { guardrail, limit: limits.limit(guardrail) }, Culprits::BusiestRoots(counted))
    }

    /// For a fault outside any tick, which has no roots to blame.
    #[cfg(feature = "serde")]
    pub fn into_error(self, world: &World) -> super::TickError {
        let (rule, entity) = (self.rule.map(|rule| world.schema.site(rule)), self.entity);
        super::error::Details { rule, entity, ..super::error::Details::new(world.tick, self.cause) }.into_error()
    }

    /// Whether the fault is a guardrail that counts over the whole tick, so that a tick with fewer frames may pass.
    pub fn is_overload(&self) -> bool {
        use Guardrail::{Bytes, Facts, JoinCalls, ReducerCalls, Steps};
        matches!(self.cause, Cause::Guardrail { guardrail: Facts | Bytes | ReducerCalls | JoinCalls | Steps, .. })
    }

    /// The fault for the call at `index`, which has panicked or returned an error. With `lists_all`, every fact that
    /// the call saw is a culprit, and otherwise only the fact that caused the call.
    pub fn of_call(
        state: &TickState,
        world: &World,
        (rule, calls, index): (&Rule, &Calls, u32),
        cause: Cause,
        lists_all: bool,
    ) -> Self {
        let (facts, number) = (&state.facts, rule.bound.number);
        let newest = calls.causes(&facts.lists).get(index as usize);
        let subject = newest.entity;
        let (entity, culprits) = match rule.needs.kind {
            RuleKind::Invariant => {
                let is_newborn = world.newborn.contains(subject.slot());
                let has_changed = |&output: &u32| match is_newborn {
                    true => world.stores[output as usize].table.contains(subject.slot()),
                    false => state.transaction.previous(output, subject).is_some(),
                };
                let outputs = named_outputs(&world.schema, &world.schema.rules[number as usize]).filter(has_changed);
                (Some(subject), Culprits::Changes(outputs.map(|output| (output, subject)).collect()))
            }
            RuleKind::Batch { .. } => {
                (None, Culprits::Facts((0..calls.len).flat_map(|member| seen_by(facts, rule, calls, member)).collect()))
            }
            _ if lists_all => (Some(subject), Culprits::Facts(seen_by(facts, rule, calls, index))),
            _ => (Some(subject), Culprits::Facts(vec![newest])),
        };
        Self { cause, rule: Some(number), entity, culprits, dropped: facts.archive.dropped.len() }
    }

    /// The fault for a conflict or a tie. Without `lists_all`, its two facts are the only culprits.
    pub fn of_conflict(facts: &FactStore, world: &World, rule: &Rule, conflict: Conflict, lists_all: bool) -> Self {
        let stamp = |(fact, row): (u32, u32)| facts.stamp(fact, row);
        let value = |(fact, row): (u32, u32)| facts.lists.get(fact).value(row as usize);
        let mut pair = conflict.facts;
        pair.sort_by_key(|&fact| stamp(fact).order());
        let entity = stamp(pair[0]).entity;
        let [older, newer] =
            pair.map(|fact| AnyFact::cloned(world.schema.facts()[fact.0 as usize].info, entity, value(fact)));
        let cause = if conflict.is_tie { Cause::Tie { older, newer } } else { Cause::Conflict { older, newer } };

        let reads = &rule.needs.reads;
        let rank = |fact: (u32, u32)| {
            reads.iter().find(|read| read.fact == fact.0).map(|read| (read.rank, value(fact).priority()))
        };
        let mut culprits = Vec::from(pair.map(stamp));
        for read in reads.iter().filter(|read| lists_all && (conflict.is_tie || read.fact == pair[0].0)) {
            let rows = facts.rows_of(read.fact, entity).map(|row| (read.fact, row));
            culprits.extend(rows.filter(|&fact| !conflict.is_tie || rank(fact) == rank(pair[0])).map(stamp));
        }
        let (rule, dropped) = (Some(rule.bound.number), facts.archive.dropped.len());
        Self { cause, rule, entity: Some(entity), culprits: Culprits::Facts(culprits), dropped }
    }
}

/// The facts that the call or the member at `index` saw, and the call itself if it is a root.
fn seen_by(facts: &FactStore, rule: &Rule, calls: &Calls, index: u32) -> Vec<Stamp> {
    let cause = calls.causes(&facts.lists).get(index as usize);
    let mut seen = Vec::from_iter((calls.source.is_some() || cause.is_root_call()).then_some(cause));
    if calls.source.is_some() && !(rule.has_trigger && calls.has_details) {
        return seen;
    }
    let needs = &rule.needs;
    for fact in needs.terms.iter().flatten().copied() {
        seen.extend(facts.rows_of(fact, cause.entity).map(|row| facts.stamp(fact, row)));
    }
    for (read, rows) in
        needs.reads.iter().zip(&calls.reads).filter(|(read, _)| rule.needs.terms.is_empty() || !read.is_cause)
    {
        let links =
            if read.usage == Usage::All && !calls.are_chosen { facts.column(read.fact).groups().links() } else { &[] };
        let group = match read.usage {
            // Equal copies in a bag would each cause the same fault.
            Usage::One | Usage::Maybe if !calls.are_chosen && facts.index.pass.is_first() => {
                facts.rows_of(read.fact, cause.entity)
            }
            _ => Group::of(rows[index as usize], links).members(links),
        };
        seen.extend(group.map(|row| facts.stamp(read.fact, row)));
    }
    seen
}
