//! The facts of one type, by entity.
//!
//! An entity's rows are known by the newest of them, their *leader*. While no entity has two, that is
//! all. Otherwise they form a ring, which one pass builds and later rounds can extend.

use std::{hint::select_unpredictable, mem};

use super::{Budget, Paused};
use crate::{
    Entity, Order,
    base::{NONE, ScratchMap, Stamp},
    storage::Heads,
};

/// Numbers the entities that have grouped facts in this tick, from 1. All others have the id 0.
///
/// Maps by id are as small as the tick, however large the world is.
#[derive(Default)]
pub(crate) struct EntityIds {
    /// By slot, the id less one.
    by_slot: ScratchMap,
    count: u32,
    /// Those of the last chunk that was assigned.
    chunk: Vec<u32>,
}

impl EntityIds {
    /// Gives the id of the entity in a slot.
    #[inline]
    pub fn reader(&self) -> impl Fn(u32) -> u32 + Copy {
        let by_slot = self.by_slot.reader();
        move |slot| by_slot(slot).wrapping_add(1)
    }

    /// One more than the greatest id.
    #[inline]
    pub fn end(&self) -> usize {
        self.count as usize + 1
    }

    /// Makes room for the slots below `slots`.
    #[inline]
    pub fn reserve(&mut self, slots: usize) {
        self.by_slot.reserve(slots, usize::MAX);
    }

    /// Gives each stamp's entity an id if it has none. Returns the ids, and their [`end`](Self::end).
    #[inline]
    pub fn assign(&mut self, stamps: Heads<'_, Stamp>) -> (&[u32], usize) {
        let (mut by_slot, mut count) = (self.by_slot.writer(), self.count);
        if self.chunk.len() < stamps.len() {
            self.chunk.resize(stamps.len(), 0);
        }
        let ids = &mut self.chunk[..stamps.len()];
        for (row, id) in ids.iter_mut().enumerate() {
            let old = by_slot.update(stamps.get(row).entity.slot(), |old| old.min(count));
            *id = old.min(count) + 1;
            count += u32::from(old > count);
        }
        self.count = count;
        (ids, count as usize + 1)
    }

    #[inline]
    pub fn clear(&mut self) {
        if self.count > 0 {
            self.by_slot.clear(mem::take(&mut self.count));
        }
    }
}

/// The rows of one entity, oldest first.
#[derive(Clone, Copy, Default)]
pub(crate) struct Group {
    pub first: u32,
    pub last: u32,
    pub len: u32,
}

impl Group {
    /// The group that `leader` stands for. Without links it is that row alone. [`NONE`] gives none.
    #[inline]
    pub fn of(leader: u32, links: &[Link]) -> Self {
        match links.get(leader as usize) {
            Some(link) => Self { first: link.next, last: leader, len: link.len },
            None => Self { first: leader, last: leader, len: u32::from(leader != NONE) },
        }
    }

    #[inline]
    pub fn members(self, links: &[Link]) -> Members<'_> {
        Members { links, row: self.first, left: self.len }
    }
}

/// One for each row.
#[derive(Clone, Copy, Default)]
pub(crate) struct Link {
    /// The entity's next row. After the leader comes the oldest.
    next: u32,
    /// In a leader, how many rows the ring has. Otherwise 0.
    pub len: u32,
}

/// Added to the `len` of a ring that is out of order, until it is sorted.
const UNSORTED: u32 = 1 << 31;

/// Iterates over a [`Group`].
#[derive(Clone)]
pub(crate) struct Members<'a> {
    links: &'a [Link],
    row: u32,
    left: u32,
}

impl Iterator for Members<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        self.left = self.left.checked_sub(1)?;
        let next = self.links.get(self.row as usize).map_or(NONE, |link| link.next);
        Some(mem::replace(&mut self.row, next))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left as usize, Some(self.left as usize))
    }
}

#[derive(Default)]
pub(crate) struct Groups {
    /// By entity id.
    leaders: ScratchMap,
    /// Empty while no entity has two rows.
    links: Vec<Link>,
    /// The rows below it are grouped.
    len: u32,
    /// The greatest root among the linked rows. While no row has a lesser, every ring is in order.
    newest: u32,
    /// The ids whose rings are out of order.
    unsorted: Vec<u32>,
    sorting: Vec<(Order, u32)>,
}

impl Groups {
    #[inline]
    pub fn len(&self) -> u32 {
        self.len
    }

    #[inline]
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// Gives the leader of an entity id, or [`NONE`].
    #[inline]
    pub fn leaders(&self) -> impl Fn(u32) -> u32 + Copy {
        self.leaders.reader()
    }

