//! Writes the schedule.

use super::{
    each,
    graph::{Graph, INNER, OUTER},
    sort::{Key, Sorter},
};
use crate::schema::{LinkedRule, LinkedType, Node, RuleKind, Scheduled, Span};

pub(super) const fn write(
    graph: &mut Graph<'_>,
    rules: &mut [LinkedRule],
    types: &mut [LinkedType],
    schedule: &mut [Scheduled],
    sorter: &mut Sorter<'_>,
) {
    sort_nodes(graph, rules, schedule.len(), sorter);
    each!(place in 0, schedule.len() => {
        let node = sorter.order[place] as usize;
        schedule[place].node = if node < graph.first_fact {
            let depth = graph.nodes[graph.nodes[node].leader[OUTER] as usize].depth[OUTER];
            (rules[node].place, rules[node].depth) = (place as u32, depth);
            Node::Rule(node as u32)
        } else {
            types[node - graph.first_fact].place = place as u32;
            Node::Fact((node - graph.first_fact) as u32)
        };
    });
    // Only a leader has these flags, and a cycle's leader is always a rule.
    each!(rule in 0, graph.first_fact => {
        if graph.nodes[rule].is_cycle[INNER] {
            mark_cycle(graph, sorter.order, schedule, rules[rule].place as usize, INNER);
        }
        if graph.nodes[rule].has_passes {
            mark_cycle(graph, sorter.order, schedule, rules[rule].place as usize, OUTER);
        }
    });
}

/// Orders by depth, then name. A fact closes after the rules of its depth, a cycle stays
/// together, and committers, derived rules and invariants come last.
const fn sort_nodes(graph: &mut Graph<'_>, rules: &[LinkedRule], len: usize, sorter: &mut Sorter<'_>) {
    const BITS: u32 = 20;
    const LAST: u128 = (1 << BITS) - 1;
    let first_fact = graph.first_fact;
    let last_bucket = 2 * graph.deepest as usize + 3;
    // A counting sort by depth leaves the merge sort only the cycles to put in order.
    each!(bucket in 0, last_bucket + 2 => { sorter.spare[bucket] = 0 });
    each!(node in 0, len => {
        let outer = graph.nodes[node].leader[OUTER] as usize;
        let mut bucket = 2 * graph.nodes[outer].depth[OUTER] as usize + (outer >= first_fact) as usize;
        // In a round, the facts close, then their modifiers run in turn, then their vetoes, then the other rules.
        let stage = match node < first_fact {
            false => 0,
            true => match rules[node].kind {
                RuleKind::Modifier => 1 + graph.nodes[node].turn as u128,
                RuleKind::Veto => LAST - 1,
                RuleKind::Committer | RuleKind::CommitterOn => {
                    bucket = last_bucket - 1;
                    LAST
                }
                RuleKind::Derived | RuleKind::Invariant => {
                    bucket = last_bucket;
                    LAST
                }
                _ => LAST,
            },
        };
        let mut key = ((bucket as u128) << BITS | outer as u128) << const { 4 * BITS };
        if bucket == last_bucket {
            let turn = if let RuleKind::Derived = rules[node].kind { graph.nodes[node].depth[OUTER] as u128 } else { LAST };
            key = ((bucket as u128) << BITS | turn) << const { 4 * BITS } | node as u128;
        } else if graph.nodes[outer].is_cycle[OUTER] {
            let inner = graph.nodes[node].leader[INNER] as usize;
            let inner_bucket = 2 * graph.nodes[inner].depth[INNER] as u128 + (inner >= first_fact) as u128;
            key |= ((inner_bucket << BITS | inner as u128) << BITS | stage) << BITS | node as u128;
        }
        sorter.keys[node] = Key::number(key);
        graph.nodes[node].parent = bucket as u32;
        sorter.spare[bucket + 1] += 1;
    });
    each!(bucket in 0, last_bucket => { sorter.spare[bucket + 1] += sorter.spare[bucket] });
    each!(node in 0, len => {
        let next = &mut sorter.spare[graph.nodes[node].parent as usize];
        sorter.order[*next as usize] = node as u32;
        *next += 1;
    });
    sorter.merge_sort(len);
}

/// Tells each node of the cycle around `place` where the cycle starts and ends.
const fn mark_cycle(graph: &Graph<'_>, order: &[u32], schedule: &mut [Scheduled], place: usize, layer: usize) {
    let (leader, mut start, mut end) = (order[place], place, place + 1);
    while start > 0 && graph.nodes[order[start - 1] as usize].leader[layer] == leader {
        start -= 1;
    }
    while end < schedule.len() && graph.nodes[order[end] as usize].leader[layer] == leader {
        end += 1;
    }
    let span = Span { start: start as u32, end: end as u32 };
    each!(place in start, end => {
        if layer == INNER { schedule[place].rounds = span } else { schedule[place].passes = span }
    });
}
