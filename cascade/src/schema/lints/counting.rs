//! Finds the reducers that go wrong when an entity gets two of their trigger in one step.

use super::{Lint, name_of};
use crate::schema::{Kind, LinkedRule, Policy, RuleKind, Schema, Usage};

pub(super) fn find(schema: &Schema) -> Vec<Lint> {
    let mut readers = vec![Vec::new(); schema.fact_count];
    for rule in schema.rules.iter() {
        schema.facts_that_wake(rule).for_each(|fact| readers[fact as usize].push(rule));
    }
    let reducers = schema.rules.iter().filter(|rule| rule.kind == RuleKind::Reducer);
    reducers.flat_map(|rule| [uncounted_trigger(schema, rule), stale_read(schema, &readers, rule)]).flatten().collect()
}

fn uncounted_trigger(schema: &Schema, rule: &LinkedRule) -> Option<Lint> {
    let (ports, site) = (schema.ports_of(rule), rule.rule.site);
    let trigger = schema.type_at(&ports[0])?;
    let emitted = ports.iter().filter(|port| port.usage.emits() || port.usage == Usage::Then);
    let bag = emitted.filter_map(|port| schema.type_at(port)).find(|fact| matches!(fact.kind, Kind::Bag))?;
    let may_choose = matches!(trigger.kind, Kind::Set { is_chosen: false }) && trigger.site().is_in_crate_of(&site);
    may_choose.then(|| Lint::UncountedTrigger { rule: site, fact: trigger.name.to_string(), bag: bag.name.to_string() })
}

/// `readers` is indexed by fact, and lists the rules that each fact wakes.
fn stale_read(schema: &Schema, readers: &[Vec<&LinkedRule>], rule: &LinkedRule) -> Option<Lint> {
    let ports = schema.ports_of(rule);
    let trigger = schema.type_at(&ports[0])?;
    if !matches!((trigger.kind, trigger.shape.is_unit()), (Kind::Bag, _) | (Kind::Set { .. }, false)) {
        return None;
    }
    // A game that sends the trigger through `Then` has made sure that two do not come in one step.
    if schema.ports.iter().any(|port| port.usage == Usage::Then && port.index == ports[0].index) {
        return None;
    }
    let reads = |rule: &LinkedRule, output: u32| {
        schema.ports_of(rule).iter().any(|port| port.usage.is_output_param() && port.index == output)
    };
    // Follow only returned facts, which are sure to land on the subject, and only through reducers, since a join could
    // add the calls up.
    let (mut reducers, mut next) = (vec![rule], 0);
    while let Some(&reducer) = reducers.get(next) {
        let results =
            schema.ports_of(reducer).iter().filter(|port| matches!(port.usage, Usage::Return | Usage::Returns));
        for &reader in results.flat_map(|port| &readers[port.index as usize]) {
            if reader.kind == RuleKind::Reducer && reducers.iter().all(|known| known.place != reader.place) {
                reducers.push(reader);
            } else if let Some(output) = schema.outputs().get(reader.output as usize)
                && reader.policy == Policy::Fold
                && !output.info.shape.is_unit()
                && reads(reader, reader.output)
                && reads(rule, reader.output)
            {
                let (fact, output) = (name_of(schema, ports[0].index), output.info.name.to_string());
                return Some(Lint::StaleRead { rule: rule.rule.site, fact, output });
            }
        }
        next += 1;
    }
    None
}