    /// The leader of any handle among `stamps`, which are the grouped rows, or [`NONE`].
    #[inline]
    pub fn leader_of(&self, entity: Entity, stamps: Heads<'_, Stamp>, ids: &EntityIds) -> u32 {
        let leader = self.leaders.get(ids.reader()(entity.slot()));
        if stamps.try_get(leader as usize).is_some_and(|stamp| stamp.entity == entity) { leader } else { NONE }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.leaders.clear(mem::take(&mut self.len));
        self.links.clear();
        self.unsorted.clear();
    }

    /// Groups the rows of `stamps` that are new since the last call.
    pub fn extend(
        &mut self,
        stamps: Heads<'_, Stamp>,
        ids: &mut EntityIds,
        budget: &mut impl Budget,
    ) -> Result<(), Paused> {
        while let left @ 1.. = stamps.len() as u32 - self.len {
            let count = budget.allowance()?.min(left);
            self.add_chunk(stamps, count, ids);
            budget.spend(count);
        }
        while !self.unsorted.is_empty() {
            let allowance = budget.allowance()?;
            budget.spend(self.sort_rings(stamps, allowance));
        }
        self.leaders.reserve(ids.end(), stamps.len());
        Ok(())
    }

    fn add_chunk(&mut self, stamps: Heads<'_, Stamp>, count: u32, ids: &mut EntityIds) {
        let (start, end) = (self.len, self.len + count);
        let (ids, id_end) = ids.assign(stamps.take(end as usize).skip(start as usize));
        self.leaders.reserve(id_end, stamps.len());
        let alone = if self.links.is_empty() { self.add_while_alone(start, ids) } else { 0 };
        if alone < ids.len() {
            self.link(stamps.take(end as usize), &ids[alone..]);
        }
        self.len = end;
    }

    /// Adds the rows from `start` on, up to the first whose entity has one already. Returns how many.
    #[inline]
    fn add_while_alone(&mut self, start: u32, ids: &[u32]) -> usize {
        let mut leaders = self.leaders.writer();
        for (row, &id) in (start..).zip(ids) {
            let old = leaders.update(id, |_| row);
            if old != NONE {
                leaders.update(id, |_| old);
                return (row - start) as usize;
            }
        }
        ids.len()
    }

    /// Adds the last `ids.len()` of `stamps` to their entities' rings.
    #[inline(never)]
    fn link(&mut self, stamps: Heads<'_, Stamp>, ids: &[u32]) {
        let start = stamps.len() - ids.len();
        if self.links.is_empty() {
            self.links.extend((0..start as u32).map(|row| Link { next: row, len: 1 }));
            self.newest = stamps.take(start).iter().map(|stamp| stamp.root).max().unwrap_or(0);
        }
        self.links.resize(stamps.len(), Link::default());
        let (mut leaders, rings, mut newest) = (self.leaders.writer(), &mut self.links[..stamps.len()], self.newest);
        for (row, &id) in (start..rings.len()).zip(ids) {
            // An entity's first row takes over from itself, which spares a branch that nothing can predict.
            let last = leaders.update(id, |_| row as u32);
            let last = select_unpredictable(last == NONE, row, last as usize);
            rings[row].next = row as u32;
            let Link { next, mut len } = mem::replace(&mut rings[last], Link { next: row as u32, len: 0 });
            let root = stamps.get(row).root;
            if root >= newest {
                newest = root;
            } else if len < UNSORTED && root < stamps.get(last).root {
                len += UNSORTED;
                push_cold(&mut self.unsorted, id);
            }
            rings[row] = Link { next, len: len + 1 };
        }
        self.newest = newest;
    }

    /// Sorts rings of about `rows` rows in all, and returns how many rows they had.
    fn sort_rings(&mut self, stamps: Heads<'_, Stamp>, rows: u32) -> u32 {
        let Self { links, leaders, unsorted, sorting, .. } = self;
        let mut work = 0;
        while work < rows
            && let Some(id) = unsorted.pop()
        {
            let leader = leaders.get(id);
            links[leader as usize].len -= UNSORTED;
            let group = Group::of(leader, links);
            sorting.clear();
            sorting.extend(group.members(links).map(|row| (stamps.get(row as usize).order(), row)));
            sorting.sort_unstable();
            for pair in sorting.windows(2) {
                links[pair[0].1 as usize] = Link { next: pair[1].1, len: 0 };
            }
            let (first, last) = (sorting[0].1, sorting[sorting.len() - 1].1);
            links[last as usize] = Link { next: first, len: group.len };
            leaders.replace(id, last);
            work += group.len;
        }
        work
    }
}

/// Out of line, so that the loop that calls it need not save its registers.
#[cold]
#[inline(never)]
fn push_cold(list: &mut Vec<u32>, number: u32) {
    list.push(number);
}
