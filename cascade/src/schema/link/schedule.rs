//! Writes the schedule.

use super::{
    Link, each,
    graph::{INNER, OUTER},
    sort::Key,
};
use crate::schema::{Node, RuleKind, Span};

impl Link<'_> {
    pub(super) const fn write_schedule(&mut self) {
        self.sort_nodes();
        each!(place in 0, self.schedule.len() => {
            let node = self.sorter.order[place] as usize;
            self.schedule[place].node = if node < self.rules.len() {
                let depth = self.nodes[self.nodes[node].leader[OUTER] as usize].depth[OUTER];
                (self.rules[node].place, self.rules[node].depth) = (place as u32, depth);
                Node::Rule(node as u32)
            } else {
                self.types[node - self.rules.len()].place = place as u32;
                Node::Fact((node - self.rules.len()) as u32)
            };
        });
        self.mark_cycles(INNER);
        self.mark_cycles(OUTER);
    }

    /// Orders by depth, then path. A fact closes after the rules of its depth, a cycle stays
    /// together, and committers and invariants come last.
    const fn sort_nodes(&mut self) {
        const BITS: u32 = 20;
        let (rules, len) = (self.rules.len(), self.schedule.len());
        let last_bucket = 2 * rules + 3;
        // A counting sort by depth leaves the merge sort only the cycles to put in order.
        each!(bucket in 0, last_bucket + 2 => { self.sorter.spare[bucket] = 0 });
        each!(node in 0, len => {
            let leader = self.nodes[node].leader;
            let (outer, inner) = (leader[OUTER] as usize, leader[INNER] as usize);
            let mut bucket = 2 * self.nodes[outer].depth[OUTER] as usize + (outer >= rules) as usize;
            // In a round, the facts close, then their vetoes run, then the other rules.
            let stage = match node < rules {
                false => 0,
                true => match self.rules[node].kind {
                    RuleKind::Veto => 1,
                    RuleKind::Committer | RuleKind::CommitterOn => {
                        bucket = last_bucket - 1;
                        2
                    }
                    RuleKind::Invariant => {
                        bucket = last_bucket;
                        2
                    }
                    _ => 2,
                },
            };
            let inner_bucket = 2 * self.nodes[inner].depth[INNER] as u128 + (inner >= rules) as u128;
            let key = ((bucket as u128) << BITS | outer as u128) << BITS | inner_bucket;
            let key = ((key << BITS | inner as u128) << BITS | stage) << BITS | node as u128;
            self.sorter.keys[node] = Key::number(key);
            self.nodes[node].parent = bucket as u32;
            self.sorter.spare[bucket + 1] += 1;
        });
        each!(bucket in 0, last_bucket => { self.sorter.spare[bucket + 1] += self.sorter.spare[bucket] });
        each!(node in 0, len => {
            let next = &mut self.sorter.spare[self.nodes[node].parent as usize];
            self.sorter.order[*next as usize] = node as u32;
            *next += 1;
        });
        self.sorter.merge_sort(len);
    }

    /// Tells each node of a cycle where the cycle starts and ends.
    const fn mark_cycles(&mut self, layer: usize) {
        let mut start = 0;
        while start < self.schedule.len() {
            let leader = self.nodes[self.sorter.order[start] as usize].leader[layer];
            let mut end = start + 1;
            let node = &self.nodes[leader as usize];
            let repeats = if layer == INNER { node.is_cycle[INNER] } else { node.has_passes };
            if repeats {
                while end < self.schedule.len() && self.nodes[self.sorter.order[end] as usize].leader[layer] == leader {
                    end += 1;
                }
                let span = Span { start: start as u32, end: end as u32 };
                each!(place in start, end => {
                    if layer == INNER { self.schedule[place].rounds = span } else { self.schedule[place].passes = span }
                });
            }
            start = end;
        }
    }
}
