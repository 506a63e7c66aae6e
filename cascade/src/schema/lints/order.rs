//! Finds the rules whose order rests on their names.

use std::collections::BTreeMap;

use super::{Lint, name_of};
use crate::schema::{LinkedRule, Rule, RuleKind, Schema};

pub(super) fn find(schema: &Schema) -> Vec<Lint> {
    let modifiers = ties(schema, |rule| rule.kind == RuleKind::Modifier);
    let mut senders = ties(schema, |rule| schema.ports_of(rule).iter().any(|port| port.usage.stacks()));
    senders.retain(|tie| !modifiers.contains(tie));
    let modifiers = modifiers.into_iter().map(|(fact, rules)| Lint::ModifierOrder { fact, rules });
    modifiers.chain(senders.into_iter().map(|(trigger, rules)| Lint::StackOrder { trigger, rules })).collect()
}

/// Pairs each rule that `is_ordered` with the nearest earlier such rule that has the same trigger and priority.
fn ties(schema: &Schema, is_ordered: impl Fn(&LinkedRule) -> bool) -> Vec<(String, [crate::Site; 2])> {
    let (mut peers, mut ties) = (BTreeMap::<_, Vec<&Rule>>::new(), Vec::new());
    for linked in schema.rules.iter().filter(|rule| rule.kind.has_trigger() && is_ordered(rule)) {
        let (rule, trigger) = (linked.rule, schema.ports_of(linked)[0].index);
        let peers = peers.entry((trigger, rule.priority)).or_default();
        let peer = peers.iter().rfind(|peer| share_a_trigger(peer, rule));
        ties.extend(peer.map(|peer| (name_of(schema, trigger), [peer.site, rule.site])));
        peers.push(rule);
    }
    ties
}

/// Whether some value of the trigger is sure to match both rules.
fn share_a_trigger(a: &Rule, b: &Rule) -> bool {
    a.pattern.is_none() || b.pattern.is_none() || a.variants.iter().any(|variant| b.variants.contains(variant))
}
