//! The rule graph: its cycles, and each node's depth.
//!
//! The nodes are the rules, in path order, then the facts, then a *gate* for each vetoed fact. A
//! fact's vetoes read the fact and lead to its gate; all its other readers read the gate.
//!
//! The graph is cut into strongly connected components twice. The [`OUTER`] layer takes every edge.
//! The [`INNER`] layer splits each outer cycle at its `again` facts. An inner cycle runs in rounds,
//! and an outer cycle that was split runs in passes.

use super::{Link, NONE, each};
use crate::schema::{RuleKind, Usage};

pub(super) const OUTER: usize = 0;
pub(super) const INNER: usize = 1;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub first_edge: u32,
    /// For a fact, its gate; for a gate, its fact.
    pub twin: u32,
    /// In each layer, the component's first node, which is a rule if it has one.
    pub leader: [u32; 2],

    // Kept on a component's leader.
    /// The most rules on a path to here, counting a cycle as one.
    pub depth: [u32; 2],
    pub is_cycle: [bool; 2],
    pub has_passes: bool,

    // Tarjan's algorithm, without recursion. Searches for a cycle's path use `parent` too.
    visited: u32,
    low: u32,
    next_edge: u32,
    pub parent: u32,
}

impl Node {
    pub const NEW: Self = Self {
        first_edge: NONE,
        twin: NONE,
        leader: [NONE; 2],
        depth: [0; 2],
        is_cycle: [false; 2],
        has_passes: false,
        visited: 0,
        low: 0,
        next_edge: NONE,
        parent: NONE,
    };
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub from: u32,
    pub to: u32,
    pub usage: Usage,
    /// The next edge from the same node.
    pub next: u32,
    /// The first layer that does not have this edge.
    pub absent_from: usize,
}

impl Edge {
    pub const UNSET: Self = Self { from: 0, to: 0, usage: Usage::Trigger, next: NONE, absent_from: 2 };
}

