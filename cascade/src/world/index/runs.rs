//! Short arrays that share one allocation.

use std::ops::{Index, IndexMut, Range};

use crate::{Entity, base::NONE};

/// An entity, and what an index keeps beside it.
pub(super) type Member<P> = (Entity, P);

/// An array in [`Runs`]. Its block has room for the next power of two.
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
    /// By size class, the first unused block. The slot of its first member is the next.
    free: [u32; Run::FULL.ilog2() as usize + 1],
}

impl<P> Default for Runs<P> {
    fn default() -> Self {
        Self { members: Vec::new(), free: [NONE; _] }
    }
}

impl<P: Copy + Default> Runs<P> {
    /// Adds a member to a run that is not full.
    pub fn insert(&mut self, run: &mut Run, position: usize, member: Member<P>) {
        self.resize(run, run.len() + 1);
        let members = &mut self[*run];
        members.copy_within(position..run.len() - 1, position + 1);
        members[position] = member;
    }

    pub fn remove(&mut self, run: &mut Run, position: usize) {
        self[*run].copy_within(position + 1.., position);
        self.resize(run, run.len() - 1);
    }

    /// Moves the upper half to a new run.
    pub fn halve(&mut self, run: &mut Run) -> Run {
        let (mut upper, half) = (Run::EMPTY, run.len() / 2);
        self.resize(&mut upper, run.len() - half);
        self.members.copy_within(run.range().start + half..run.range().end, upper.start as usize);
        self.resize(run, half);
        upper
    }

    fn resize(&mut self, run: &mut Run, len: usize) {
        let class = |len: usize| (len > 0).then(|| len.next_power_of_two().ilog2() as usize);
        let old = std::mem::replace(run, Run { len: len as u32, ..*run });
        if class(len) == class(old.len()) {
            return;
        }
        run.start = class(len).map_or(0, |class| self.take_block(class));
        self.members.copy_within(Run { len: old.len.min(run.len), ..old }.range(), run.start as usize);
        if let Some(class) = class(old.len()) {
            self.members[old.start as usize].0 = Entity::new(std::mem::replace(&mut self.free[class], old.start), 1);
        }
    }

    fn take_block(&mut self, class: usize) -> u32 {
        if let Some((next, _)) = self.members.get(self.free[class] as usize) {
            return std::mem::replace(&mut self.free[class], next.slot());
        }
        let start = self.members.len();
        self.members.resize(start + (1 << class), (Entity::GLOBAL, P::default()));
        u32::try_from(start).expect("an index has fewer than 2^32 places")
    }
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
