//! Works out what the rules ask of each type of fact.

use super::is_reducing;
use crate::{
    Schema,
    engine::derived,
    facts::{FactType, ModifierLists},
    schema::{Kind, RuleKind, Usage},
};

/// The type of each fact. Also returns, for each extra list after the events' lists, the fact that it holds.
pub(super) fn of(schema: &Schema) -> (Vec<FactType>, Vec<u32>) {
    let mut types = Vec::from_iter(schema.facts().iter().map(|fact| FactType {
        is_set: matches!(fact.info.kind, Kind::Set { .. }),
        is_change: fact.info.is_change(),
        is_in_cycle: schema.schedule[fact.place as usize].is_in_cycle(),
        ..FactType::default()
    }));
    let mut comes_later = comes_in_later_steps(schema);
    if schema.rules.iter().any(|rule| rule.rule.spawns()) {
        for (fact, _) in derived::facts_that_wait(schema).into_iter().enumerate().filter(|&(_, waits)| waits) {
            (types[fact].waits_for_birth, comes_later[fact]) = (true, true);
        }
    }
    let mut is_modified = vec![false; schema.fact_count];
    for rule in schema.rules.iter() {
        if schema.ports_of(rule).iter().any(|port| port.usage == Usage::Random) {
            schema.facts_that_wake(rule).for_each(|fact| types[fact as usize].needs_places = true);
        }
        for port in schema.ports_of(rule) {
            match port.usage {
                // A committer walks the rows without a look-up, if no entity turns out to have two.
                Usage::One | Usage::Maybe if rule.kind == RuleKind::Committer => {}
                Usage::Modify => is_modified[port.index as usize] = true,
                usage if usage.is_closed_read() => types[port.index as usize].is_looked_up = true,
                _ => {}
            }
        }
    }

    let mut extra_lists = Vec::new();
    for (fact, of) in types.iter_mut().enumerate() {
        let mut add_list = || {
            extra_lists.push(fact as u32);
            (schema.fact_count + schema.events().len() + extra_lists.len() - 1) as u32
        };
        of.next_list = (of.is_in_cycle || comes_later[fact]).then(&mut add_list);
        of.modifiers = is_modified[fact].then(|| ModifierLists { results: add_list(), emitted: add_list() });
    }
    (types, extra_lists)
}

/// By fact, whether one step can leave such a fact for a later step.
fn comes_in_later_steps(schema: &Schema) -> Vec<bool> {
    // A stack that was saved by an earlier version of the game may hold any fact.
    let has_waits = schema.waiting_output().is_some();
    let is_change = schema.facts().iter().map(|fact| fact.info.is_change());
    let mut comes_later = Vec::from_iter(is_change.map(|is_change| is_change || has_waits));
    for rule in schema.rules.iter() {
        let is_later = |usage: Usage| usage == Usage::Then || (usage.emits() && !is_reducing(rule));
        schema
            .ports_of(rule)
            .iter()
            .filter(|port| is_later(port.usage))
            .for_each(|port| comes_later[port.index as usize] = true);
    }
    comes_later
}
