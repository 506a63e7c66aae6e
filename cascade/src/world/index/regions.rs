//! Names the parts of a grid that a derived rule has searched.
//!
//! A *region* of level `n` is a square or cube of `2^n` cells a side. A search notes a few regions that cover it. A
//! move counts as a change to the regions that contain its old and new cell, at each level that has been searched.

use super::hash_of;
use crate::{base::ones, world::Tracker};

/// A search spans at most this many regions along an axis.
const SPAN: i64 = 3;

/// Notes a search of the cells from `min` to `max`, in the index at this position.
#[inline]
pub(super) fn note(tracker: Tracker<'_>, position: usize, min: [i32; 3], max: [i32; 3]) {
    if tracker.is_on() {
        note_regions(tracker, position, min, max);
    }
}

fn note_regions(tracker: Tracker<'_>, position: usize, min: [i32; 3], max: [i32; 3]) {
    let fits = |level: u32| (0..3).all(|axis| i64::from(max[axis] >> level) - i64::from(min[axis] >> level) < SPAN);
    let level = (0..i32::BITS).find(|&level| fits(level)).expect("the last level has two regions a side");
    let [xs, ys, zs] = [0, 1, 2].map(|axis| min[axis] >> level..=max[axis] >> level);
    tracker.note_level(level);
    for z in zs {
        for y in ys.clone() {
            xs.clone().for_each(|x| tracker.note(|tag| tag.part(position, hash_of(&(level, x, y, z)))));
        }
    }
}

/// The hash of the region that contains `cell`, for each level whose bit is set in `levels`.
pub(super) fn around([x, y, z]: [i32; 3], levels: u32) -> impl Iterator<Item = u64> {
    ones(levels.into()).map(move |level| hash_of(&(level, x >> level, y >> level, z >> level)))
}
