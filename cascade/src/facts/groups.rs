//! The facts of one type, by entity.
//!
//! An entity's rows are known by one of them, their *leader*. While no entity has two, that is all.
//! Otherwise they form a linked list, which one pass builds and later rounds can extend.

use super::{Column, Order};
use crate::{Entity, link::NONE};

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
            Some(link) => link.group,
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
    /// The entity's next row.
    next: u32,
    /// Empty unless the row is a leader.
    group: Group,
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
        Some(std::mem::replace(&mut self.row, next))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left as usize, Some(self.left as usize))
    }
}

#[derive(Default)]
pub(super) struct Groups {
    links: Vec<Link>,
    /// The rows below it are linked.
    linked: u32,
    /// The greatest order among them. While each row raises it, every list is in order.
    newest: Order,
    /// The leaders of the lists that are out of order. Until it is sorted, a list's last `next` is
    /// [`UNSORTED`].
    unsorted: Vec<u32>,
    sorting: Vec<(Order, u32)>,
}

const UNSORTED: u32 = NONE;

impl Groups {
    pub fn clear(&mut self) {
        self.links.clear();
        self.unsorted.clear();
        (self.linked, self.newest) = (0, Order::default());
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
        if self.is_simple() { &[] } else { &self.groups.links }
    }

    /// Does about `quota` rows of the work that the methods below need, for entities below `slots`.
    /// Returns how many, which is 0 once it is all done.
    #[inline]
    pub fn group(&mut self, quota: u32, slots: usize) -> u32 {
        let start = if self.is_simple() { self.indexed } else { self.groups.linked };
        if start == self.len() {
            return if self.is_simple() { 0 } else { self.sort(quota) };
        }
        let end = self.len().min(start + quota);
        self.has_details = true;
        if self.indexed < end {
            self.leaders.reserve((self.len() - self.indexed) as usize, slots);
            self.indexed = end;
        }
        if self.is_simple() {
            self.index(start, end)
        } else {
            self.link(start, end)
        }
        end - start
    }

    fn index(&mut self, start: u32, end: u32) {
        for row in start..end {
            if self.is_accepted(row) {
                self.leaders.insert(self.stamp(row).entity.slot(), row);
            }
        }
    }

    fn link(&mut self, start: u32, end: u32) {
        self.groups.links.resize(self.rows.len(), Link::default());
        for row in start..end {
            if !self.was_accepted(row) {
                continue;
            }
            let stamp = self.stamp(row);
            let leader = self.leaders.insert(stamp.entity.slot(), row);
            if self.has_vetoed && !self.is_accepted(row) {
                continue;
            }
            let Groups { links, newest, unsorted, .. } = &mut self.groups;
            let group = links[leader as usize].group;
            // Without a branch on whether the row is its entity's first, which nothing can predict.
            let is_first = group.len == 0;
            let first = std::hint::select_unpredictable(is_first, row, group.first);
            let last = std::hint::select_unpredictable(is_first, row, group.last);
            let was_unsorted = std::mem::replace(&mut links[last as usize].next, row) == UNSORTED;
            links[leader as usize].group = Group { first, last: row, len: group.len + 1 };
            if was_unsorted || (stamp.order() < *newest && stamp.order() < self.rows.head(last as usize).order()) {
                links[row as usize].next = UNSORTED;
                if !was_unsorted {
                    unsorted.push(leader);
                }
            }
            *newest = stamp.order().max(*newest);
        }
        self.groups.linked = end;
    }

    fn sort(&mut self, quota: u32) -> u32 {
        let Groups { links, unsorted, sorting, .. } = &mut self.groups;
        let mut work = 0;
        while work < quota
            && let Some(leader) = unsorted.pop()
        {
            let group = links[leader as usize].group;
            sorting.clear();
            sorting.extend(group.members(links).map(|row| (self.rows.head(row as usize).order(), row)));
            sorting.sort_unstable();
            for pair in sorting.windows(2) {
                links[pair[0].1 as usize].next = pair[1].1;
            }
            let (first, last) = (sorting[0].1, sorting[sorting.len() - 1].1);
            links[last as usize].next = last;
            links[leader as usize].group = Group { first, last, ..group };
            work += group.len;
        }
        work
    }

    /// Whether `row` stands for an entity that has an accepted row.
    #[inline]
    pub fn is_leader(&self, row: u32) -> bool {
        if self.is_simple() { self.is_accepted(row) } else { self.groups.links[row as usize].group.len > 0 }
    }

    /// The leader of the living entity in `slot`, or [`NONE`] if it has no accepted row.
    #[inline]
    pub fn leader_in(&self, slot: u32) -> u32 {
        let leader = self.leaders.get(slot);
        if self.has_vetoed && leader != NONE && !self.is_leader(leader) { NONE } else { leader }
    }

    /// Likewise for any handle.
    #[inline]
    pub fn leader_of(&self, entity: Entity) -> u32 {
        let leader = self.leader_in(entity.slot());
        if leader != NONE && self.stamp(leader).entity == entity { leader } else { NONE }
    }

    /// The entity's accepted rows, oldest first.
    pub fn rows_of(&self, entity: Entity) -> Members<'_> {
        Group::of(self.leader_of(entity), self.links()).members(self.links())
    }

    /// No entity has more accepted rows than this.
    pub fn most_on_one_entity(&self) -> u32 {
        let others = if self.has_vetoed { 0 } else { self.leaders.len().saturating_sub(1) as u32 };
        if self.distinct { self.accepted().min(1) } else { self.accepted() - others }
    }
}
