//! What rules have sent through `Then` and `Wait`, until it comes off its stack.

use std::cell::RefCell;

use crate::{
    Schema,
    base::{NONE, Stamp},
    storage::Bin,
};

#[derive(Default)]
pub(crate) struct SentFacts {
    /// By fact, the values of the facts in `list`. Empty if no rule takes `Then` or `Wait`.
    pub bins: Vec<Bin>,
    /// What has gone on the stacks, and then what has been sent since.
    pub list: RefCell<Vec<Sent>>,
}

/// A fact in its bin, or a stop that waits for such a fact on the stamp's entity.
#[derive(Clone, Copy)]
pub(crate) struct Sent {
    pub stamp: Stamp,
    pub fact: u32,
    /// [`NONE`] for a stop.
    pub row: u32,
    /// The rule that has sent it, or [`NONE`] if it is from a resumed stack.
    pub rule: u32,
    /// Orders the rule's calls in one step: the serial of the cause or, in an `on_change` rule, the entity's slot.
    pub call: u32,
}

impl Sent {
    #[inline]
    pub fn is_stop(&self) -> bool {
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
    }
}