impl Link<'_> {
    pub(super) const fn build_graph(&mut self) {
        self.used.nodes = self.schedule.len();
        each!(rule in 0, self.rules.len() => {
            if let RuleKind::Veto = self.rules[rule].kind {
                self.add_gate(rule);
            }
        });
        each!(rule in 0, self.rules.len() => {
            if !self.rules[rule].kind.is_committer() {
                self.add_edges(rule);
            }
        });
        self.find_components(OUTER);
        if self.split_at_again_facts() {
            self.find_components(INNER);
        } else {
            each!(node in 0, self.used.nodes => {
                let node = &mut self.nodes[node];
                (node.leader[INNER], node.is_cycle[INNER]) = (node.leader[OUTER], node.is_cycle[OUTER]);
            });
        }
    }

    /// The fact of a fact's node or of its gate.
    pub(super) const fn fact_at(&self, node: u32) -> usize {
        let node = if (node as usize) < self.schedule.len() { node } else { self.nodes[node as usize].twin };
        node as usize - self.rules.len()
    }

    const fn add_gate(&mut self, veto: usize) {
        let fact = self.rules.len() + self.ports[self.rules[veto].ports.start as usize].index as usize;
        if self.nodes[fact].twin == NONE {
            (self.nodes[fact].twin, self.nodes[self.used.nodes].twin) = (self.used.nodes as u32, fact as u32);
            self.used.nodes += 1;
        }
        self.add_edge(veto as u32, self.nodes[fact].twin, Usage::Trigger);
    }

    const fn add_edges(&mut self, rule: usize) {
        let linked = self.rules[rule];
        each!(port in linked.ports.start, linked.ports.end => {
            let usage = self.ports[port].usage;
            let fact = self.rules.len() as u32 + self.ports[port].index;
            match (usage, linked.kind) {
                (Usage::Trigger, RuleKind::Veto) => self.add_edge(fact, rule as u32, usage),
                _ if usage.emits() => self.add_edge(rule as u32, fact, usage),
                _ if matches!(usage, Usage::Trigger) || usage.is_closed_read() => {
                    let gate = self.nodes[fact as usize].twin;
                    self.add_edge(if gate == NONE { fact } else { gate }, rule as u32, usage);
                }
                _ => {}
            }
        });
    }

    const fn add_edge(&mut self, from: u32, to: u32, usage: Usage) {
        let node = &mut self.nodes[from as usize];
        self.edges[self.used.edges] = Edge { from, to, usage, next: node.first_edge, absent_from: 2 };
        node.first_edge = self.used.edges as u32;
        self.used.edges += 1;
    }

    /// Leaves in the inner layer only the edges that lie inside a cycle and open no pass. Tells
    /// whether any opens one.
    const fn split_at_again_facts(&mut self) -> bool {
        let mut any = false;
        each!(edge in 0, self.used.edges => {
            let Edge { from, to, usage, .. } = self.edges[edge];
            let leader = self.nodes[from as usize].leader[OUTER];
            if leader != self.nodes[to as usize].leader[OUTER] {
                self.edges[edge].absent_from = INNER;
            } else if usage.emits() && self.types[self.fact_at(to)].again {
                self.edges[edge].absent_from = INNER;
                (self.nodes[leader as usize].has_passes, any) = (true, true);
            }
        });
        any
    }

    /// Tarjan's algorithm. Its stack is the sorter's `spare`; `order` gets the nodes, a component
    /// at a time, each component before those that lead to it.
    const fn find_components(&mut self, layer: usize) {
        let first_visit = (layer * self.used.nodes) as u32 + 1;
        let (mut clock, mut stacked, mut finished) = (first_visit, 0, 0);
        each!(start in 0, self.used.nodes => {
            let mut at = if self.nodes[start].visited < first_visit { start as u32 } else { continue };
            self.nodes[start].parent = NONE;
            while at != NONE {
                let node = &mut self.nodes[at as usize];
                if node.visited < first_visit {
                    (node.visited, node.low, node.next_edge) = (clock, clock, node.first_edge);
                    self.sorter.spare[stacked] = at;
                    (clock, stacked) = (clock + 1, stacked + 1);
                }
                if node.next_edge != NONE {
                    let edge = self.edges[node.next_edge as usize];
                    let target = self.nodes[edge.to as usize];
                    if edge.absent_from > layer && target.visited < first_visit {
                        // The edge is looked at again on the way back, for the target's `low`.
                        (self.nodes[edge.to as usize].parent, at) = (at, edge.to);
                        continue;
                    }
                    let node = &mut self.nodes[at as usize];
                    node.next_edge = edge.next;
                    if edge.absent_from > layer && target.leader[layer] == NONE && target.low < node.low {
                        node.low = target.low;
                    }
                    continue;
                }
                let parent = node.parent;
                if node.low == node.visited {
                    let size = self.pop_component(at, stacked, finished, layer);
                    (stacked, finished) = (stacked - size, finished + size);
                }
                at = parent;
            }
        });
        self.find_depths(layer);
    }

    /// Moves the stack's nodes down to `last` into `order`, and returns their number.
    const fn pop_component(&mut self, last: u32, stacked: usize, finished: usize, layer: usize) -> usize {
        let (mut size, mut leader, mut member) = (0, last, NONE);
        while member != last {
            size += 1;
            member = self.sorter.spare[stacked - size];
            leader = if member < leader { member } else { leader };
            self.sorter.order[finished + size - 1] = member;
        }
        each!(position in finished, finished + size => {
            self.nodes[self.sorter.order[position] as usize].leader[layer] = leader;
        });
        let node = &mut self.nodes[leader as usize];
        (node.is_cycle[layer], node.depth[layer]) = (size > 1, ((leader as usize) < self.rules.len()) as u32);
        size
    }

    const fn find_depths(&mut self, layer: usize) {
        each!(position in 0, self.used.nodes => {
            let node = &self.nodes[self.sorter.order[self.used.nodes - 1 - position] as usize];
            let (leader, mut next) = (node.leader[layer], node.first_edge);
            let depth = self.nodes[leader as usize].depth[layer];
            while next != NONE {
                let edge = &self.edges[next as usize];
                let target = self.nodes[edge.to as usize].leader[layer] as usize;
                let through = depth + (target < self.rules.len()) as u32;
                if edge.absent_from > layer && target != leader as usize && through > self.nodes[target].depth[layer] {
                    self.nodes[target].depth[layer] = through;
                }
                next = edge.next;
            }
        });
    }
}
