//! The facts of one type, by entity.
//!
//! An entity's rows are known by the newest of them, their *leader*. While no entity has two rows, only the leaders are
//! stored. Otherwise each entity's rows form a ring, which one scan builds and later rounds can extend.

use std::{iter, mem};

use hashbrown::HashMap;

use super::{Budget, Paused};
use crate::{
    Entity,
    base::{Bitset, Cells, NONE, Order, ScratchMap, Stamp, is_present, with_cells},
    storage::Heads,
};

/// A `Facts<F>` can read up to this many rows without grouping them, if no entity has two.
pub(crate) const UNGROUPED: u32 = 8;

/// Numbers the entities that have grouped facts in this tick, from 0. All other entities share the next free number.
///
/// So a map by id grows with the tick's facts, and not with the size of the world.
#[derive(Default)]
pub(crate) struct EntityIds {
    by_slot: ScratchMap,
    slots: usize,
    count: u32,
}

impl EntityIds {
    /// The id of the entity in a slot.
    #[inline]
    pub fn get(&self, slot: u32) -> u32 {
        self.reader()(slot)
    }

    /// `get`, in a form that a loop can keep in registers.
    #[inline]
    pub fn reader(&self) -> impl Fn(u32) -> u32 + Copy {
        let (by_slot, count) = (self.by_slot.reader(), self.count);
        move |slot| by_slot(slot).min(count)
    }

    /// One more than the greatest id, after `more` further entities have been given an id.
    #[inline]
    pub fn end(&self, more: usize) -> usize {
        self.count as usize + more + 1
    }

    /// Makes room for the slots below `slots`.
    #[inline]
    pub fn reserve(&mut self, slots: usize) {
        self.by_slot.reserve(slots, usize::MAX);
        self.slots = slots;
    }

    /// Lets `work` give out ids, through an assigner that a loop can keep in registers.
    #[inline(always)]
    pub fn assigning<R>(&mut self, work: impl FnOnce(&mut Assigner<'_>) -> R) -> R {
        let by_slot = self.by_slot.array(self.slots).expect("room has been reserved");
        let mut assigner = Assigner { by_slot, count: self.count };
        let result = work(&mut assigner);
        self.count = assigner.count;
        result
    }

    #[inline]
    pub fn clear(&mut self) {
        if self.count > 0 {
            self.by_slot.clear(mem::take(&mut self.count));
        }
    }
}

pub(crate) struct Assigner<'a> {
    by_slot: crate::base::Array<'a>,
    count: u32,
}

impl Assigner<'_> {
    /// The id of the entity in `slot`. An entity without an id gets a new one.
    #[inline(always)]
    pub fn id(&mut self, slot: u32) -> u32 {
        let count = self.count;
        let id = self.by_slot.update(slot, |old| old.min(count)).min(count);
        self.count += u32::from(id == count);
        id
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
    /// The group that `leader` stands for. Without links it is that row alone. An absent leader gives an empty group.
    #[inline]
    pub fn of(leader: u32, links: &[Link]) -> Self {
        match links.get(leader as usize) {
            Some(link) => Self { first: link.next, last: leader, len: link.len },
            None => Self { first: leader, last: leader, len: u32::from(is_present(leader)) },
        }
    }

    #[inline]
    pub fn members(self, links: &[Link]) -> Members<'_> {
        Members { links, row: self.first, left: self.len }
    }
}

