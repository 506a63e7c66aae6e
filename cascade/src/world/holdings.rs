//! Which outputs each entity has, so that destroying an entity need not ask every store.

use std::mem;

use crate::{
    base::{NONE, Pool, clone_fields},
    storage::prefetch,
};

#[derive(Default)]
pub(super) struct Holdings {
    by_slot: Vec<Held>,
    nodes: Pool<Node>,
}

clone_fields!([] Holdings: by_slot, nodes);

/// A slot's first few outputs are kept inline, which spares cache misses. The others are in a linked list.
#[derive(Clone, Copy)]
struct Held {
    /// Any entry may be [`NONE`].
    near: [u32; 3],
    first: u32,
}

const NOTHING: Held = Held { near: [NONE; _], first: NONE };

#[derive(Clone, Copy)]
struct Node {
    output: u32,
    next: u32,
}

impl Holdings {
    #[inline]
    pub fn of(&self, slot: u32) -> impl Iterator<Item = u32> {
        let held = self.by_slot.get(slot as usize).unwrap_or(&NOTHING);
        let nodes = std::iter::successors(self.nodes.get(held.first), |node| self.nodes.get(node.next));
        held.near.iter().copied().filter(|&output| output != NONE).chain(nodes.map(|node| node.output))
    }

    pub fn shrink(&mut self) {
        let old = mem::take(self);
        (0..old.by_slot.len() as u32).for_each(|slot| old.of(slot).for_each(|output| self.add(slot, output)));
    }

    /// Starts to load the slot's inline outputs.
    #[inline]
    pub fn prefetch(&self, slot: u32) {
        prefetch(self.by_slot.as_ptr().wrapping_add(slot as usize));
    }

    #[inline]
    pub fn add(&mut self, slot: u32, output: u32) {
        if self.by_slot.len() <= slot as usize {
            self.by_slot.resize(slot as usize + 1, NOTHING);
        }
        let held = &mut self.by_slot[slot as usize];
        match held.near.iter_mut().find(|place| **place == NONE) {
            Some(place) => *place = output,
            None => held.first = self.nodes.insert(Node { output, next: held.first }),
        }
    }

    /// Removes any one output of the slot.
    #[inline]
    pub fn pop(&mut self, slot: u32) -> Option<u32> {
        let held = self.by_slot.get_mut(slot as usize)?;
        if let Some(place) = held.near.iter_mut().find(|place| **place != NONE) {
            return Some(mem::replace(place, NONE));
        }
        let node = (held.first != NONE).then(|| self.nodes.remove(held.first))?;
        held.first = node.next;
        Some(node.output)
    }

    /// Removes an output that the slot has, by moving another into its place.
    pub fn remove(&mut self, slot: u32, output: u32) {
        let other = self.pop(slot).expect("the slot has an output");
        if other == output {
            return;
        }
        let held = &mut self.by_slot[slot as usize];
        if let Some(place) = held.near.iter_mut().find(|place| **place == output) {
            return *place = other;
        }
        let mut node = held.first;
        while self.nodes[node].output != output {
            node = self.nodes[node].next;
        }
        self.nodes[node].output = other;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_output_can_be_removed_wherever_it_is_kept() {
        for first in 0..7 {
            let (mut holdings, mut expected) = (Holdings::default(), Vec::from_iter(0..7));
            expected.iter().for_each(|&output| holdings.add(1, output));
            for output in (first..).step_by(3).map(|output| output % 7).take(7) {
                holdings.remove(1, output);
                expected.retain(|&other| other != output);
                let mut held = Vec::from_iter(holdings.of(1));
                held.sort_unstable();
                assert_eq!(held, expected);
            }
            assert_eq!(holdings.pop(1), None);
        }
    }
}
