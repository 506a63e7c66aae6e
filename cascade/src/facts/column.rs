//! What is known about the facts of one type, besides their rows.

use super::{EntityIds, Groups, duplicates::EarlierRounds};
use crate::{
    base::{Cells, ScratchMap, Stamp, is_present},
    storage::Heads,
};

/// Which pass of an `again` cycle is running.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Pass {
    /// 0 in a cycle's first pass, and outside a cycle. Each later pass of the step has an id of its own.
    pub id: u32,
    /// How many passes of the running cycle have accepted a fact, beyond the first.
    pub repeats: u32,
}

impl Pass {
    #[inline]
    pub fn is_first(self) -> bool {
        self.id == 0
    }
}

pub(crate) struct Column {
    /// How many rows are closed, and the first row of the latest round.
    pub(super) closed: u32,
    pub round_start: u32,
    /// Two columns that are `is_distinct` and have the same non-zero partition have no entity in common.
    pub partition: u32,
    /// Whether it is known that no entity has two rows.
    pub is_distinct: bool,
    /// Whether it is known that the rows are oldest first.
    pub is_sorted: bool,
    /// Whether the step has closed this fact, and whether the step has touched `details`.
    pub(super) is_present: bool,
    pub(super) has_details: bool,
    pub(super) details: Box<Details>,
}

/// The fields that most columns never use. They are boxed, so that a large game's columns fit the cache.
#[derive(Default)]
pub(super) struct Details {
    pub groups: Groups,
    pub earlier: EarlierRounds,
    /// The id and first row of each pass but the first.
    pub passes: Vec<(u32, u32)>,
    /// Each row's *place*: how many facts of this type its entity had before it in the tick. Filled only if a rule's
    /// `Rng` needs places.
    pub places: Vec<u32>,
    /// By entity id, how many rows the entity has had in the tick. `placed` is the sum of these counts.
    counts: ScratchMap,
    placed: u32,
}

impl Column {
    pub(super) fn new() -> Self {
        let details = Box::default();
        Self {
            closed: 0,
            round_start: 0,
            partition: 0,
            is_distinct: true,
            is_sorted: false,
            is_present: false,
            has_details: false,
            details,
        }
    }

    /// How many facts rules can see.
    #[inline]
    pub fn len(&self) -> u32 {
        self.closed
    }

    #[inline]
    pub fn groups(&self) -> &Groups {
        &self.details.groups
    }

    #[inline]
    pub(super) fn details_mut(&mut self) -> &mut Details {
        self.has_details = true;
        &mut self.details
    }

    /// The first row that is new in `pass`.
    #[inline]
    pub fn first_row_of(&self, pass: Pass) -> u32 {
        if pass.is_first() {
            return 0;
        }
        self.details.passes.last().filter(|&&(id, _)| id == pass.id).map_or(self.closed, |&(_, first)| first)
    }

    /// The first row of the pass that accepted `row`.
    pub fn start_of_pass_of(&self, row: u32) -> u32 {
        let passes = &self.details.passes;
        passes[..passes.partition_point(|&(_, first)| first <= row)].last().map_or(0, |&(_, first)| first)
    }

    /// How many facts of this type the row's entity had earlier in the tick. 0 if places are not counted.
    #[inline]
    pub fn place(&self, row: u32) -> u32 {
        self.details.places.get(row as usize).copied().unwrap_or(0)
    }

    /// Counts the places of these `rows` of `stamps`, which come oldest first.
    pub(super) fn count_places(
        &mut self,
        stamps: Heads<'_, Stamp>,
        rows: impl ExactSizeIterator<Item = usize>,
        ids: &mut EntityIds,
    ) {
        let Details { places, counts, placed, .. } = self.details_mut();
        *placed += rows.len() as u32;
        counts.reserve(ids.end(rows.len()), *placed as usize);
        places.resize(stamps.len(), 0);
        let count_so_far = |count: u32| if is_present(count) { count } else { 0 };
        ids.assigning(|ids| {
            for row in rows {
                let id = ids.id(stamps.get(row).entity.slot());
                places[row] = count_so_far(counts.update(id, |count| count_so_far(count) + 1));
            }
        });
    }

    #[inline]
    pub(super) fn end_step(&mut self) {
        (self.closed, self.round_start, self.partition) = (0, 0, 0);
        (self.is_distinct, self.is_sorted, self.is_present) = (true, false, false);
        if self.has_details {
            self.clear_details();
        }
    }

    #[inline(never)]
    fn clear_details(&mut self) {
        let Details { groups, earlier, passes, places, .. } = &mut *self.details;
        groups.clear();
        earlier.clear();
        passes.clear();
        places.clear();
        self.has_details = false;
    }

    /// Places are counted over the whole tick, so `end_step` keeps the counts and this clears them.
    pub(super) fn forget_places(&mut self) {
        self.details.counts.clear(std::mem::take(&mut self.details.placed) + 1);
    }
}
