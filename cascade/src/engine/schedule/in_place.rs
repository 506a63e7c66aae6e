//! Decides which committers may write to the world's own table before their step ends.

use super::{InPlace, Rule};
use crate::{
    Relevance, Schema,
    schema::{Data, RuleKind, Usage},
};

/// What a rule and its siblings read.
struct Reads {
    outputs: Vec<u32>,
    takes_state: bool,
}

/// `rules` are in the order of their tasks.
pub(super) fn decide(schema: &Schema, rules: &mut [Rule]) {
    let are_siblings = |a: &Rule, b: &Rule| a.writes.zip(b.writes).is_some_and(|(a, b)| a.output == b.output);
    let tasks = rules.chunk_by_mut(are_siblings).filter(|rules| !rules[0].needs.kind.runs_after_write());
    let mut tasks = Vec::from_iter(tasks.map(|rules| (Reads::of(schema, rules), rules)));

    let (mut is_read_later, mut is_all_read_later) = (vec![false; schema.output_count], false);
    for (reads, rules) in tasks.iter_mut().rev() {
        for writes in rules.iter_mut().filter_map(|rule| rule.writes.as_mut()) {
            let output = writes.output as usize;
            // The sets of awake entities are an index on `Relevance`.
            let is_indexed = schema.outputs()[output].info.output().is_some_and(|info| !info.indexes.is_empty())
                || schema.number_of(Relevance::INFO) == Some(output);
            writes.in_place = match (is_indexed, is_all_read_later || is_read_later[output]) {
                _ if reads.takes_state || reads.outputs.contains(&writes.output) => InPlace::Never,
                (false, false) => InPlace::ForGood,
                // A plan is cheap for a committer that returns its values, but edits would need a table of clones.
                _ if !writes.edits => InPlace::Never,
                (true, _) => InPlace::WhileTheyRun,
                (false, true) => InPlace::UntilRead,
            };
        }
        reads.outputs.iter().for_each(|&output| is_read_later[output as usize] = true);
        is_all_read_later |= reads.takes_state;
    }

    let mut is_edited = vec![false; schema.output_count];
    for (reads, rules) in tasks {
        let reads_edited = reads.takes_state || reads.outputs.iter().any(|&output| is_edited[output as usize]);
        rules.iter_mut().for_each(|rule| rule.reads_edited = reads_edited);
        if let Some(writes) = rules[0].writes {
            is_edited[writes.output as usize] = writes.in_place == InPlace::UntilRead;
        }
    }
}

impl Reads {
    fn of(schema: &Schema, rules: &[Rule]) -> Self {
        let mut reads = Self { outputs: Vec::new(), takes_state: false };
        for rule in rules.iter().map(|rule| &schema.rules[rule.bound.number as usize]) {
            // A committer's read of its own output goes through the table that it is lent, and so does not count.
            let mut has_own_read = rule.rule.replaces || rule.kind == RuleKind::CommitterOn;
            for port in schema.ports_of(rule).iter().filter(|port| port.usage.is_output_param()) {
                let is_own =
                    port.index == rule.output && port.usage == Usage::Holds && std::mem::take(&mut has_own_read);
                reads.outputs.extend((!is_own).then_some(port.index));
            }
            reads.takes_state |= rule.rule.takes_state();
        }
        reads
    }
}
