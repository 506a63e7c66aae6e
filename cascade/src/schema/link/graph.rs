//! The rule graph.
//!
//! The nodes are the rules, in the order of their names, then the facts, then the *gates*. A gate stands for a fact
//! after a modifier, or after its vetoes. Each modifier reads the gate of the previous modifier, the vetoes read the
//! last modifier's gate, and all other readers read the fact's last gate.
//!
//! The graph is cut into strongly connected components twice. The [`OUTER`] layer takes every edge.
//! The [`INNER`] layer splits each outer cycle at its `again` facts. An inner cycle runs in rounds,
//! and an outer cycle that was split runs in passes.

use super::{
    NONE, each,
    sort::{Key, Sorter},
};
use crate::schema::{LinkedRule, LinkedType, Port, RuleKind, Usage};

pub(super) const OUTER: usize = 0;
pub(super) const INNER: usize = 1;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub first_edge: u32,
    /// For a fact, its last gate; for a gate, its fact.
    pub twin: u32,
    /// For the gate of a fact's vetoes, the node that the vetoes read.
    pub before: u32,
    /// For a modifier, its position in the order of all the schema's modifiers.
    pub turn: u32,
    /// In each layer, the component's first node, which is a rule if the component has any.
    pub leader: [u32; 2],

    // These three are kept on a component's leader.
    /// The most rules on a path to here, counting a cycle as one.
    pub depth: [u32; 2],
    pub is_cycle: [bool; 2],
    pub has_passes: bool,

    // The state of Tarjan's algorithm, which runs without recursion. Searches for a cycle's path use `parent` too.
    pub visited: u32,
    pub low: u32,
    pub next_edge: u32,
    pub parent: u32,
}

impl Node {
    pub const NEW: Self = Self {
        first_edge: NONE,
        twin: NONE,
        before: NONE,
        turn: 0,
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

/// Only the first `node_count` nodes and `edge_count` edges are in use.
pub(super) struct Graph<'a> {
    pub nodes: &'a mut [Node],
    pub node_count: usize,
    pub edges: &'a mut [Edge],
    pub edge_count: usize,
    /// The first node that is a fact, and the first that is a gate.
    pub first_fact: usize,
    first_gate: usize,
    /// No node has a greater depth.
    pub deepest: u32,
}

impl<'a> Graph<'a> {
    /// `first_gate` is the number of rules and facts.
    pub const fn new(
        rules: &[LinkedRule],
        ports: &[Port],
        outputs: &[LinkedType],
        first_gate: usize,
        nodes: &'a mut [Node],
        edges: &'a mut [Edge],
        sorter: &mut Sorter<'_>,
    ) -> Self {
        let mut graph = Self {
            nodes,
            node_count: first_gate,
            edges,
            edge_count: 0,
            first_fact: rules.len(),
            first_gate,
            deepest: 1,
        };
        graph.chain_modifiers(rules, ports, sorter);
        each!(rule in 0, rules.len() => {
            if let RuleKind::Veto = rules[rule].kind {
                graph.add_veto(rule as u32, ports[rules[rule].ports.start as usize].index);
            }
        });
        each!(rule in 0, rules.len() => {
            match rules[rule].kind {
                RuleKind::Committer | RuleKind::CommitterOn => {}
                RuleKind::Derived => graph.add_derived_edges(rule, rules, ports, outputs),
                _ => graph.add_edges(rule, &rules[rule], ports),
            }
        });
        graph
    }

    /// The fact of a fact's node or of its gate.
    pub const fn fact_at(&self, node: u32) -> usize {
        let node = if (node as usize) < self.first_gate { node } else { self.nodes[node as usize].twin };
        node as usize - self.first_fact
    }

    /// The node that a reader of `fact` reads: the last gate added so far, or else the fact itself.
    const fn last_of(&self, fact: u32) -> u32 {
        let node = self.first_fact as u32 + fact;
        if self.nodes[node as usize].twin == NONE { node } else { self.nodes[node as usize].twin }
    }

    const fn add_gate(&mut self, fact: u32) -> u32 {
        let (node, gate) = (self.first_fact + fact as usize, self.node_count);
        (self.nodes[node].twin, self.nodes[gate].twin) = (gate as u32, node as u32);
        self.node_count += 1;
        gate as u32
    }

    /// Links each fact's modifiers into a chain of gates: highest priority first, and then by name.
    const fn chain_modifiers(&mut self, rules: &[LinkedRule], ports: &[Port], sorter: &mut Sorter<'_>) {
        let mut count = 0;
        each!(rule in 0, rules.len() => {
            if let RuleKind::Modifier = rules[rule].kind {
                let rank = (i32::MAX as i64 - rules[rule].rule.priority as i64) as u128;
                sorter.keys[count] = Key::number(rank << 32 | rule as u128);
                count += 1;
            }
        });
        sorter.sort(count);
        each!(turn in 0, count => {
            let rule = sorter.keys[sorter.order[turn] as usize].as_number() as u32;
            let fact = ports[rules[rule as usize].ports.start as usize].index;
            self.nodes[rule as usize].turn = turn as u32;
            self.add_edge(self.last_of(fact), rule, Usage::Trigger);
            let gate = self.add_gate(fact);
            self.add_edge(rule, gate, Usage::Modify);
        });
    }

    const fn add_veto(&mut self, veto: u32, fact: u32) {
        let last = self.last_of(fact);
        if self.nodes[last as usize].before == NONE {
            let gate = self.add_gate(fact);
            self.nodes[gate as usize].before = last;
        }
        let gate = self.last_of(fact);
        self.add_edge(self.nodes[gate as usize].before, veto, Usage::Trigger);
        self.add_edge(veto, gate, Usage::Trigger);
    }

    const fn add_edges(&mut self, rule: usize, linked: &LinkedRule, ports: &[Port]) {
        each!(port in linked.ports.start, linked.ports.end => {
            let Port { usage, index, .. } = ports[port];
            match (usage, linked.kind) {
                (Usage::Trigger, RuleKind::Modifier | RuleKind::Veto) => {}
                // A modifier's own fact, if it emits one, enters the chain after that modifier.
                (Usage::Emit, RuleKind::Modifier) if index == ports[linked.ports.start as usize].index => {}
                _ if usage.emits() => self.add_edge(rule as u32, self.first_fact as u32 + index, usage),
                _ if matches!(usage, Usage::Trigger) || usage.is_closed_read() => {
                    self.add_edge(self.last_of(index), rule as u32, usage);
                }
                _ => {}
            }
        });
    }

    /// A derived rule comes after the derived rules whose outputs it reads.
    const fn add_derived_edges(&mut self, rule: usize, rules: &[LinkedRule], ports: &[Port], outputs: &[LinkedType]) {
        each!(port in rules[rule].ports.start, rules[rule].ports.end => {
            if let Port { usage: usage @ (Usage::Holds | Usage::MayHold), index, .. } = ports[port]
                && let writer = outputs[index as usize].committer
                && writer != NONE
                && writer != rule as u32
                && let RuleKind::Derived = rules[writer as usize].kind
            {
                self.add_edge(writer, rule as u32, usage);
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
