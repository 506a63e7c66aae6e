//! Search trees of runs, whose nodes share one pool. A tree is known by its root, or [`NONE`].

use super::runs::Run;
use crate::base::{NONE, Pool, clone_fields};

#[derive(Default)]
pub(super) struct Treaps(Pool<Node>);

clone_fields!([] Treaps: 0);

#[derive(Clone, Copy)]
struct Node {
    /// The run covers the slots from `from` up to the next node's `from`.
    from: u32,
    run: Run,
    /// The subtrees of lower and of higher slots.
    children: [u32; 2],
}

impl Treaps {
    /// The `from` and run of the node that covers `slot`. `None` if `slot` is below every node.
    #[inline]
    pub fn around(&mut self, tree: u32, slot: u32) -> Option<(u32, &mut Run)> {
        let [below, _] = self.neighbours(tree, slot);
        self.0.get_mut(below).map(|node| (node.from, &mut node.run))
    }

    /// The `from` and run of the first node that starts above `slot`.
    pub fn above(&self, tree: u32, slot: u32) -> Option<(u32, Run)> {
        let [_, above] = self.neighbours(tree, slot);
        self.0.get(above).map(|node| (node.from, node.run))
    }

    pub fn insert(&mut self, tree: &mut u32, from: u32, run: Run) {
        let new = self.0.insert(Node { from, run, children: [NONE; 2] });
        let [lower, higher] = self.split(*tree, from);
        let lower = self.merge(lower, new);
        *tree = self.merge(lower, higher);
    }

    pub fn remove(&mut self, tree: &mut u32, from: u32) {
        let [lower, rest] = self.split(*tree, from);
        let [node, higher] = self.split(rest, from + 1);
        self.0.remove(node);
        *tree = self.merge(lower, higher);
    }

    /// The last node with `from <= slot`, and the first with `from > slot`.
    #[inline]
    fn neighbours(&self, mut tree: u32, slot: u32) -> [u32; 2] {
        let mut found = [NONE; 2];
        while let Some(node) = self.0.get(tree) {
            let side = usize::from(node.from > slot);
            (found[side], tree) = (tree, node.children[1 - side]);
        }
        found
    }

    /// Splits the tree into the nodes that start below `slot`, and the others.
    fn split(&mut self, tree: u32, slot: u32) -> [u32; 2] {
        let Some(root) = self.0.get(tree) else { return [NONE; 2] };
        // The root goes to one side, and its child that faces the other side is split.
        let facing = usize::from(root.from < slot);
        let mut parts = self.split(root.children[facing], slot);
        self.0[tree].children[facing] = std::mem::replace(&mut parts[1 - facing], tree);
        parts
    }

    fn merge(&mut self, lower: u32, higher: u32) -> u32 {
        let (Some(low), Some(high)) = (self.0.get(lower), self.0.get(higher)) else { return lower.min(higher) };
        if low.weight() > high.weight() {
            self.0[lower].children[1] = self.merge(low.children[1], higher);
            lower
        } else {
            self.0[higher].children[0] = self.merge(lower, high.children[0]);
            higher
        }
    }
}

impl Node {
    /// A pseudo-random priority, which keeps the treap shallow.
    fn weight(&self) -> u64 {
        crate::schema::mix(0, self.from.into())
    }
}
