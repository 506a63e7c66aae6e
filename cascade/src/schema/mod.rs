//! What a game declares, the linker, and the tables that it makes of the declarations.

mod check;
mod declare;
mod graph;
mod identity;
mod link;
mod lints;
mod tables;
mod text;

use std::fmt;

pub(crate) use check::{confused_type, resource_uses};
pub use declare::*;
pub(crate) use link::Message;
pub use link::{Confine, LinkError, Linker, Root, Tables, Totals};
pub use lints::Lint;
pub(crate) use tables::{LinkedRule, LinkedType, Node, Port, Scheduled, Span};

use self::link::{Entry, look_up};
use crate::{base::NONE, storage::Shared};

/// A game's rules, linked: what each reads and writes, and the order in which they run.
///
/// [`#[cascade::schema]`](crate::schema) makes one at compile time, as `Game::SCHEMA`, and [`Linker`](crate::Linker) at
/// start-up. Print it with `{}` to see the order of its rules.
#[derive(Clone)]
pub struct Schema {
    /// Sorted by stable name.
    pub(crate) rules: Shared<LinkedRule>,
    /// The facts, then the outputs, then the events. Each kind is numbered from 0.
    pub(crate) types: Shared<LinkedType>,
    /// The facts and rules, in the order in which they close and run.
    pub(crate) schedule: Shared<Scheduled>,
    pub(crate) ports: Shared<Port>,
    /// Maps a type's key to its number.
    pub(crate) directory: Shared<Entry>,
    pub(crate) fact_count: usize,
    pub(crate) output_count: usize,
}

/// The number of the fact `Destroy` in every schema.
pub(crate) const DESTROY: u32 = 0;

