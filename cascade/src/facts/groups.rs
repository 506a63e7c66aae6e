//! The facts of one type, by entity.
//!
//! An entity's rows are known by the newest of them, their *leader*. While no entity has two, that is
//! all. Otherwise they form a ring, which one pass builds and later rounds can extend.

use super::{Column, EntityMap, Fate, Order, Stamp, column::Details, entity_map::with_writer};
use crate::{Entity, base::NONE, storage::prefetch};

/// The accepted rows of one entity, oldest first.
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
    len: u32,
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
        Some(std::mem::replace(&mut self.row, next))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left as usize, Some(self.left as usize))
    }
}

#[derive(Default)]
pub(super) struct Groups {
    /// As many as there are linked rows.
    links: Vec<Link>,
    leaders: EntityMap,
    /// The greatest root among the linked rows. While no row has a lesser, every ring is in order.
    newest: u32,
    /// The slots whose rings are out of order.
    unsorted: Vec<u32>,
    sorting: Vec<(Order, u32)>,
}

impl Groups {
    #[inline]
    pub fn clear(&mut self) {
        self.leaders.clear(self.links.len() as u32);
        self.links.clear();
        self.unsorted.clear();
        self.newest = 0;
    }

    /// Starts again if `row`, which no longer counts, is in a ring.
    #[inline]
    pub fn unlink(&mut self, row: u32) {
        if (row as usize) < self.links.len() {
            self.clear();
        }
    }
}

impl Column {
    /// Whether each accepted row is a group of its own, and each leader is accepted.
    #[inline]
    pub fn is_simple(&self) -> bool {
        self.distinct && !self.has_vetoed
    }

    #[inline]
    pub fn links(&self) -> &[Link] {
        if self.is_simple() { &[] } else { &self.details.groups.links }
    }

    /// Does about `quota` rows of the work that the methods below need, for entities below `slots`.
    /// Returns how many, which is 0 once it is all done.
    #[inline]
    pub fn group(&mut self, quota: u32, slots: usize) -> u32 {
        let start = if self.is_simple() { self.indexed } else { self.linked() };
        if start == self.len() {
            return if self.is_simple() { 0 } else { self.sort(quota) };
        }
        let end = self.len().min(start + quota);
        if self.is_simple() {
            self.index(end, slots)
        } else {
            self.link(end, slots, |_| true);
        }
        end - start
    }

    /// The rows below it are linked.
    #[inline]
    pub(super) fn linked(&self) -> u32 {
        self.details.groups.links.len() as u32
    }

    /// Links the rows below `end`, or below the first whose entity is not sure. Returns where it ended.
    #[inline(never)]
    pub(super) fn link(&mut self, end: u32, slots: usize, is_sure: impl Fn(Entity) -> bool) -> u32 {
        self.has_details = true;
        let Details { groups: Groups { links, leaders, newest, unsorted, .. }, fates, .. } = &mut *self.details;
        let mut row = links.len();
        leaders.reserve(self.rows.len() - row, slots);
        links.resize(end as usize, Link::default());
        let (stamps, fates) = (self.rows.heads().take(end as usize), &fates[..]);
        let (rings, mut greatest) = (&mut links[..stamps.len()], *newest);
        // One entity with very many facts fills whole chunks. Those join its ring without a look-up.
        if let Some(last) = row.checked_sub(1).filter(|&last| rings[last].is_leader() && row >= fates.len()) {
            let (entity, ring) = (stamps.get(last).entity, rings[last]);
            let stamps = stamps.take(if is_sure(entity) { stamps.len() } else { 0 });
            while let Some(stamp) = stamps.try_get(row).filter(|stamp| stamp.entity == entity && stamp.root >= greatest)
            {
                rings[row - 1] = Link { next: row as u32, len: 0 };
                (row, greatest) = (row + 1, stamp.root);
            }
            rings[row - 1] = Link { len: ring.len + (row - 1 - last) as u32, ..ring };
            leaders.replace(entity.slot(), row as u32 - 1);
        }
        with_writer!(leaders, |leaders| while row < rings.len() {
            let Stamp { entity, root, .. } = stamps.get(row);
            if !is_sure(entity) {
                break;
            }
            if fates.get(row).is_none_or(|&fate| fate == Fate::Accepted) {
                // An entity's first row takes over from itself, which spares a branch that nothing can predict.
                let last = leaders.replace(entity.slot(), row as u32) as usize;
                rings[row].next = row as u32;
                let Link { next, mut len } = std::mem::replace(&mut rings[last], Link { next: row as u32, len: 0 });
                if root >= greatest {
                    greatest = root;
                } else if len < UNSORTED && root < stamps.get(last).root {
                    len += UNSORTED;
                    note(unsorted, entity.slot());
                }
                rings[row] = Link { next, len: len + 1 };
            }
            row += 1;
        });
        links.truncate(row);
        *newest = greatest;
        row as u32
    }

