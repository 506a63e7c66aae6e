//! Finds where a missing fact could have come from.

use super::{Explainer, obstacles::wants};
use crate::{
    Entity,
    schema::{Port, Usage},
};

/// The rules that can emit one of `facts`.
pub(super) fn emitters(explainer: Explainer<'_>, facts: &[u32]) -> impl Iterator<Item = u32> {
    let emits = |port: &Port| {
        (port.usage.emits() || matches!(port.usage, Usage::Then | Usage::Later)) && facts.contains(&port.index)
    };
    (0..explainer.world.schema.rules.len() as u32).filter(move |&rule| explainer.rule(rule).1.iter().any(emits))
}

/// The types of the waiting inputs that can lead to one of `facts` on the entity.
pub(super) fn deferred(explainer: Explainer<'_>, facts: &[u32], entity: Entity) -> Vec<u32> {
    let waiting = Vec::from_iter(explainer.queue.held().chain(explainer.trace.late.iter().copied()));
    // Each fact upstream, and whether it may be another entity's: only an `Emit` crosses over.
    let mut upstream = Vec::from_iter(facts.iter().map(|&fact| (fact, false)));
    let mut next = 0;
    while let Some(&(fact, is_foreign)) = upstream.get(next).filter(|_| !waiting.is_empty()) {
        for (_, ports) in emitters(explainer, &[fact]).map(|rule| explainer.rule(rule)) {
            let crosses =
                ports.iter().any(|port| matches!(port.usage, Usage::Emit | Usage::Then) && port.index == fact);
            for source in ports.iter().filter(|port| wants(port)).map(|port| (port.index, is_foreign || crosses)) {
                if !upstream.contains(&source) {
                    upstream.push(source);
                }
            }
        }
        next += 1;
    }
    let waits = |&(fact, is_foreign): &(u32, bool)| {
        waiting.iter().any(|&(input, owner)| input == fact && (is_foreign || owner == entity))
    };
    upstream.into_iter().filter(waits).map(|(fact, _)| fact).collect()
}
