//! Queries over committed state.

mod fetch;
mod filter;

pub use fetch::{Fetch, Outputs};

use std::{error::Error, fmt};

use self::filter::{Both, Filter, Holders, Not};
use crate::{
    Entity, Output, State,
    base::NONE,
    storage::{Position, Positions},
};

/// The entities that have certain outputs, from [`State::query`](crate::State::query).
///
/// `D` is what the query gives for each entity: `Entity`, `&S`, `Option<&S>`, or a tuple of those. Entities come in the
/// order of their [slots](Entity::slot). The cost depends on how many entities have the rarest output that the query
/// requires, and not on the size of the world. [`Entity::GLOBAL`] matches only a query that requires one of its
/// outputs.
///
/// ```
/// # use cascade::prelude::*;
/// # #[output] struct Health(u32);
/// # #[output] struct Shield(u32);
/// # #[output] struct Orc;
/// # #[output] struct Troll;
/// # #[output] struct Asleep;
/// # #[cascade::schema(Health, Shield, Orc, Troll, Asleep)] struct Game;
/// # let mut sim = Simulation::new(Game);
/// let orc = sim.spawn((Health(9), Orc));
/// sim.spawn((Health(30), Troll, Asleep));
///
/// let everyone = sim.state().query::<(Entity, &Health, Option<&Shield>)>();
/// let threats = everyone.any_of::<(Orc, Troll)>().without::<Asleep>();
/// assert_eq!(threats.count(), 1);
/// for (entity, health, shield) in threats {
///     assert!(entity == orc && health.0 == 9 && shield.is_none());
/// }
/// ```
#[must_use]
pub struct Query<'a, D: Fetch<'a>, F = <D as Fetch<'a>>::Filter> {
    state: State<'a>,
    source: D::Source,
    filter: F,
}

impl<'a, D: Fetch<'a>> Query<'a, D> {
    #[inline]
    pub(crate) fn new(state: State<'a>) -> Self {
        let (source, filter) = D::bind(state);
        Self { state, source, filter }
    }
}

impl<'a, D: Fetch<'a>, F: Filter> Query<'a, D, F> {
    /// Only the entities that also have an `S`.
    #[inline]
    pub fn with<S: Output>(self) -> Query<'a, D, Both<F, Holders<'a>>> {
        self.and(Holders::of::<S>(self.state))
    }

    /// Only the entities that have no `S`.
    #[inline]
    pub fn without<S: Output>(self) -> Query<'a, D, Both<F, Not<'a>>> {
        self.and(Not(Holders::of::<S>(self.state)))
    }

    /// Only the entities that have at least one of a tuple of outputs.
    #[inline]
    pub fn any_of<O: Outputs>(self) -> Query<'a, D, Both<F, O::Any<'a>>> {
        self.and(O::any(self.state))
    }

    #[inline]
    fn and<G: Filter>(self, filter: G) -> Query<'a, D, Both<F, G>> {
        Query { state: self.state, source: self.source, filter: Both(self.filter, filter) }
    }

    /// Iterates over the entities that match.
    #[inline]
    pub fn iter(&self) -> QueryIter<'a, D, F> {
        QueryIter { query: *self, next_group: 0, blocks: 0, first: 0, positions: Positions::of(0), block: None }
    }

    /// How many entities match.
    pub fn count(&self) -> usize {
        let mut matches = self.iter();
        std::iter::from_fn(|| matches.next_block()).map(|block| self.bits(block).count_ones() as usize).sum()
    }

    /// The only entity that matches.
    ///
    /// # Errors
    ///
    /// If there is none, or more than one.
    pub fn single(&self) -> Result<D, NotSingle> {
        let mut matches = self.iter();
        match (matches.next(), matches.next()) {
            (Some(only), None) => Ok(only),
            (None, _) => Err(NotSingle::None),
            _ => Err(NotSingle::Several),
        }
    }

    /// The query's item for `entity`, if that entity is alive and matches.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<D> {
        let is_candidate = self.state.is_alive(entity) && (F::LISTS || entity != Entity::GLOBAL);
        if is_candidate && self.filter.admits(entity.slot()) { D::fetch(&self.source, entity.slot()) } else { None }
    }

    #[inline]
    fn bits(&self, block: u32) -> u64 {
        let living = if F::LISTS { u64::MAX } else { self.state.world.living.all().block(block) };
        living & self.filter.bits(block)
    }

    /// The first group from `group` on that may have matches, and the blocks in it that may.
    #[inline]
    fn first_group(&self, group: u32) -> Option<(u32, u64)> {
        let living = self.state.world.living.all();
        let block = if F::LISTS { self.filter.first_block(group * 64) } else { living.first_block(group * 64) };
        let group = (block != NONE).then_some(block / 64)?;
        Some((group, self.filter.blocks(group) & if F::LISTS { u64::MAX } else { living.group(group) }))
    }
}