impl Schema {
    /// The rules, in the order in which they run.
    pub fn rules(&self) -> impl Iterator<Item = &'static Site> {
        self.scheduled_rules().map(|linked| &linked.rule.site)
    }

    /// Whether a rule publishes the event `E`, or a feature lists it.
    pub fn has_event<E: Event>(&self) -> bool {
        self.number_of(E::INFO).is_some()
    }

    /// Finds what is legal in this schema, but probably unintended. A test can assert that this is empty.
    pub fn lints(&self) -> Vec<Lint> {
        lints::find(self)
    }

    /// The rule graph as a Mermaid flowchart.
    pub fn mermaid(&self) -> String {
        fmt::from_fn(|f| graph::write(self, f, &graph::MERMAID)).to_string()
    }

    /// The rule graph in Graphviz's DOT language.
    pub fn dot(&self) -> String {
        fmt::from_fn(|f| graph::write(self, f, &graph::DOT)).to_string()
    }

    pub(crate) fn scheduled_rules(&self) -> impl Iterator<Item = &LinkedRule> {
        self.schedule.iter().filter_map(|scheduled| match scheduled.node {
            Node::Rule(rule) => Some(&self.rules[rule as usize]),
            Node::Fact(_) => None,
        })
    }

    /// The committers of an output: one that returns it, or any number with `on =`.
    pub(crate) fn committers_of(&self, output: u32) -> impl Iterator<Item = (u32, &LinkedRule)> {
        (0..).zip(self.rules.iter()).filter(move |(_, rule)| rule.output == output)
    }

    /// The derived rules with their numbers, in the order in which they run.
    pub(crate) fn derived_rules(&self) -> impl Iterator<Item = (u32, &LinkedRule)> {
        self.schedule.iter().filter_map(|scheduled| match scheduled.node {
            Node::Rule(rule) => Some((rule, &self.rules[rule as usize])).filter(|(_, it)| it.kind == RuleKind::Derived),
            Node::Fact(_) => None,
        })
    }

    #[inline]
    pub(crate) fn is_derived(&self, output: u32) -> bool {
        self.rules
            .get(self.outputs()[output as usize].committer as usize)
            .is_some_and(|it| it.kind == RuleKind::Derived)
    }

    /// The facts whose arrival gives a rule work.
    pub(crate) fn facts_that_wake(&self, rule: &LinkedRule) -> impl Iterator<Item = u32> {
        let wakes_by_params = matches!(
            rule.kind,
            RuleKind::Committer | RuleKind::Join { each_pass: true } | RuleKind::Batch { each_pass: true }
        );
        let wakes = move |usage: Usage| {
            usage == Usage::Trigger || usage.is_joined() || (usage.is_fact_param() && wakes_by_params)
        };
        self.ports_of(rule).iter().filter(move |port| wakes(port.usage)).map(|port| port.index)
    }

    /// The types that a rule uses, without the parameters that only repeat a condition.
    pub(crate) fn edges_of(&self, rule: &LinkedRule) -> impl Iterator<Item = (Usage, &'static TypeInfo)> {
        let ports = self.ports_of(rule);
        let is_joined = |fact: u32| ports.iter().any(|port| port.usage.is_joined() && port.index == fact);
        ports
            .iter()
            .filter(move |port| port.usage != Usage::Itself && !(port.usage.is_fact_param() && is_joined(port.index)))
            .filter_map(|port| match self.type_at(port)? {
                info if info.is_change() => (port.usage == Usage::Trigger).then(|| (Usage::Change, info.shown())),
                info => Some((port.usage, info)),
            })
    }

    /// The types that a game has declared or named.
    pub(crate) fn shown_types(&self) -> impl Iterator<Item = &'static TypeInfo> + Clone {
        self.types.iter().map(|linked| linked.info).filter(|info| !info.is_hidden())
    }

    /// The number of an output's `Changed<S>` fact, if a rule uses that fact.
    pub(crate) fn change_of(&self, output: u32) -> Option<u32> {
        let key = self.outputs()[output as usize].info.site().key;
        let is_ours = |fact: &LinkedType| fact.info.is_change() && fact.info.shown().site().key == key;
        self.facts().iter().position(is_ours).map(|fact| fact as u32)
    }

    /// The number of the output that holds the waiting stacks, if a rule takes a `Wait`.
    #[inline]
    pub(crate) fn waiting_output(&self) -> Option<u32> {
        self.number_of(Waiting::INFO).map(|output| output as u32)
    }

    /// The site of the rule with this number.
    pub(crate) fn site(&self, rule: u32) -> &'static Site {
        &self.rules[rule as usize].rule.site
    }

    #[inline]
    pub(crate) fn facts(&self) -> &[LinkedType] {
        &self.types[..self.fact_count]
    }

    #[inline]
    pub(crate) fn outputs(&self) -> &[LinkedType] {
        &self.types[self.fact_count..][..self.output_count]
    }

    pub(crate) fn events(&self) -> &[LinkedType] {
        &self.types[self.fact_count + self.output_count..]
    }

    #[inline]
    pub(crate) fn ports_of(&self, rule: &LinkedRule) -> &[Port] {
        &self.ports[rule.ports.range()]
    }

    /// The type behind a port, if it has one.
    pub(crate) fn type_at(&self, port: &Port) -> Option<&'static TypeInfo> {
        let types = match port.usage {
            Usage::Resource | Usage::Random => return None,
            Usage::Holds | Usage::MayHold | Usage::Spawn | Usage::Commit => self.outputs(),
            Usage::Publish => self.events(),
            _ => self.facts(),
        };
        Some(types[port.index as usize].info)
    }

    /// The type's number among those of its kind. The typed view of its storage checks the match.
    #[inline]
    pub(crate) fn number_of(&self, info: &TypeInfo) -> Option<usize> {
        self.number_by_key(info.name.site.key)
    }

    #[inline]
    pub(crate) fn number_by_key(&self, key: u64) -> Option<usize> {
        match look_up(&self.directory, key) {
            NONE => None,
            index => Some(index as usize),
        }
    }
}

impl From<&Schema> for Schema {
    fn from(schema: &Schema) -> Self {
        schema.clone()
    }
}
