//! Which outputs each entity has, so that destroying one does not ask every store.

use crate::link::NONE;

/// A linked list for each slot, all in one pool.
pub(super) struct Holdings {
    firsts: Vec<u32>,
    nodes: Vec<Node>,
    /// The first of the unused nodes.
    free: u32,
}

#[derive(Clone, Copy)]
struct Node {
    output: u32,
    next: u32,
}

impl Holdings {
    pub fn new() -> Self {
        Self { firsts: Vec::new(), nodes: Vec::new(), free: NONE }
    }

    #[inline]
    pub fn first(&self, slot: u32) -> Option<u32> {
        self.of(slot).next()
    }

    #[inline]
    pub fn of(&self, slot: u32) -> impl Iterator<Item = u32> {
        let first = self.firsts.get(slot as usize).and_then(|&first| self.nodes.get(first as usize));
        std::iter::successors(first, |node| self.nodes.get(node.next as usize)).map(|node| node.output)
    }

    #[inline]
    pub fn add(&mut self, slot: u32, output: u32) {
        if self.firsts.len() <= slot as usize {
            self.firsts.resize(slot as usize + 1, NONE);
        }
        if self.free == NONE {
            self.free = self.nodes.len() as u32;
            self.nodes.push(Node { output, next: NONE });
        }
        let (node, first) = (self.free, &mut self.firsts[slot as usize]);
        self.free = self.nodes[node as usize].next;
        self.nodes[node as usize] = Node { output, next: std::mem::replace(first, node) };
    }

    /// Removes an output that the slot has, by moving the first node's output into its node.
    #[inline]
    pub fn remove(&mut self, slot: u32, output: u32) {
        let first = self.firsts[slot as usize] as usize;
        let mut node = first;
        while self.nodes[node].output != output {
            node = self.nodes[node].next as usize;
        }
        self.nodes[node].output = self.nodes[first].output;
        self.firsts[slot as usize] = std::mem::replace(&mut self.nodes[first].next, self.free);
        self.free = first as u32;
    }
}
