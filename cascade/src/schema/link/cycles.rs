//! Refuses the cycles that have no meaning, and prints them.

use super::{
    Link, NONE, each,
    graph::{Edge, INNER, OUTER},
};
use crate::schema::{Kind, RuleKind, Usage};

/// A longer cycle is printed without its middle.
const PRINTED_EDGES: usize = 40;

impl Link<'_> {
    pub(super) const fn check_cycles(&mut self) {
        each!(edge in 0, self.used.edges => {
            let edge = self.edges[edge];
            if self.nodes[edge.from as usize].leader[INNER] == self.nodes[edge.to as usize].leader[INNER]
                && (edge.to as usize) < self.rules.len()
                && self.refuse(edge)
            {
                return;
            }
        });
        each!(rule in 0, self.rules.len() => {
            let linked = &self.rules[rule];
            if matches!(linked.kind, RuleKind::Join { each_pass: false } | RuleKind::Batch { each_pass: false })
                && self.nodes[self.nodes[rule].leader[OUTER] as usize].has_passes
            {
                self.error.text("the ").text(linked.kind.noun()).text(" ").site(&linked.rule.site);
                self.error.text(" is in a cycle that `again` runs in passes, ");
                self.error.text("so it can run more than once for an entity: ");
                self.error.text("add `each_pass` to its attribute, ");
                self.error.text("and use `Facts::fresh()` so that no fact counts twice");
                return;
            }
        });
    }

    /// Reports the cycle through `read`, an edge from a fact to a rule, if it is illegal.
    const fn refuse(&mut self, read: Edge) -> bool {
        let fact = self.types[self.fact_at(read.from)].info;
        if read.usage.is_closed_read() {
            self.error.text("a cycle runs through a closed read: a rule must wait for every ").of(fact);
            self.error.text(", but can itself cause one");
        } else if let Kind::Bag = fact.kind {
            self.error
                .text("a cycle runs through the bag ")
                .of(fact)
                .text(", which keeps duplicates, so nothing would end it");
        } else {
            return false;
        }
        self.print_cycle(read);
        self.error.text("\nto break it, either send one of these facts through `Later`, to a later tick, ");
        self.error
            .text("or put `again = [")
            .name(&fact.name)
            .text("]` on the feature or schema, to run the cycle in passes");
        true
    }

    /// Prints the shortest cycle that starts with `read`.
    const fn print_cycle(&mut self, read: Edge) {
        // Breadth first from the rule. `parent` holds the edge that reached a node.
        each!(node in 0, self.used.nodes => { self.nodes[node].parent = NONE });
        self.sorter.spare[0] = read.to;
        let (mut head, mut tail) = (0, 1);
        while self.nodes[read.from as usize].parent == NONE {
            let mut next = self.nodes[self.sorter.spare[head] as usize].first_edge;
            head += 1;
            while next != NONE {
                let edge = self.edges[next as usize];
                let in_layer = edge.absent_from > INNER;
                if in_layer && edge.to != read.to && self.nodes[edge.to as usize].parent == NONE {
                    (self.nodes[edge.to as usize].parent, self.sorter.spare[tail]) = (next, edge.to);
                    tail += 1;
                }
                next = edge.next;
            }
        }
        let (mut len, mut at) = (0, read.from);
        while at != read.to {
            self.sorter.order[len] = self.nodes[at as usize].parent;
            at = self.edges[self.sorter.order[len] as usize].from;
            len += 1;
        }
        self.print_edge(read);
        each!(position in 0, len => {
            if position < PRINTED_EDGES / 2 || len - position <= PRINTED_EDGES / 2 {
                self.print_edge(self.edges[self.sorter.order[len - 1 - position] as usize]);
            } else if position == PRINTED_EDGES / 2 {
                self.error.text("\n  ...");
            }
        });
    }

    const fn print_edge(&mut self, edge: Edge) {
        let (rule, fact, verb) = match edge {
            _ if (edge.to as usize) < self.rules.len() => (edge.to, edge.from, edge.usage.verb()),
            Edge { usage: Usage::Trigger, .. } => (edge.from, edge.to, "may veto"),
            _ => (edge.from, edge.to, edge.usage.verb()),
        };
        let info = self.types[self.fact_at(fact)].info;
        self.error.text("\n  ").site(&self.rules[rule as usize].rule.site).text(" ").text(verb).text(" ").of(info);
    }
}
