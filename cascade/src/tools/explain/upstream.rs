//! Finds where a missing fact could have come from.

use super::{Explainer, obstacles::wants};
use crate::{
    Entity, WaitingStack,
    schema::{AnyFact, Port, Usage},
};

/// The rules that can emit one of `facts`. A change comes from the committers of its output.
pub(super) fn emitters(explainer: Explainer<'_>, facts: &[u32]) -> impl Iterator<Item = u32> {
    let schema = &explainer.world.schema;
    let changes = facts.iter().map(|&fact| schema.facts()[fact as usize].info).filter(|info| info.is_change());
    let outputs = Vec::from_iter(changes.filter_map(|change| schema.number_of(change.shown())));
    let emits = move |port: &Port| match port.usage {
        Usage::Commit => outputs.contains(&(port.index as usize)),
        usage => (usage.emits() || matches!(usage, Usage::Then | Usage::Later)) && facts.contains(&port.index),
    };
    (0..schema.rules.len() as u32).filter(move |&rule| explainer.rule(rule).1.iter().any(&emits))
}

/// The types of the waiting inputs that can lead to one of `facts` on the entity.
pub(super) fn deferred(explainer: Explainer<'_>, facts: &[u32], entity: Entity) -> Vec<u32> {
    let waiting = Vec::from_iter(explainer.queue.backlogged().chain(explainer.trace.late.iter().copied()));
    let sources = if waiting.is_empty() { Vec::new() } else { sources(explainer, facts) };
    let waits = |source: &Source| waiting.iter().any(|&input| source.admits(input, entity));
    sources.into_iter().filter(waits).map(|source| source.fact).collect()
}

/// The waiting stacks that can lead to one of `facts` on the entity, each with the first of its facts that can.
pub(super) fn waiting<'a>(
    explainer: Explainer<'a>,
    facts: &[u32],
    entity: Entity,
) -> impl Iterator<Item = (&'a AnyFact, &'a WaitingStack)> + use<'a> {
    let world = explainer.world;
    let sources = if world.waiting_stacks().next().is_none() { Vec::new() } else { sources(explainer, facts) };
    world.waiting_stacks().filter_map(move |stack| {
        let leads = |fact: &&AnyFact| {
            let number = world.schema.number_of(fact.info).expect("a waiting stack holds the schema's facts");
            sources.iter().any(|source| source.admits((number as u32, fact.entity()), entity))
        };
        Some((stack.facts().find(leads)?, stack))
    })
}

/// A type of fact that can lead to a wanted one.
#[derive(Clone, Copy, PartialEq)]
struct Source {
    fact: u32,
    /// Whether the fact may be on another entity. Only an `Emit` or a `Then` crosses between entities.
    is_foreign: bool,
}

impl Source {
    fn admits(self, (fact, owner): (u32, Entity), subject: Entity) -> bool {
        fact == self.fact && (self.is_foreign || owner == subject)
    }
}

fn sources(explainer: Explainer<'_>, facts: &[u32]) -> Vec<Source> {
    let mut sources = Vec::from_iter(facts.iter().map(|&fact| Source { fact, is_foreign: false }));
    let mut next = 0;
    while let Some(&Source { fact, is_foreign }) = sources.get(next) {
        for (_, ports) in emitters(explainer, &[fact]).map(|rule| explainer.rule(rule)) {
            let crosses =
                ports.iter().any(|port| matches!(port.usage, Usage::Emit | Usage::Then) && port.index == fact);
            for port in ports.iter().filter(|port| wants(port)) {
                let source = Source { fact: port.index, is_foreign: is_foreign || crosses };
                if !sources.contains(&source) {
                    sources.push(source);
                }
            }
        }
        next += 1;
    }
    sources
}
