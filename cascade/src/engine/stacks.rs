//! The stacks of `Then` facts, one for each root.
//!
//! What rules have sent is gathered until a step leaves nothing for the next. Then each fact goes on its root's stack,
//! and each stack gives its top fact. A stack that comes to a stop is kept by [`Waits`] instead.
//!
//! An entry stays in the [list](SentFacts::list) of what was sent, and a stack is a chain of ranges of that list.

use std::{iter, mem};

use super::{Hook, TickState, waits::Waits};
use crate::{
    Schema,
    base::{NONE, Sorter, Stamp},
    facts::{Sent, SentFacts},
    world::World,
};

/// A list of up to this many entries is not worth compacting.
const SHORT: usize = 1024;

pub(super) struct Stacks {
    /// Whether a rule takes `Then` or `Wait`.
    is_used: bool,
    /// The top layer of each stack, with the oldest root first. Between steps, none is empty.
    tops: Vec<Layer>,
    /// The layers that others have covered. One that is on top again leaves an empty layer here.
    covered: Vec<Layer>,
    /// How many entries at the start of the list have gone on a stack.
    stacked: usize,
    /// The list's length after its last compaction. It must grow fourfold before the next, which bounds the copying.
    compacted: usize,
    /// The last serial of each step that has ended since the stacks' last turn.
    step_ends: Vec<u32>,
    waits: Waits,
    /// Kept for its capacity.
    spare_tops: Vec<Layer>,
    sorter: Sorter<Sent>,
}

/// The entries that have gone on a stack together and are still there, from the top down.
#[derive(Clone, Copy)]
struct Layer {
    start: u32,
    end: u32,
    /// A position in [`Stacks::covered`], or [`NONE`].
    below: u32,
}

impl Layer {
    const EMPTY: Self = Self { start: 0, end: 0, below: NONE };

    /// If this top layer is used up, replaces it with the one below. Tells whether the stack has an entry left.
    #[inline]
    fn refill(&mut self, covered: &mut [Self]) -> bool {
        if self.start == self.end
            && let Some(below) = covered.get_mut(self.below as usize)
        {
            *self = mem::replace(below, Self::EMPTY);
        }
        self.start != self.end
    }

    /// Takes the top entry off the stack, and returns its place in the list.
    fn pop(&mut self, covered: &mut [Self]) -> Option<usize> {
        self.refill(covered).then(|| {
            self.start += 1;
            self.start as usize - 1
        })
    }
}

