//! Finds the facts that can go straight from their only emitter to their only reader.

use super::{Effect, Pipe, Rule, Schedule, Selection};
use crate::{
    Schema,
    schema::{Access, LinkedRule, RuleKind, Usage},
};

/// `tasks` has each rule's task, by the rule's number.
pub(super) fn connect(schema: &Schema, schedule: &mut Schedule, tasks: &[u32]) {
    // A waiting stack from an earlier version of the game may wait for any fact.
    if schema.waiting_output().is_some() {
        return;
    }
    let mut uses = vec![0; schema.fact_count];
    schema.ports.iter().filter(|port| port.usage.is_of_fact()).for_each(|port| uses[port.index as usize] += 1);
    let mut readers = vec![None; schema.fact_count];
    for (place, rule) in schedule.rules.iter().enumerate().filter(|(_, rule)| takes_rows(rule)) {
        readers[rule.source as usize] = (uses[rule.source as usize] == 2).then_some(place);
    }

    let pipe_of = |rule: &Rule| {
        let (fact, may_repeat) = match rule.effects[..] {
            [Effect::Returns { fact, .. }] => (fact, false),
            [Effect::Emits { list, .. }] => (list, true),
            _ => return None,
        };
        let place = (*readers.get(fact as usize)?)?;
        let (reader, of) = (&schedule.rules[place], schedule.fact_types[fact as usize]);
        // Of all rules, only a committer with `on =` can take a bag without knowing which entities have several.
        let is_fit = !may_repeat
            || reader.needs.kind == RuleKind::CommitterOn
                && !of.is_set
                && of.needs_only_life(fact)
                && matches!(rule.needs.kind, RuleKind::Reducer | RuleKind::EachTick { .. });
        let [ours, theirs] = [rule, reader].map(|rule| rule.bound.number as usize);
        let may_interleave = may_interleave(schema, &schema.rules[ours], &schema.rules[theirs], may_repeat);
        let distance = tasks[theirs].checked_sub(tasks[ours] + 1)?;
        is_fit.then_some(Pipe { reader: place as u32, distance, may_repeat, may_interleave })
    };
    let pipes = Vec::from_iter(schedule.rules.iter().map(pipe_of));
    schedule.rules.iter_mut().zip(pipes).for_each(|(rule, pipe)| rule.pipe = pipe);
}

/// Whether the rule has one call for each row of its source, and looks at nothing else of that fact.
fn takes_rows(rule: &Rule) -> bool {
    matches!(rule.selection, Selection::Rows | Selection::RowsIfDistinct)
        && !rule.needs.kind.intercepts()
        && rule.later_siblings == 0
}

/// Interleaving must not let the emitter see the reader's writes. It also mixes the two rules' calls, whose order decides
/// the handles of newborns and the order of timers and stacks.
fn may_interleave(schema: &Schema, emitter: &LinkedRule, reader: &LinkedRule, may_repeat: bool) -> bool {
    let ports = schema.ports_of(emitter);
    let reads = ports.iter().filter(|port| port.usage.is_output_param() && port.index == reader.output).count();
    // A returned fact is for the call's own subject, which has no later call. So `&S` and `Option<&S>` see no write.
    let is_harmless = |access: &&Access| match **access {
        Access::Type(usage, output) if usage.is_output_param() && !may_repeat => {
            schema.number_of(output) == Some(reader.output as usize)
        }
        _ => false,
    };
    let sees_writes = emitter.rule.takes_state() || reads > emitter.rule.signature.iter().filter(is_harmless).count();
    let needs_order = emitter.rule.spawns()
        || ports.iter().any(|port| port.usage.stacks() || port.usage == Usage::Later)
        || schema.ports_of(reader).iter().any(|port| port.usage.stacks());
    !(sees_writes && reader.kind.is_committer() || needs_order)
}
