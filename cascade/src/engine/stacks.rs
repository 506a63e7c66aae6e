//! The stacks of `Then` facts, one for each root.
//!
//! What rules have sent is gathered until a step leaves nothing for the next. Then each fact goes on its root's stack,
//! and each stack gives its top fact. A stack that comes to a stop is kept by [`Waits`] instead.

use std::mem;

use super::{Hook, TickState, trace::Trace, waits::Waits};
use crate::{
    Schema,
    base::{NONE, Pool, Sorter, Stamp},
    facts::{Sent, Stacked},
    world::World,
};

pub(super) struct Stacks {
    /// Whether a rule takes `Then` or `Wait`.
    is_used: bool,
    /// Each root that has a stack, oldest first, with its top node.
    tops: Vec<(u32, u32)>,
    nodes: Pool<Node>,
    waits: Waits,
    /// Kept for its capacity.
    spare_tops: Vec<(u32, u32)>,
    sorter: Sorter<Sent>,
}

struct Node {
    stacked: Stacked,
    below: u32,
}

impl Stacks {
    pub fn new(schema: &Schema) -> Self {
        let is_used = schema.ports.iter().any(|port| port.usage.stacks());
        let (tops, nodes, spare_tops, sorter) = Default::default();
        Self { is_used, tops, nodes, waits: Waits::new(schema), spare_tops, sorter }
    }

    /// Before a step's write, resumes the waiting stacks that the step's facts answer.
    #[inline]
    pub fn resume(&mut self, state: &mut TickState, world: &World, hook: &mut impl Hook) {
        if self.is_used {
            self.waits.resume(state, world, hook.trace_mut());
        }
    }

    /// After a step's write, gives the next step the top fact of each stack, unless that step has facts already.
    #[inline]
    pub fn advance(&mut self, state: &mut TickState, world: &mut World, hook: &mut impl Hook) {
        if !self.is_used {
            return;
        }
        if state.facts.waiting.is_empty() {
            (state.outbox.sent.step, state.facts.last_stacked) = (0, state.outbox.serial.get());
            self.pop_all(state, world, hook.trace_mut());
        } else {
            (state.outbox.sent.step, state.facts.last_stacked) = (state.outbox.sent.step + 1, 0);
        }
        self.waits.write(&mut state.transaction, world);
    }

    #[inline(never)]
    fn pop_all(&mut self, state: &mut TickState, world: &World, mut trace: Option<&mut Trace>) {
        let mut sent = mem::take(state.outbox.sent.list.get_mut());
        self.sorter.sort(&mut sent, |sent| sent.stacked.stamp.root.into());
        let mut tops = mem::replace(&mut self.tops, mem::take(&mut self.spare_tops));
        let (mut old, mut new) = (&tops[..], &mut sent[..]);
        loop {
            let root = match (old.first(), new.first()) {
                (Some(&(root, _)), Some(sent)) => root.min(sent.stacked.stamp.root),
                (Some(&(root, _)), None) => root,
                (None, Some(sent)) => sent.stacked.stamp.root,
                (None, None) => break,
            };
            let mut top = NONE;
            if let [(theirs, node), rest @ ..] = old
                && *theirs == root
            {
                (top, old) = (*node, rest);
            }
            let count = new.iter().take_while(|sent| sent.stacked.stamp.root == root).count();
            let ours = new.split_off_mut(..count).expect("they have been counted");
            // The list is in serial order, which is already right if all the facts have the same turn, as in one call.
            if !ours.is_sorted_by(|a, b| a.turn == b.turn) {
                ours.sort_unstable_by_key(|sent| (sent.turn, sent.stacked.stamp.serial));
            }
            for sent in ours.iter().skip(1).rev() {
                top = self.nodes.insert(Node { stacked: sent.stacked, below: top });
            }
            if let Some(fact) = self.first_fact(ours.first().map(|sent| sent.stacked), &mut top, state, world) {
                let value = state.outbox.sent.bins[fact.fact as usize].take(fact.row);
                state.facts.for_next_step(fact.fact).push(fact.stamp, value);
                trace.iter_mut().for_each(|trace| trace.note_step(fact.stamp, state.step + 1));
            }
            self.tops.extend((top != NONE).then_some((root, top)));
        }
        sent.clear();
        tops.clear();
        (*state.outbox.sent.list.get_mut(), self.spare_tops) = (sent, tops);
    }

    /// Takes the top fact of the stack that consists of `first` and then the nodes from `top` down. If a stop on a
    /// living entity is above that fact, the stack begins to wait and this returns `None`.
    #[inline]
    fn first_fact(
        &mut self,
        mut first: Option<Stacked>,
        top: &mut u32,
        state: &mut TickState,
        world: &World,
    ) -> Option<Stacked> {
        let mut pop = || {
            let node = (*top != NONE).then(|| self.nodes.remove(*top))?;
            *top = node.below;
            Some(node.stacked)
        };
        loop {
            let stacked = first.take().or_else(&mut pop)?;
            if !stacked.is_stop() {
                return Some(stacked);
            }
            if world.entities.is_alive(stacked.stamp.entity) {
                self.waits.stop(stacked, std::iter::from_fn(pop), &mut state.outbox.sent, world);
                return None;
            }
        }
    }

    /// The stamps of what is on the stacks, in no order.
    pub fn stamps(&self) -> impl Iterator<Item = Stamp> {
        self.nodes.iter().map(|node| node.stacked.stamp)
    }

    /// Forgets a try that has stopped.
    pub fn clear(&mut self) {
        self.tops.clear();
        self.nodes = Pool::default();
        self.waits.clear();
    }
}