impl Stacks {
    pub fn new(schema: &Schema) -> Self {
        let is_used = schema.ports.iter().any(|port| port.usage.stacks());
        let (tops, covered, stacked, compacted, step_ends, spare_tops, sorter) = Default::default();
        Self { is_used, tops, covered, stacked, compacted, step_ends, waits: Waits::new(schema), spare_tops, sorter }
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
            state.facts.last_stacked = state.outbox.serial.get();
            if !state.outbox.sent.list.get_mut().is_empty() {
                self.push_and_pop(state, world);
            }
            self.step_ends.clear();
            if let Some(trace) = hook.trace_mut() {
                state.facts.stamps_for_next_step().for_each(|stamp| trace.note_step(stamp, state.step + 1));
            }
        } else {
            state.facts.last_stacked = 0;
            self.step_ends.push(state.outbox.serial.get());
        }
        self.waits.write(&mut state.transaction, world);
    }

    #[inline(never)]
    fn push_and_pop(&mut self, state: &mut TickState, world: &World) {
        let (list, older) = (state.outbox.sent.list.get_mut(), self.stacked);
        if list.len() > older && !self.push(list, false) {
            self.sort(&mut list[older..], &world.schema);
            self.push(list, true);
        }
        self.pop(state, world);
        let list = state.outbox.sent.list.get_mut();
        if self.tops.is_empty() {
            list.clear();
            self.covered.clear();
            (self.stacked, self.compacted) = (0, 0);
        } else if self.stacked > older && older > SHORT + 4 * self.compacted {
            self.compact(list);
        }
    }

    /// Sorts new entries by root, and each root's in the order in which they are to come off its stack.
    #[inline(never)]
    fn sort(&mut self, new: &mut [Sent], schema: &Schema) {
        let key = |&Sent { stamp, rule: number, call, .. }: &Sent| {
            // A resumed stack has no rule, and goes below all else.
            let Some(rule) = schema.rules.get(number as usize) else { return (i64::MAX, 0, (0, 0), 0, stamp.serial) };
            let step = self.step_ends.partition_point(|&end| end < stamp.serial);
            let is_on_change =
                rule.kind.has_trigger() && schema.facts()[schema.ports_of(rule)[0].index as usize].info.is_change();
            // `on_change` calls go by slot, after the calls for the facts that their step begins with and before all
            // others. So they take the last serial of the step before, and a second part above 0.
            let cause =
                if is_on_change { (self.step_ends[..step].last().map_or(0, |&end| end), call + 1) } else { (call, 0) };
            (-i64::from(rule.rule.priority), step, cause, number, stamp.serial)
        };
        self.sorter.sort(new, |sent| sent.stamp.root.into());
        for ours in new.chunk_by_mut(|a, b| a.stamp.root == b.stamp.root) {
            if !ours.is_sorted_by(is_plainly_before) {
                ours.sort_unstable_by_key(key);
            }
        }
    }

    /// Puts the new entries of `list` on their stacks, as one layer for each root. Unless they have been sorted, they
    /// must plainly be in order. If they are not, this changes nothing and returns `false`.
    #[inline(never)]
    fn push(&mut self, list: &[Sent], is_sorted: bool) -> bool {
        let (mut old, mut start, covered) = (&self.tops[..], self.stacked, self.covered.len());
        self.spare_tops.clear();
        for place in self.stacked..list.len() {
            let (sent, end) = (&list[place], place + 1);
            let root = sent.stamp.root;
            if let Some(next) = list.get(end)
                && next.stamp.root <= root
            {
                if next.stamp.root == root && (is_plainly_before(sent, next) || is_sorted) {
                    continue;
                }
                self.covered.truncate(covered);
                return false;
            }
            let mut below = NONE;
            while let Some(&top) = old.first()
                && let theirs = list[top.start as usize].stamp.root
                && theirs <= root
            {
                if theirs == root {
                    below = self.covered.len() as u32;
                    self.covered.push(top);
                } else {
                    self.spare_tops.push(top);
                }
                old = &old[1..];
            }
            self.spare_tops.push(Layer { start: start as u32, end: end as u32, below });
            start = end;
        }
        old.iter().for_each(|&top| self.spare_tops.push(top));
        mem::swap(&mut self.tops, &mut self.spare_tops);
        self.stacked = list.len();
        true
    }

    /// Moves each stack's top fact to the next step. If a stop on a living entity is above it, the stack waits instead.
    #[inline]
    fn pop(&mut self, state: &mut TickState, world: &World) {
        let mut stack = 0;
        while let Some(top) = self.tops.get(stack) {
            let (list, bins) = (&state.outbox.sent.list.get_mut()[..], &mut state.outbox.sent.bins);
            let first = list[top.start as usize];
            if first.is_stop() {
                stack += usize::from(!self.pop_stop(stack, &mut state.outbox.sent, world));
                continue;
            }
            // Neighbouring stacks tend to give the same type of fact, so those move together.
            let (bin, next_step) = (&mut bins[first.fact as usize], state.facts.for_next_step(first.fact));
            stack += bin.move_while(next_step, &mut self.tops[stack..], |top| {
                let sent = Some(&list[top.start as usize]).filter(|sent| sent.fact == first.fact && !sent.is_stop())?;
                top.start += 1;
                Some((&sent.stamp, sent.row))
            });
        }
        self.tops.retain_mut(|top| top.refill(&mut self.covered));
    }

    /// Pops a stop. The rest of the stack waits if the stop's entity is alive. Tells whether an entry is left.
    #[cold]
    fn pop_stop(&mut self, stack: usize, sent: &mut SentFacts, world: &World) -> bool {
        let (list, top) = (sent.list.get_mut(), &mut self.tops[stack]);
        let mut entries = iter::from_fn(|| top.pop(&mut self.covered)).map(|place| list[place]);
        if let Some(stop) = entries.next().filter(|stop| world.entities.is_alive(stop.stamp.entity)) {
            self.waits.stop(stop, entries, &mut sent.bins, world);
        }
        top.refill(&mut self.covered)
    }

    /// Removes the entries that have come off their stacks from `list`, and leaves each stack as one layer.
    #[inline(never)]
    fn compact(&mut self, list: &mut Vec<Sent>) {
        for top in &mut self.tops {
            let start = (list.len() - self.stacked) as u32;
            while let Some(place) = top.pop(&mut self.covered) {
                list.push(list[place]);
            }
            *top = Layer { start, end: (list.len() - self.stacked) as u32, below: NONE };
        }
        list.drain(..self.stacked);
        self.covered.clear();
        (self.stacked, self.compacted) = (list.len(), list.len());
    }

    /// The stamps of what is on the stacks or on its way there, in no order.
    pub fn stamps(&self, sent: &mut SentFacts) -> impl Iterator<Item = Stamp> {
        let list = sent.list.get_mut();
        let stacked = self.tops.iter().chain(&self.covered).flat_map(|layer| layer.start as usize..layer.end as usize);
        stacked.chain(self.stacked..list.len()).map(|place| list[place].stamp)
    }

    /// Forgets a try that has stopped.
    pub fn clear(&mut self) {
        self.tops.clear();
        self.covered.clear();
        self.step_ends.clear();
        (self.stacked, self.compacted) = (0, 0);
        self.waits.clear();
    }
}

/// Whether two entries of one root come in the order in which they were sent, as far as that shows without their keys.
#[inline]
fn is_plainly_before(earlier: &Sent, later: &Sent) -> bool {
    earlier.rule == later.rule && earlier.call <= later.call
}
