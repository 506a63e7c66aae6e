//! Lists of entities in slot order, so that what a look-up gives depends on the state and not on its history.
//!
//! A short list is one array, or *run*, which is quick to read. A long list is cut into several runs in a search
//! tree, so that a change costs `log n`. No list has an allocation of its own.

use super::{
    runs::{Member, Run, Runs},
    treaps::Treaps,
};
use crate::{
    Entity,
    base::{NONE, clone_fields},
};

/// A list in [`Lists`].
#[derive(Clone, Copy)]
pub(super) struct List {
    len: u32,
    /// The members whose slots are below all those in the tree.
    first: Run,
    tree: u32,
}

impl List {
    pub const EMPTY: Self = Self { len: 0, first: Run::EMPTY, tree: NONE };

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }
}

/// Stores many lists. Each entity in them has a payload `P`.
pub(super) struct Lists<P> {
    runs: Runs<P>,
    treaps: Treaps,
}

impl<P> Default for Lists<P> {
    fn default() -> Self {
        Self { runs: Runs::default(), treaps: Treaps::default() }
    }
}

clone_fields!([P: Clone] Lists<P>: runs, treaps);

impl<P> Lists<P> {
    #[inline]
    pub fn members(&self, list: List) -> Members<'_, P> {
        let later = list.len as usize - list.first.len();
        Members { run: self.runs[list.first].iter(), lists: Some(self), tree: list.tree, from: 0, later }
    }

    /// All the members, if they are in one run.
    #[inline]
    pub fn only_run(&self, list: List) -> Option<&[Member<P>]> {
        (list.tree == NONE).then(|| &self.runs[list.first])
    }

    /// Starts to load the first members.
    #[inline]
    pub fn prefetch(&self, list: List) {
        self.runs.prefetch(list.first);
    }
}

impl<P: Clone> Lists<P> {
    pub fn insert(&mut self, list: &mut List, entity: Entity, payload: P) {
        let run = self.treaps.around(list.tree, entity.slot()).map_or(&mut list.first, |(_, run)| run);
        self.runs.insert(run, position(&self.runs[*run], entity), (entity, payload));
        list.len += 1;
        if run.len() == Run::FULL {
            let upper = self.runs.halve(run);
            self.treaps.insert(&mut list.tree, self.runs[upper][0].0.slot(), upper);
        }
    }

    /// Removes a member.
    pub fn remove(&mut self, list: &mut List, entity: Entity) {
        let (from, run) = self.treaps.around(list.tree, entity.slot()).unwrap_or((NONE, &mut list.first));
        self.runs.remove(run, position(&self.runs[*run], entity));
        list.len -= 1;
        if run.len() == 0 && from != NONE {
            self.treaps.remove(&mut list.tree, from);
        }
    }

    /// Changes the payload of a member.
    #[inline]
    pub fn set(&mut self, list: List, entity: Entity, payload: P) {
        let run = self.treaps.around(list.tree, entity.slot()).map_or(list.first, |(_, run)| *run);
        let members = &mut self.runs[run];
        members[position(members, entity)].1 = payload;
    }
}

/// Where `entity` is or belongs.
#[inline]
fn position<P>(members: &[Member<P>], entity: Entity) -> usize {
    members.partition_point(|(member, _)| member.slot() < entity.slot())
}

/// Iterates over a list.
pub(super) struct Members<'a, P> {
    run: std::slice::Iter<'a, Member<P>>,
    lists: Option<&'a Lists<P>>,
    /// The runs still to come are those in `tree` that start above the slot `from`.
    tree: u32,
    from: u32,
    /// How many members the runs still to come have.
    later: usize,
}

impl<P> Default for Members<'_, P> {
    #[inline]
    fn default() -> Self {
        Self { run: [].iter(), lists: None, tree: NONE, from: 0, later: 0 }
    }
}

impl<'a, P> Members<'a, P> {
    /// Takes the rest of the current run, or else the next run. That is fewer than [`Run::FULL`] members.
    #[inline]
    pub fn next_run(&mut self) -> Option<&'a [Member<P>]> {
        self.refill()?;
        Some(std::mem::take(&mut self.run).as_slice())
    }

    #[inline]
    fn refill(&mut self) -> Option<()> {
        if self.run.len() == 0 {
            let lists = self.lists.filter(|_| self.later > 0)?;
            let (from, run) = lists.treaps.above(self.tree, self.from)?;
            (self.run, self.from, self.later) = (lists.runs[run].iter(), from, self.later - run.len());
        }
        Some(())
    }
}

impl<'a, P> Iterator for Members<'a, P> {
    type Item = &'a Member<P>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.refill()?;
        self.run.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.run.len() + self.later;
        (len, Some(len))
    }
}

impl<P> ExactSizeIterator for Members<'_, P> {}
