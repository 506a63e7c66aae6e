//! Spatial indexes: a hash grid.
//!
//! A game's entities move every tick. In a grid a move is one write, and in a tree a removal and an insertion. Also,
//! a tree's shape, and so the order of its answers, would depend on its history.

use std::{cell, iter, marker::PhantomData, ops::Range};

use arrayvec::ArrayVec;

use super::{
    AnyIndex, Getter, Index, Point,
    buckets::Buckets,
    cells::{Block, Cell, Coordinates},
    changes, field,
    lists::List,
    regions,
    runs::Run,
    twin,
};
use crate::{
    Entity, Output, State,
    storage::{Borrowed, Rows, Table, TableOf},
    world::{Entities, SlotSet, Slots, Tracker},
};

const NOWHERE: i32 = i32::MIN;

/// Past this many cells, a search by a derived rule goes over all the entities.
const MOST_TRACKED_CELLS: f64 = 1024.0;

/// How many updates are prefetched together, so that their cache misses overlap.
const UPDATES_AT_ONCE: usize = 64;

/// Finds entities by the position in their `S`: `#[index(spatial)]`. See [`Index`].
///
/// Space is cut into cells of side `cell`, by default 1. Look-ups are quickest when `cell` is about their usual radius.
/// The answers are exact for any `cell`. The index keeps a clone of each position.
pub struct SpatialIndex<S, P>(usize, PhantomData<Getter<S, P>>);

struct Grid<S, P> {
    get: Getter<S, P>,
    side: f64,
    buckets: Buckets<Cell, P>,
}

impl<S, P> SpatialIndex<S, P> {
    #[doc(hidden)]
    pub const fn at(position: usize) -> Self {
        Self(position, PhantomData)
    }

    #[doc(hidden)]
    pub fn create(side: f64, get: Getter<S, P>) -> Box<dyn AnyIndex>
    where
        S: Output,
        P: Point + Clone + Send + Sync,
    {
        Box::new(Grid { get, side, buckets: Buckets::default() })
    }
}

crate::base::copy!([S, P] SpatialIndex<S, P>);

impl<S: Output, P: Point> Index for SpatialIndex<S, P> {
    type Output = S;
    type View<'a> = SpatialView<'a, S, P>;

    #[inline]
    fn view<'a>(self, state: State<'a>, tracker: Tracker<'a>) -> Self::View<'a> {
        let found = super::find::<S, Grid<S, P>>(state, self.0);
        let entities = &state.world.entities;
        let parts =
            found.map(|(grid, store)| Parts { grid, values: store.table.of(), holders: store.holders.all(), entities });
        SpatialView { parts, position: self.0, tracker }
    }
}

impl<S: 'static, P: Point> Grid<S, P> {
    /// The cell of `point`. The outermost cells reach to infinity, and a NaN gets the coordinate `NOWHERE`.
    #[inline]
    fn cell(&self, point: Coordinates) -> Cell {
        let along = |at: f64| {
            let cell = floor((at / self.side).clamp(f64::from(NOWHERE + 1), f64::from(i32::MAX)));
            if at.is_nan() { NOWHERE } else { cell }
        };
        Cell(std::array::from_fn(|axis| if axis < P::DIMENSIONS { along(point[axis]) } else { 0 }))
    }
}

impl<S: 'static, P: Point + Clone> Grid<S, P> {
    /// Moves at most [`UPDATES_AT_ONCE`] different entities, each from one point to another.
    #[inline]
    fn move_all<'a>(&mut self, moves: impl Iterator<Item = (Entity, &'a P, &'a P)>, at_hand: &cell::Cell<Entity>) {
        let mut staying = ArrayVec::<(Entity, &P, List), UPDATES_AT_ONCE>::new();
        let mut leaving = ArrayVec::<(Entity, &P, [Cell; 2]), UPDATES_AT_ONCE>::new();
        for (entity, previous, next) in moves {
            let (from, to) = (self.cell(previous.coordinates()), self.cell(next.coordinates()));
            let list = *self.buckets.list(&from).expect("the entity is in its cell");
            self.buckets.lists().prefetch(list);
            if from == to {
                staying.push((entity, next, list));
            } else {
                self.buckets.list(&to).into_iter().for_each(|&list| self.buckets.lists().prefetch(list));
                leaving.push((entity, next, [from, to]));
            }
        }
        // The entities that stay go first, before an insertion or removal outdates their `List`s.
        for &(entity, point, list) in &staying {
            at_hand.set(entity);
            self.buckets.set(list, entity, point.clone());
        }
        for &(entity, point, [from, to]) in &leaving {
            at_hand.set(entity);
            self.buckets.remove(&from, entity);
            self.buckets.insert(&to, entity, point.clone());
        }
    }
}

