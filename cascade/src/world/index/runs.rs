//! Short arrays that share one allocation.

use std::{
    mem,
    ops::{Index, IndexMut, Range},
};

use crate::{
    Entity,
    base::{NONE, clone_fields},
    storage::prefetch,
};

/// An entity, and what an index keeps beside it.
pub(super) type Member<P> = (Entity, P);

/// An array in [`Runs`]. Its block has room for its length, rounded up to a power of two.
#[derive(Clone, Copy)]
pub(super) struct Run {
    start: u32,
    len: u32,
}

impl Run {
    pub const EMPTY: Self = Self { start: 0, len: 0 };
    /// The greatest length, which bounds what a change must move.
    pub const FULL: usize = 32;

    #[inline]
    pub fn len(self) -> usize {
        self.len as usize
    }

    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len()
    }
}

pub(super) struct Runs<P> {
    members: Vec<Member<P>>,
    /// By size class, the first free block. A free block links to the next through the slot of its first member.
    free: [u32; Run::FULL.ilog2() as usize + 1],
}

impl<P> Default for Runs<P> {
    fn default() -> Self {
        Self { members: Vec::new(), free: [NONE; _] }
    }
}

clone_fields!([P: Clone] Runs<P>: members, free);

impl<P: Clone> Runs<P> {
    /// Adds a member to a run that is not full.
    pub fn insert(&mut self, run: &mut Run, position: usize, member: Member<P>) {
        self.resize(run, run.len() + 1, &member);
        self[*run][position..].iter_mut().fold(member, |carried, place| mem::replace(place, carried));
    }

    pub fn remove(&mut self, run: &mut Run, position: usize) {
        let (last, later) = self[*run][position..].split_last_mut().expect("the member is in the run");
        let removed = later.iter_mut().rfold(last.clone(), |carried, place| mem::replace(place, carried));
        self.resize(run, run.len() - 1, &removed);
    }

    /// Moves the upper half to a new run.
    pub fn halve(&mut self, run: &mut Run) -> Run {
        let (mut upper, half, filler) = (Run::EMPTY, run.len() / 2, self[*run][0].clone());
        self.resize(&mut upper, run.len() - half, &filler);
        self.copy(run.range().start + half..run.range().end, upper.start);
        self.resize(run, half, &filler);
        upper
    }

    /// Any new places get clones of `filler`, since `P` has no default.
    #[inline]
    fn resize(&mut self, run: &mut Run, len: usize, filler: &Member<P>) {
        let old = mem::replace(run, Run { len: len as u32, ..*run });
        if class(len) != class(old.len()) {
            self.change_block(run, old, filler);
        }
    }

    fn change_block(&mut self, run: &mut Run, old: Run, filler: &Member<P>) {
        run.start = class(run.len()).map_or(0, |class| self.take_block(class, filler));
        self.copy(Run { len: old.len.min(run.len), ..old }.range(), run.start);
        if let Some(class) = class(old.len()) {
            self.members[old.start as usize].0 = Entity::new(mem::replace(&mut self.free[class], old.start), 1);
        }
    }

    /// Copies members to another block.
    fn copy(&mut self, from: Range<usize>, to: u32) {
        for (from, to) in from.zip(to as usize..) {
            self.members[to] = self.members[from].clone();
        }
    }

    fn take_block(&mut self, class: usize, filler: &Member<P>) -> u32 {
        if let Some((next, _)) = self.members.get(self.free[class] as usize) {
            return mem::replace(&mut self.free[class], next.slot());
        }
        let start = self.members.len();
        self.members.resize(start + (1 << class), filler.clone());
        u32::try_from(start).expect("an index has fewer than 2^32 places")
    }
}

impl<P> Runs<P> {
    /// Starts to load the first members.
    #[inline]
    pub fn prefetch(&self, run: Run) {
        let first = self.members.as_ptr().wrapping_add(run.start as usize);
        // A fixed number of lines, since a loop over the length would be mispredicted.
        (0..3).for_each(|line| prefetch(first.wrapping_byte_add(64 * line)));
    }
}

/// The size class of a run of `len` members: the base-2 logarithm of its block's capacity.
#[inline]
fn class(len: usize) -> Option<usize> {
    (len > 0).then(|| (2 * len - 1).ilog2() as usize)
}

impl<P> Index<Run> for Runs<P> {
    type Output = [Member<P>];

    #[inline]
    fn index(&self, run: Run) -> &[Member<P>] {
        &self.members[run.range()]
    }
}

impl<P> IndexMut<Run> for Runs<P> {
    #[inline]
    fn index_mut(&mut self, run: Run) -> &mut [Member<P>] {
        &mut self.members[run.range()]
    }
}
