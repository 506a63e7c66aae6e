//! The rule graph.
//!
//! The nodes are the rules, in path order, then the facts, then a *gate* for each vetoed fact. A
//! fact's vetoes read the fact and lead to its gate; all its other readers read the gate.
//!
//! The graph is cut into strongly connected components twice. The [`OUTER`] layer takes every edge.
//! The [`INNER`] layer splits each outer cycle at its `again` facts. An inner cycle runs in rounds,
//! and an outer cycle that was split runs in passes.

use super::{NONE, each};
use crate::schema::{LinkedRule, Port, RuleKind, Usage};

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
    pub visited: u32,
    pub low: u32,
    pub next_edge: u32,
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

/// The lists are longer than their counts.
pub(super) struct Graph<'a> {
    pub nodes: &'a mut [Node],
    pub node_count: usize,
    pub edges: &'a mut [Edge],
    pub edge_count: usize,
    /// The first node that is a fact, and the first that is a gate.
    pub first_fact: usize,
    first_gate: usize,
}

impl<'a> Graph<'a> {
    /// `first_gate` is the number of rules and facts.
    pub const fn new(
        rules: &[LinkedRule],
        ports: &[Port],
        first_gate: usize,
        nodes: &'a mut [Node],
        edges: &'a mut [Edge],
    ) -> Self {
        let mut graph =
            Self { nodes, node_count: first_gate, edges, edge_count: 0, first_fact: rules.len(), first_gate };
        each!(rule in 0, rules.len() => {
            if let RuleKind::Veto = rules[rule].kind {
                graph.add_gate(rule, ports[rules[rule].ports.start as usize]);
            }
        });
        each!(rule in 0, rules.len() => {
            if !rules[rule].kind.is_committer() {
                graph.add_edges(rule, &rules[rule], ports);
            }
        });
        graph
    }

    /// The fact of a fact's node or of its gate.
    pub const fn fact_at(&self, node: u32) -> usize {
        let node = if (node as usize) < self.first_gate { node } else { self.nodes[node as usize].twin };
        node as usize - self.first_fact
    }

    const fn add_gate(&mut self, veto: usize, trigger: Port) {
        let fact = self.first_fact + trigger.index as usize;
        if self.nodes[fact].twin == NONE {
            (self.nodes[fact].twin, self.nodes[self.node_count].twin) = (self.node_count as u32, fact as u32);
            self.node_count += 1;
        }
        self.add_edge(veto as u32, self.nodes[fact].twin, Usage::Trigger);
    }

    const fn add_edges(&mut self, rule: usize, linked: &LinkedRule, ports: &[Port]) {
        each!(port in linked.ports.start, linked.ports.end => {
            let usage = ports[port].usage;
            let fact = self.first_fact as u32 + ports[port].index;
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
        self.edges[self.edge_count] = Edge { from, to, usage, next: node.first_edge, absent_from: 2 };
        node.first_edge = self.edge_count as u32;
        self.edge_count += 1;
    }
}