impl<S: Output, P: Point + Clone + Send + Sync> AnyIndex for Grid<S, P> {
    fn insert(&mut self, entity: Entity, value: Borrowed<'_>) {
        let point = field(self.get, value);
        self.buckets.insert(&self.cell(point.coordinates()), entity, point.clone());
    }

    fn remove(&mut self, entity: Entity, value: Borrowed<'_>) {
        self.buckets.remove(&self.cell(field(self.get, value).coordinates()), entity);
    }

    fn update(&mut self, entity: Entity, previous: Borrowed<'_>, next: Borrowed<'_>) {
        self.move_all(iter::once((entity, field(self.get, previous), field(self.get, next))), &entity.into());
    }

    fn update_all(&mut self, table: &Table, rows: &Rows<Entity>, first: usize, at_hand: &cell::Cell<Entity>) {
        for start in (first..rows.len()).step_by(UPDATES_AT_ONCE) {
            let chunk = start..rows.len().min(start + UPDATES_AT_ONCE);
            table.prefetch(chunk.clone().map(|row| rows.head(row).slot()));
            self.move_all(changes(self.get, table, rows, chunk, at_hand), at_hand);
        }
    }

    fn changed_parts(&self, values: [Option<Borrowed<'_>>; 2], levels: u32, visit: &mut dyn FnMut(u64)) {
        let points @ [previous, next] = values.map(|value| value.map(|value| field(self.get, value).coordinates()));
        for point in points.into_iter().flatten().filter(|_| previous != next) {
            regions::around(self.cell(point).0, levels).for_each(&mut *visit);
        }
    }

    fn copy_from(&mut self, source: &dyn AnyIndex) {
        self.buckets.clone_from(&twin::<Self>(source).buckets);
    }
}

/// The look-ups of a [`SpatialIndex`]. Bounds are inclusive, and nothing is near a NaN.
///
/// The order of an answer is the same for the same state. It is not by distance.
pub struct SpatialView<'a, S, P> {
    parts: Option<Parts<'a, S, P>>,
    position: usize,
    tracker: Tracker<'a>,
}

struct Parts<'a, S, P> {
    grid: &'a Grid<S, P>,
    values: TableOf<'a, S>,
    holders: &'a SlotSet,
    entities: &'a Entities,
}

impl<'a, S: 'static, P: Point> SpatialView<'a, S, P> {
    /// The entities exactly at `point`.
    #[inline]
    pub fn at(&self, point: &P) -> impl Iterator<Item = Entity> + use<'a, S, P> {
        self.within_box(point, point)
    }

    /// The entities in the cell that `point` is in.
    #[inline]
    pub fn in_cell(&self, point: &P) -> impl ExactSizeIterator<Item = Entity> + use<'a, S, P> {
        let members = self.parts.as_ref().and_then(|Parts { grid, .. }| {
            Some(grid.cell(point.coordinates()))
                .filter(|cell| !cell.0.contains(&NOWHERE))
                .inspect(|cell| regions::note(self.tracker, self.position, cell.0, cell.0))
                .map(|cell| grid.buckets.get(&cell))
        });
        members.unwrap_or_default().map(|&(entity, _)| entity)
    }

    /// The entities that are from `min` to `max` on every axis.
    #[inline]
    pub fn within_box(&self, min: &P, max: &P) -> impl Iterator<Item = Entity> + use<'a, S, P> {
        let (min, max) = (min.coordinates(), max.coordinates());
        self.search(min, max, move |point| {
            (0..P::DIMENSIONS).all(|axis| (min[axis]..=max[axis]).contains(&point[axis]))
        })
    }

    /// The entities that are at most `radius` from `centre`, in a straight line.
    #[inline]
    pub fn within_radius<R: Into<f64>>(
        &self,
        centre: &P,
        radius: R,
    ) -> impl Iterator<Item = Entity> + use<'a, S, P, R> {
        let (centre, radius) = (centre.coordinates(), radius.into());
        // The box is a little wider, so that rounding cannot exclude a point that passes the distance test.
        let reach = radius * (1.0 + 1e-9);
        self.search(centre.map(|at| at - reach), centre.map(|at| at + reach), Self::is_within(centre, radius))
    }

    /// Tells whether a point is at most `radius` from `centre`.
    #[inline]
    pub(crate) fn is_within(centre: Coordinates, radius: f64) -> impl Fn(Coordinates) -> bool + use<S, P> {
        // Scales a huge radius by 2^-600, which keeps the squares finite. A power of two adds no rounding error.
        let scale = if radius > 1e150 { f64::from_bits(423 << 52) } else { 1.0 };
        let limit = if radius >= 0.0 { squared(radius * scale) } else { f64::NAN };
        move |point| {
            let square = |axis: usize| squared(point[axis] * scale - centre[axis] * scale);
            (0..P::DIMENSIONS).map(square).sum::<f64>() <= limit
        }
    }

    /// The field of `value` that the index is on. The schema must know `S`.
    #[cfg(feature = "remote")]
    #[inline]
    pub(crate) fn point_of<'s>(&self, value: &'s S) -> &'s P {
        (self.parts.as_ref().expect("the schema knows the output").grid.get)(value)
    }

    #[inline]
    fn search<F: Fn(Coordinates) -> bool>(
        &self,
        min: Coordinates,
        max: Coordinates,
        accepts: F,
    ) -> impl Iterator<Item = Entity> + use<'a, S, P, F> {
        let candidates = self.parts.as_ref().map_or(Candidates::None, |&Parts { grid, values, holders, entities }| {
            let (min, max) = (grid.cell(min).0, grid.cell(max).0);
            let cells: f64 = (0..3).map(|axis| (f64::from(max[axis]) - f64::from(min[axis]) + 1.0).max(0.0)).product();
            if cells == 0.0 {
                return Candidates::None;
            }
            regions::note(self.tracker, self.position, min, max);
            // The order of a derived rule's answer must not depend on entities outside its region.
            if cells > if self.tracker.is_on() { MOST_TRACKED_CELLS } else { holders.len() as f64 } {
                Candidates::Holders { slots: holders.from(0), parts: Parts { grid, values, holders, entities } }
            } else {
                Candidates::Cells(Block::new(&grid.buckets, min, max))
            }
        });
        Search { candidates, accepts, found: [Entity::GLOBAL; _], left: 0..0 }
    }
}

