//! Finds the graph's strongly connected components, and the depth of each.

use super::{
    NONE, each,
    graph::{Edge, Graph, INNER, OUTER},
    sort::Sorter,
};
use crate::schema::LinkedType;

/// Gives each node its leader in both layers.
pub(super) const fn find(graph: &mut Graph<'_>, types: &[LinkedType], sorter: &mut Sorter<'_>) {
    find_in_layer(graph, sorter, OUTER);
    if split_at_again_facts(graph, types) {
        find_in_layer(graph, sorter, INNER);
    } else {
        each!(node in 0, graph.node_count => {
            let node = &mut graph.nodes[node];
            (node.leader[INNER], node.is_cycle[INNER]) = (node.leader[OUTER], node.is_cycle[OUTER]);
        });
    }
}

/// Removes from the inner layer the edges that lie outside any cycle, and those that start a new pass by emitting an
/// `again` fact. Returns whether any edge starts a pass.
const fn split_at_again_facts(graph: &mut Graph<'_>, types: &[LinkedType]) -> bool {
    let mut any = false;
    each!(edge in 0, graph.edge_count => {
        let Edge { from, to, usage, .. } = graph.edges[edge];
        let leader = graph.nodes[from as usize].leader[OUTER];
        if leader != graph.nodes[to as usize].leader[OUTER] {
            graph.edges[edge].absent_from = INNER;
        } else if usage.emits() && types[graph.fact_at(to)].again {
            graph.edges[edge].absent_from = INNER;
            (graph.nodes[leader as usize].has_passes, any) = (true, true);
        }
    });
    any
}

/// Tarjan's algorithm. Its stack is the sorter's `spare`; `order` gets the nodes, a component
/// at a time, each component before those that lead to it.
const fn find_in_layer(graph: &mut Graph<'_>, sorter: &mut Sorter<'_>, layer: usize) {
    let first_visit = (layer * graph.node_count) as u32 + 1;
    let (mut clock, mut stacked, mut finished) = (first_visit, 0, 0);
    each!(start in 0, graph.node_count => {
        let mut at = if graph.nodes[start].visited < first_visit { start as u32 } else { continue };
        graph.nodes[start].parent = NONE;
        while at != NONE {
            let node = &mut graph.nodes[at as usize];
            if node.visited < first_visit {
                (node.visited, node.low, node.next_edge) = (clock, clock, node.first_edge);
                sorter.spare[stacked] = at;
                (clock, stacked) = (clock + 1, stacked + 1);
            }
            if node.next_edge != NONE {
                let edge = graph.edges[node.next_edge as usize];
                let target = graph.nodes[edge.to as usize];
                if edge.absent_from > layer && target.visited < first_visit {
                    // The edge is looked at again on the way back, for the target's `low`.
                    (graph.nodes[edge.to as usize].parent, at) = (at, edge.to);
                    continue;
                }
                let node = &mut graph.nodes[at as usize];
                node.next_edge = edge.next;
                if edge.absent_from > layer && target.leader[layer] == NONE && target.low < node.low {
                    node.low = target.low;
                }
                continue;
            }
            let parent = node.parent;
            if node.low == node.visited {
                let size = pop_component(graph, sorter, at, stacked, finished, layer);
                (stacked, finished) = (stacked - size, finished + size);
            }
            at = parent;
        }
    });
    find_depths(graph, sorter.order, layer);
}

/// Pops the stack down to and including `last`, and adds the nodes to `order`. Returns how many there were.
const fn pop_component(
    graph: &mut Graph<'_>,
    sorter: &mut Sorter<'_>,
    last: u32,
    stacked: usize,
    finished: usize,
    layer: usize,
) -> usize {
    let (mut first, mut leader) = (stacked - 1, last);
    while sorter.spare[first] != last {
        leader = if sorter.spare[first] < leader { sorter.spare[first] } else { leader };
        first -= 1;
    }
    let (mut top, mut position) = (stacked, finished);
    while top > first {
        top -= 1;
        let member = sorter.spare[top];
        sorter.order[position] = member;
        graph.nodes[member as usize].leader[layer] = leader;
        position += 1;
    }
    let (node, size) = (&mut graph.nodes[leader as usize], stacked - first);
    node.is_cycle[layer] = size > 1;
    node.depth[layer] = ((leader as usize) < graph.first_fact) as u32;
    size
}

const fn find_depths(graph: &mut Graph<'_>, order: &[u32], layer: usize) {
    each!(position in 0, graph.node_count => {
        let node = &graph.nodes[order[graph.node_count - 1 - position] as usize];
        let (leader, mut next) = (node.leader[layer], node.first_edge);
        let depth = graph.nodes[leader as usize].depth[layer];
        while next != NONE {
            let edge = &graph.edges[next as usize];
            let target = graph.nodes[edge.to as usize].leader[layer] as usize;
            let through = depth + (target < graph.first_fact) as u32;
            if edge.absent_from > layer && target != leader as usize && through > graph.nodes[target].depth[layer] {
                graph.nodes[target].depth[layer] = through;
                if through > graph.deepest {
                    graph.deepest = through;
                }
            }
            next = edge.next;
        }
    });
}
