//! The cells of a grid, and the walk over a block of them.

use std::hash::{Hash, Hasher};

use arrayvec::ArrayVec;

use super::{
    buckets::Buckets,
    lists::{List, Members},
    runs::Member,
};

pub(super) type Coordinates = [f64; 3];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Cell(pub [i32; 3]);

impl Hash for Cell {
    /// Hashes the cell as one number, which is much quicker than hashing an array.
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let [x, y, z] = self.0.map(|at| u128::from(at.cast_unsigned()));
        hasher.write_u128(x | y << 32 | z << 64);
    }
}

/// The members of the cells from `min` to `max`.
///
/// It looks up several cells before it reads the first, so that their cache misses overlap.
pub(super) struct Block<'a, P> {
    buckets: &'a Buckets<Cell, P>,
    min: [i32; 3],
    max: [i32; 3],
    /// The first cell that has not been looked up.
    next: Option<[i32; 3]>,
    found: ArrayVec<&'a List, 9>,
    given: usize,
    /// What is left of a cell that has several runs.
    members: Members<'a, P>,
}

impl<'a, P> Block<'a, P> {
    #[inline]
    pub fn new(buckets: &'a Buckets<Cell, P>, min: [i32; 3], max: [i32; 3]) -> Self {
        Self { buckets, min, max, next: Some(min), found: ArrayVec::new(), given: 0, members: Members::default() }
    }

    fn find_more(&mut self) {
        self.found.clear();
        self.given = 0;
        let (min, max, mut next) = (self.min, self.max, self.next);
        while let Some(cell @ [x, y, z]) = next
            && !self.found.is_full()
        {
            if let Some(list) = self.buckets.list(&Cell(cell)) {
                self.buckets.lists().prefetch(*list);
                self.found.push(list);
            }
            next = if x < max[0] {
                Some([x + 1, y, z])
            } else if y < max[1] {
                Some([min[0], y + 1, z])
            } else {
                (z < max[2]).then(|| [min[0], min[1], z + 1])
            };
        }
        self.next = next;
    }
}

impl<'a, P> Iterator for Block<'a, P> {
    type Item = &'a [Member<P>];

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.members.next_run().or_else(|| {
            if self.given == self.found.len() && self.next.is_some() {
                self.find_more();
            }
            let (lists, list) = (self.buckets.lists(), **self.found.get(self.given)?);
            self.given += 1;
            lists.only_run(list).or_else(|| {
                self.members = lists.members(list);
                self.members.next_run()
            })
        })
    }
}