/// `at.floor() as i32` for a number in that range, without the call that `floor` is on many targets.
#[inline]
fn floor(at: f64) -> i32 {
    // The sum has no bits for a fraction, so its low bits are the nearest whole number.
    const SHIFT: f64 = (3_u64 << 51) as f64;
    let sum = at + SHIFT;
    (sum.to_bits() as i32).wrapping_sub((sum - SHIFT > at).into())
}

/// Not `powi`, which may round differently on each platform.
#[inline]
fn squared(length: f64) -> f64 {
    length * length
}

/// The entities that a search must look at.
enum Candidates<'a, S, P> {
    None,
    Cells(Block<'a, P>),
    /// Every holder of the output, for a search that spans too many cells.
    Holders {
        slots: Slots<'a>,
        parts: Parts<'a, S, P>,
    },
}

/// The candidates that `F` accepts.
///
/// They are gathered in batches, since a branch on each candidate's test would be too hard to predict.
struct Search<'a, S, P, F> {
    candidates: Candidates<'a, S, P>,
    accepts: F,
    found: [Entity; 2 * Run::FULL],
    /// The positions in `found` that have not been yielded yet.
    left: Range<usize>,
}

impl<S, P: Point, F: Fn(Coordinates) -> bool> Search<'_, S, P, F> {
    fn gather(&mut self) {
        let (Self { candidates, accepts, found, left }, mut len) = (self, 0);
        match candidates {
            Candidates::None => {}
            Candidates::Cells(block) => {
                while len + Run::FULL <= found.len()
                    && let Some(run) = block.next()
                {
                    for (entity, point) in run {
                        // The `%` never changes the index, but spares a bounds check.
                        found[len % found.len()] = *entity;
                        len += usize::from(accepts(point.coordinates()));
                    }
                }
            }
            Candidates::Holders { slots, parts: Parts { grid, values, entities, .. } } => {
                let is_near = |&slot: &u32| values.get(slot).is_some_and(|it| accepts((grid.get)(it).coordinates()));
                if let Some(slot) = slots.find(is_near) {
                    (found[0], len) = (entities.in_slot(slot), 1);
                }
            }
        }
        *left = 0..len;
    }
}

impl<S, P: Point, F: Fn(Coordinates) -> bool> Iterator for Search<'_, S, P, F> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        if self.left.is_empty() {
            self.gather();
        }
        self.left.next().map(|position| self.found[position])
    }

    #[inline]
    fn fold<B, G: FnMut(B, Entity) -> B>(mut self, mut sum: B, mut add: G) -> B {
        loop {
            sum = self.found[self.left.clone()].iter().copied().fold(sum, &mut add);
            self.gather();
            if self.left.is_empty() {
                return sum;
            }
        }
    }
}