/// A row's link in its entity's ring.
#[derive(Clone, Copy, Default)]
pub(crate) struct Link {
    /// The entity's next row. After the leader comes the oldest.
    next: u32,
    /// In a leader, how many rows the ring has. Otherwise 0.
    pub len: u32,
}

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
    /// By entity id, the entity's leader.
    leaders: ScratchMap,
    /// Empty while no entity has two rows.
    links: Vec<Link>,
    /// How many rows have been grouped.
    len: u32,
    /// The greatest root among the linked rows. A new row can put its ring out of order only if its root is less.
    newest: u32,
    /// The ids whose rings are out of order, each with the last row that is in order, and those ids as a set.
    unsorted: Vec<(u32, u32)>,
    unsorted_ids: Bitset,
    /// By id and root, the row that was last merged into a long ring. The root's next row goes after it.
    places: HashMap<(u32, u32), u32>,
    sorting: Vec<(Order, u32)>,
    /// How often the groups have been cleared. Between two clears, a ring only grows.
    pub version: u32,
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

    /// The leader of an entity id, which may be [absent](is_present).
    #[inline]
    pub fn leader(&self, id: u32) -> u32 {
        self.leaders.get(id)
    }

    /// `leader`, in a form that a loop can keep in registers.
    #[inline]
    pub fn leaders(&self) -> impl Fn(u32) -> u32 + Copy {
        self.leaders.reader()
    }

    /// The leader of `entity`, which may be any handle, or [`NONE`]. `stamps` are the grouped rows, or a few
    /// [ungrouped ones](UNGROUPED).
    #[inline]
    pub fn leader_of(&self, entity: Entity, stamps: Heads<'_, Stamp>, ids: &EntityIds) -> u32 {
        if (self.len as usize) < stamps.len() {
            return stamps.iter().position(|stamp| stamp.entity == entity).map_or(NONE, |row| row as u32);
        }
        let leader = self.leader(ids.get(entity.slot()));
        if stamps.try_get(leader as usize).is_some_and(|stamp| stamp.entity == entity) { leader } else { NONE }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.leaders.clear(mem::take(&mut self.len));
        self.links.clear();
        self.unsorted.clear();
        self.unsorted_ids.clear();
        self.places.clear();
        self.version = self.version.wrapping_add(1);
    }

    /// Makes room for this many rows. The groups must be empty.
    pub fn prepare(&mut self, rows: usize) {
        self.leaders.reserve(rows + 1, rows);
        self.links.resize(rows, Link::default());
        self.links.clear();
    }

    /// Groups the rows of `stamps` that are new since the last call. Stops and returns `false` at a row whose entity
    /// `is_wanted` refuses.
    #[inline]
    pub fn extend(
        &mut self,
        stamps: Heads<'_, Stamp>,
        ids: &mut EntityIds,
        is_wanted: impl Fn(Entity) -> bool + Copy,
        budget: &mut impl Budget,
    ) -> Result<bool, Paused> {
        while let left @ 1.. = stamps.len() as u32 - self.len {
            let count = budget.allowance()?.min(left);
            let chunk = stamps.take((self.len + count) as usize);
            self.leaders.reserve(ids.end(count as usize), stamps.len());
            if self.links.is_empty() {
                self.add_while_alone(chunk, ids, is_wanted);
            }
            let is_whole = self.len == chunk.len() as u32 || self.link(chunk, ids, is_wanted);
            budget.spend(count);
            if !is_whole {
                return Ok(false);
            }
        }
        while !self.unsorted.is_empty() {
            let allowance = budget.allowance()?;
            budget.spend(self.sort_rings(stamps, allowance));
        }
        self.leaders.reserve(ids.end(0), stamps.len());
        Ok(true)
    }

    /// Adds rows, and stops at the first whose entity already has a row or is not wanted.
    #[inline(never)]
    fn add_while_alone(&mut self, stamps: Heads<'_, Stamp>, ids: &mut EntityIds, is_wanted: impl Fn(Entity) -> bool) {
        let (new_rows, mut row) = (stamps.skip(self.len as usize), self.len);
        with_cells!(self.leaders, ids.end(new_rows.len()), |leaders| ids.assigning(|ids| {
            for Stamp { entity, .. } in new_rows.iter() {
                if !is_wanted(entity) {
                    break;
                }
                let (leader, base) = leaders.cell(ids.id(entity.slot()));
                if *leader >= base {
                    break;
                }
                *leader = base + row;
                row += 1;
            }
        }));
        self.len = row;
    }

    /// Adds rows to their entities' rings, up to the first unwanted row. Returns whether it has added them all.
    #[inline(never)]
    fn link(&mut self, stamps: Heads<'_, Stamp>, ids: &mut EntityIds, is_wanted: impl Fn(Entity) -> bool) -> bool {
        let start = self.len as usize;
        if self.links.is_empty() {
            self.links.extend((0..self.len).map(|row| Link { next: row, len: 1 }));
            self.newest = stamps.take(start).iter().map(|stamp| stamp.root).max().unwrap_or(0);
        }
        self.links.resize(stamps.len(), Link::default());
        let (rings, mut row, mut newest) = (&mut self.links[..stamps.len()], start, self.newest);
        with_cells!(self.leaders, ids.end(stamps.len() - start), |leaders| ids.assigning(|ids| {
            while row < rings.len()
                && let Stamp { entity, root, .. } = stamps.get(row)
                && is_wanted(entity)
            {
                // An entity's first row acts as its own previous leader, which spares an unpredictable branch.
                let id = ids.id(entity.slot());
                let last = leaders.replace(id, row as u32).min(row as u32) as usize;
                if root >= newest {
                    newest = root;
                } else if root < stamps.get(last).root {
                    std::hint::cold_path();
                    if self.unsorted_ids.insert(id) {
                        self.unsorted.push((id, last as u32));
                    }
                }
                rings[row].next = row as u32;
                let Link { next, len } = mem::replace(&mut rings[last], Link { next: row as u32, len: 0 });
                rings[row] = Link { next, len: len + 1 };
                row += 1;
            }
        }));
        (self.len, self.newest) = (row as u32, newest);
        self.links.truncate(row);
        row == stamps.len()
    }

    /// Sorts rings until it has looked at about `rows` rows, and returns how many it has looked at.
    fn sort_rings(&mut self, stamps: Heads<'_, Stamp>, rows: u32) -> u32 {
        let mut work = 0;
        while work < rows
            && let Some((id, last_in_order)) = self.unsorted.pop()
        {
            work += self.sort_ring(stamps, id, last_in_order);
        }
        if self.unsorted.is_empty() {
            self.unsorted_ids.clear();
        }
        work
    }

    /// Sorts the rows that follow `last` in a ring, and merges them with the rows up to `last`. Returns the work done.
    fn sort_ring(&mut self, stamps: Heads<'_, Stamp>, id: u32, mut last: u32) -> u32 {
        let Self { links, leaders, sorting, places, .. } = self;
        let (group, key) = (Group::of(leaders.get(id), links), |row: u32| (stamps.get(row as usize).order(), row));
        let rest = iter::successors(Some(last), |&row| (row != group.last).then(|| links[row as usize].next));
        sorting.clear();
        sorting.extend(rest.skip(1).map(key));
        sorting.sort_unstable();
        links[last as usize].next = group.first;

        // Each pass of a cycle adds a few rows to a long ring, and must not walk the whole ring to place them.
        let takes_short_cuts = group.len as usize > 16 * (sorting.len() + 4);
        let (mut work, mut before) = (sorting.len() as u32, last);
        for &new @ (_, row) in sorting.iter() {
            let place = takes_short_cuts.then(|| places.insert((id, stamps.get(row as usize).root), row)).flatten();
            if key(last) < new {
                before = mem::replace(&mut last, row);
            } else {
                before = place.filter(|&place| key(place) < new).unwrap_or(before);
                while let next = links[before as usize].next
                    && key(next) < new
                {
                    (before, work) = (next, work + 1);
                }
            }
            links[row as usize] = Link { next: mem::replace(&mut links[before as usize].next, row), len: 0 };
            before = row;
        }
        links[last as usize].len = group.len;
        leaders.replace(id, last);
        work
    }
}
