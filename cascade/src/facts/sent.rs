//! What rules have sent through `Then` and `Wait`, until it goes on its root's stack.

use std::cell::RefCell;

use crate::{
    Schema,
    base::{NONE, Stamp},
    storage::Bin,
};

#[derive(Default)]
pub(crate) struct SentFacts {
    /// By fact, the values of the facts that are in `list` or on a stack. Empty if no rule takes `Then` or `Wait`.
    pub bins: Vec<Bin>,
    pub list: RefCell<Vec<Sent>>,
    /// How many steps have ended since the list last went on the stacks.
    pub step: u32,
    /// The serial of the running step's first `Changed` fact.
    pub first_change: u32,
}

/// A fact or a stop, with the key that orders it among the others of its root.
#[derive(Clone, Copy)]
pub(crate) struct Sent {
    pub stacked: Stacked,
    pub turn: Turn,
}

/// The sort key of a sent fact. The least comes off its stack first, and equal keys go in the order of sending.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Turn {
    /// Falls as the rule's priority rises.
    pub rank: u32,
    pub step: u32,
    /// The serial of the call's cause. All `on_change` calls of a step have the same `cause`, and differ in `slot`.
    pub cause: u32,
    pub slot: u32,
    /// Rules are numbered in the order of their names.
    pub rule: u32,
}

/// A fact in its bin, or a stop that waits for such a fact on the stamp's entity.
#[derive(Clone, Copy)]
pub(crate) struct Stacked {
    pub stamp: Stamp,
    pub fact: u32,
    /// [`NONE`] for a stop.
    pub row: u32,
}

impl Stacked {
    #[inline]
    pub fn is_stop(self) -> bool {
        self.row == NONE
    }
}

impl SentFacts {
    pub fn new(schema: &Schema) -> Self {
        let is_used = schema.ports.iter().any(|port| port.usage.stacks());
        let bins = schema.facts().iter().filter(|_| is_used).map(|fact| Bin::new(&fact.info.shape)).collect();
        Self { bins, ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.bins.iter_mut().for_each(Bin::clear);
        self.list.get_mut().clear();
        self.step = 0;
    }
}