crate::base::copy!(['a, D: Fetch<'a>, F: Copy] Query<'a, D, F>);

impl<'a, D: Fetch<'a>, F: Filter> IntoIterator for Query<'a, D, F> {
    type Item = D;
    type IntoIter = QueryIter<'a, D, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// Iterates over a [`Query`]. `for_each`, `sum` and the like are quicker than a `for` loop.
pub struct QueryIter<'a, D: Fetch<'a>, F> {
    query: Query<'a, D, F>,
    next_group: u32,
    /// The blocks still to read in the current group, which is `next_group - 1`.
    blocks: u64,
    /// The first slot of the block that is being read.
    first: u32,
    positions: Positions,
    block: Option<D::Block>,
}

impl<'a, D: Fetch<'a>, F: Filter> QueryIter<'a, D, F> {
    /// Takes the next block that may have matches.
    #[inline(always)]
    fn next_block(&mut self) -> Option<u32> {
        while self.blocks == 0 {
            let (group, blocks) = self.query.first_group(self.next_group)?;
            (self.next_group, self.blocks) = (group + 1, blocks);
        }
        let block = (self.next_group - 1) * 64 + self.blocks.trailing_zeros();
        self.blocks &= self.blocks - 1;
        Some(block)
    }

    /// Starts to read the next block.
    // Always inlined, so that the iterator can stay in registers.
    #[inline(always)]
    fn advance(&mut self) -> Option<()> {
        let block = self.next_block()?;
        let matches = self.query.bits(block);
        (self.first, self.positions) = (block * 64, Positions::of(matches));
        self.block = D::block(&self.query.source, block, matches);
        Some(())
    }
}

impl<'a, D: Fetch<'a>, F: Filter> Iterator for QueryIter<'a, D, F> {
    type Item = D;

    #[inline(always)]
    fn next(&mut self) -> Option<D> {
        while self.positions.left() == 0 {
            self.advance()?;
        }
        let position = self.positions.next()?;
        match &self.block {
            Some(block) => Some(D::fetch_in(block, position)),
            None => D::fetch(&self.query.source, self.first + position.index()),
        }
    }

    #[inline]
    fn fold<B, G: FnMut(B, D) -> B>(mut self, mut sum: B, mut add: G) -> B {
        loop {
            match &self.block {
                Some(block) if self.positions.left() == u64::MAX => {
                    for position in Position::all() {
                        sum = add(sum, D::fetch_in(block, position));
                    }
                }
                Some(block) => {
                    for position in self.positions {
                        sum = add(sum, D::fetch_in(block, position));
                    }
                }
                None => {
                    for position in self.positions {
                        let item = D::fetch(&self.query.source, self.first + position.index());
                        sum = add(sum, item.expect("the holders match the values"));
                    }
                }
            }
            if self.advance().is_none() {
                return sum;
            }
        }
    }
}

/// Why [`Query::single`] has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotSingle {
    /// No entity matches.
    None,
    /// More than one entity matches.
    Several,
}

impl fmt::Display for NotSingle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::None => "no entity matches the query",
            Self::Several => "more than one entity matches the query",
        })
    }
}

impl Error for NotSingle {}
