//! Refuses the cycles that have no meaning, and prints them.

use super::{
    Message, NONE, each,
    graph::{Edge, Graph, INNER, OUTER},
    sort::Sorter,
};
use crate::schema::{Access, Kind, LinkedRule, LinkedType, RuleKind, Usage};

/// A longer cycle is printed without its middle.
const PRINTED_EDGES: usize = 40;

pub(super) const fn check(
    graph: &mut Graph<'_>,
    rules: &[LinkedRule],
    types: &[LinkedType],
    sorter: &mut Sorter<'_>,
    error: &mut Message,
) {
    each!(edge in 0, graph.edge_count => {
        let edge = graph.edges[edge];
        if graph.nodes[edge.from as usize].leader[INNER] == graph.nodes[edge.to as usize].leader[INNER]
            && (edge.to as usize) < graph.first_fact
            && (edge.usage.is_closed_read() || edge.usage.is_output_param() || matches!(types[graph.fact_at(edge.from)].info.kind, Kind::Bag))
        {
            let path = shortest_path_back(graph, sorter, edge);
            Report { graph, rules, types, error }.refuse(edge, path);
            return;
        }
    });
    each!(rule in 0, graph.first_fact => {
        let linked = &rules[rule];
        if matches!(linked.kind, RuleKind::Join { each_pass: false } | RuleKind::Batch { each_pass: false })
            && graph.nodes[graph.nodes[rule].leader[OUTER] as usize].has_passes
        {
            error.text("the ").text(linked.kind.noun()).text(" ").site(&linked.rule.site);
            error.text(" is in a cycle that `again` runs in passes, ");
            error.text("so it can run more than once for an entity: ");
            error.text("add `each_pass` to its attribute, ");
            error.text("and use `Facts::fresh()` so that no fact counts twice");
            return;
        }
    });
}

/// The edges of the shortest path from the rule of `read` back to the fact that it reads, in reverse order.
const fn shortest_path_back<'a>(graph: &mut Graph<'_>, sorter: &'a mut Sorter<'_>, read: Edge) -> &'a [u32] {
    // Breadth first from the rule. `parent` holds the edge that reached a node.
    each!(node in 0, graph.node_count => { graph.nodes[node].parent = NONE });
    sorter.spare[0] = read.to;
    let (mut head, mut tail) = (0, 1);
    while graph.nodes[read.from as usize].parent == NONE {
        let mut next = graph.nodes[sorter.spare[head] as usize].first_edge;
        head += 1;
        while next != NONE {
            let edge = graph.edges[next as usize];
            let in_layer = edge.absent_from > INNER;
            if in_layer && edge.to != read.to && graph.nodes[edge.to as usize].parent == NONE {
                (graph.nodes[edge.to as usize].parent, sorter.spare[tail]) = (next, edge.to);
                tail += 1;
            }
            next = edge.next;
        }
    }
    let (mut len, mut at) = (0, read.from);
    while at != read.to {
        sorter.order[len] = graph.nodes[at as usize].parent;
        at = graph.edges[sorter.order[len] as usize].from;
        len += 1;
    }
    sorter.order.split_at(len).0
}

/// Words the error of an illegal cycle.
struct Report<'a> {
    graph: &'a Graph<'a>,
    rules: &'a [LinkedRule],
    types: &'a [LinkedType],
    error: &'a mut Message,
}

impl Report<'_> {
    /// Writes the error. The cycle is the edge `read`, followed by `path` in reverse. `read` is a closed read, a read
    /// of a bag, or a derived rule's read of an output.
    const fn refuse(&mut self, read: Edge, path: &[u32]) {
        if read.usage.is_output_param() {
            return self.refuse_derived(read, path);
        }
        let fact = self.types[self.graph.fact_at(read.from)].info;
        if read.usage.is_closed_read() {
            self.error.text("a cycle runs through a closed read: a rule must wait for every ").of(fact);
            self.error.text(", but can itself cause one");
        } else {
            self.error.text("a cycle runs through the bag ").of(fact);
            self.error.text(", which keeps duplicates, so nothing would end it");
        }
        self.print_edge(read);
        each!(position in 0, path.len() => {
            if position < PRINTED_EDGES / 2 || path.len() - position <= PRINTED_EDGES / 2 {
                self.print_edge(self.graph.edges[path[path.len() - 1 - position] as usize]);
            } else if position == PRINTED_EDGES / 2 {
                self.error.text("\n  ...");
            }
        });
        let reader = &self.rules[read.to as usize];
        if matches!(reader.kind, RuleKind::Modifier)
            && read.usage.is_closed_read()
            && reader.rule.conditions[0].count(fact) > 0
        {
            self.error.text("\na modifier sees its facts one at a time: count them in a join or a committer");
            return;
        }
        self.error.text("\nto break it, send one of these facts through `Then`, to a later step, ");
        self.error.text("or emit it from a committer with `on =`, to the next step, ");
        self.error.text("or send it through `Later`, to a later tick, ");
        self.error.text("or put `again = [").name(&fact.name);
        self.error.text("]` on the feature or schema, to run the cycle in passes");
    }

    const fn refuse_derived(&mut self, read: Edge, path: &[u32]) {
        self.error.text("derived outputs follow from each other in a cycle");
        each!(position in 0, if path.len() < PRINTED_EDGES { path.len() + 1 } else { PRINTED_EDGES } => {
            let edge = if position == 0 { read } else { self.graph.edges[path[position - 1] as usize] };
            let [.., Access::Type(_, output)] = self.rules[edge.from as usize].rule.signature else { continue };
            self.error.text("\n  ").site(&self.rules[edge.to as usize].rule.site).text(" reads ").of(output);
        });
        self.error.text("\nto break it, merge them into one output, which may read itself on other entities, ");
        self.error.text("or let a committer write one of them");
    }

    const fn print_edge(&mut self, edge: Edge) {
        let (rule, fact, verb) = match edge {
            _ if (edge.to as usize) < self.rules.len() => (edge.to, edge.from, edge.usage.verb()),
            Edge { usage: Usage::Trigger, .. } => (edge.from, edge.to, "may veto"),
            _ => (edge.from, edge.to, edge.usage.verb()),
        };
        let info = self.types[self.graph.fact_at(fact)].info;
        self.error.text("\n  ").site(&self.rules[rule as usize].rule.site).text(" ").text(verb).text(" ").of(info);
    }
}