    fn sort(&mut self, quota: u32) -> u32 {
        let Groups { links, leaders, unsorted, sorting, .. } = &mut self.details.groups;
        let mut work = 0;
        while work < quota
            && let Some(slot) = unsorted.pop()
        {
            let leader = leaders.get(slot);
            links[leader as usize].len -= UNSORTED;
            let group = Group::of(leader, links);
            sorting.clear();
            sorting.extend(group.members(links).map(|row| (self.rows.head(row as usize).order(), row)));
            sorting.sort_unstable();
            for pair in sorting.windows(2) {
                links[pair[0].1 as usize] = Link { next: pair[1].1, len: 0 };
            }
            let (first, last) = (sorting[0].1, sorting[sorting.len() - 1].1);
            links[last as usize] = Link { next: first, len: group.len };
            leaders.replace(slot, last);
            work += group.len;
        }
        work
    }

    /// Starts to load the oldest row of each of these leaders.
    #[inline]
    pub fn prefetch_groups(&self, leaders: impl Iterator<Item = u32>) {
        if self.rows.is_large() {
            let links = self.links();
            for first in leaders.map(|leader| links[leader as usize].next as usize) {
                self.rows.prefetch_value(first);
                prefetch(links.as_ptr().wrapping_add(first));
            }
        }
    }

    /// Whether `row` stands for an entity that has an accepted row.
    #[inline]
    pub fn is_leader(&self, row: u32) -> bool {
        if self.is_simple() { self.is_accepted(row) } else { self.details.groups.links[row as usize].is_leader() }
    }

    /// Gives the leader of the living entity in a slot, or [`NONE`] if it has no accepted row.
    #[inline]
    pub fn leaders(&self) -> impl Fn(u32) -> u32 + Copy {
        if self.is_simple() { &self.details.leaders } else { &self.details.groups.leaders }.reader()
    }

    /// Likewise for any handle.
    #[inline]
    pub fn leader_of(&self, entity: Entity) -> u32 {
        let leader = self.leaders()(entity.slot());
        if leader != NONE && self.stamp(leader).entity == entity { leader } else { NONE }
    }

    /// The entity's accepted rows, oldest first.
    pub fn rows_of(&self, entity: Entity) -> Members<'_> {
        Group::of(self.leader_of(entity), self.links()).members(self.links())
    }

    /// No entity has more accepted rows than this.
    pub fn most_on_one_entity(&self) -> u32 {
        let entities =
            self.details.groups.leaders.len().max(if self.has_vetoed { 0 } else { self.details.leaders.len() });
        if self.distinct { self.accepted().min(1) } else { self.accepted() - entities.saturating_sub(1) as u32 }
    }
}

/// Out of line, so that the loop that calls it need not save its registers.
#[cold]
#[inline(never)]
fn note(unsorted: &mut Vec<u32>, slot: u32) {
    unsorted.push(slot);
}

impl Link {
    #[inline]
    pub fn is_leader(self) -> bool {
        self.len > 0
    }
}
