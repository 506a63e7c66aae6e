//! Puts the triggers of an output's committers in order, oldest first.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, binary_heap::PeekMut},
    ops::Range,
};

use crate::{base::Order, engine::Rule, facts::FactStore};

/// Consecutive rows of a fact, each of which is a call of the rule at this offset among its siblings.
pub(super) struct Run {
    pub rule: u32,
    pub fact: u32,
    pub rows: Range<u32>,
}

/// Rows come in a few long stretches that are in order, one for each rule that has emitted some. So it merges those.
#[derive(Default)]
pub(super) struct Merger(BinaryHeap<Reverse<Stretch>>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Stretch {
    /// That of its first row.
    order: Order,
    rule: u32,
    start: u32,
    end: u32,
}

impl Merger {
    /// Cuts and reorders the runs, and leaves out the rows that do not match their rule's pattern.
    pub fn merge(&mut self, runs: &mut Vec<Run>, facts: &FactStore, rules: &[Rule]) {
        self.0.clear();
        for Run { rule, fact, rows } in runs.drain(..) {
            let stamps = facts.lists.get(fact).heads();
            let (order, takes) =
                (|row: u32| stamps.get(row as usize).order(), |row| rules[rule as usize].takes(facts, row));
            let mut end = rows.start;
            while let Some(start) = (end..rows.end).find(|&row| takes(row)) {
                end = (start + 1..rows.end).find(|&row| order(row) < order(row - 1) || !takes(row)).unwrap_or(rows.end);
                self.0.push(Reverse(Stretch { order: order(start), rule, start, end }));
            }
        }
        let Some(Reverse(mut first)) = self.0.pop() else { return };
        loop {
            let Stretch { rule, start, end, .. } = first;
            let fact = rules[rule as usize].source;
            let Some(mut second) = self.0.peek_mut() else { return runs.push(Run { rule, fact, rows: start..end }) };
            let stamps = facts.lists.get(fact).heads();
            let mut later =
                (start + 1..end).map(|start| Stretch { order: stamps.get(start as usize).order(), start, ..first });
            let rest = later.find(|rest| *rest > second.0);
            runs.push(Run { rule, fact, rows: start..rest.as_ref().map_or(end, |rest| rest.start) });
            first = match rest {
                Some(rest) => std::mem::replace(&mut second.0, rest),
                None => PeekMut::pop(second).0,
            };
        }
    }
}
