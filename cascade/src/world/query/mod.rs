//! Queries over committed state.

mod fetch;
mod filter;

pub use fetch::{Fetch, Outputs};

use std::{error::Error, fmt};

use self::filter::{Both, Filter, Holders, Not};
use crate::{
    Entity, Output, State,
    base::{NONE, ones},
};

/// The entities that have certain outputs, from [`State::query`](crate::State::query).
///
/// `D` is what each gives: `Entity`, `&S`, `Option<&S>`, or a tuple of those. They come in slot
/// order, and the cost follows the rarest output that is required, not the world.
/// [`Entity::GLOBAL`] matches only a query that requires an output, which it has.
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

    /// The matches.
    #[inline]
    pub fn iter(&self) -> QueryIter<'a, D, F> {
        QueryIter { query: *self, next_group: 0, blocks: 0, block: 0, bits: 0 }
    }

    /// How many entities match.
    pub fn count(&self) -> usize {
        let mut matches = self.iter();
        std::iter::from_fn(|| matches.next_block().map(|()| matches.bits.count_ones() as usize)).sum()
    }

    /// The one match.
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

    /// What `entity` gives, if it is alive and matches.
    pub fn get(&self, entity: Entity) -> Option<D> {
        let slot = entity.slot();
        let matches = self.state.world.entities.is_alive(entity) && self.bits(slot / 64) >> (slot % 64) & 1 == 1;
        if matches { D::fetch(self.source, slot) } else { None }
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
    /// What is left of the group before it.
    blocks: u64,
    block: u32,
    /// What is left of the block.
    bits: u64,
}

impl<'a, D: Fetch<'a>, F: Filter> QueryIter<'a, D, F> {
    /// Moves on to the next block that may have matches.
    #[inline]
    fn next_block(&mut self) -> Option<()> {
        while self.blocks == 0 {
            let (group, blocks) = self.query.first_group(self.next_group)?;
            (self.next_group, self.blocks) = (group + 1, blocks);
        }
        self.block = (self.next_group - 1) * 64 + self.blocks.trailing_zeros();
        self.blocks &= self.blocks - 1;
        self.bits = self.query.bits(self.block);
        Some(())
    }
}

impl<'a, D: Fetch<'a>, F: Filter> Iterator for QueryIter<'a, D, F> {
    type Item = D;

    #[inline]
    fn next(&mut self) -> Option<D> {
        while self.bits == 0 {
            self.next_block()?;
        }
        let slot = self.block * 64 + self.bits.trailing_zeros();
        self.bits &= self.bits - 1;
        D::fetch(self.query.source, slot)
    }

    #[inline]
    fn fold<B, G: FnMut(B, D) -> B>(mut self, mut sum: B, mut add: G) -> B {
        let mut add = |sum, item: Option<D>| add(sum, item.expect("the holders match the values"));
        loop {
            let (source, first, positions) = (self.query.source, self.block * 64, ones(self.bits));
            sum = match D::block(source, self.block) {
                Some(block) if self.bits == u64::MAX => (0..64).map(|at| D::fetch_in(block, at)).fold(sum, &mut add),
                Some(block) => positions.map(|at| D::fetch_in(block, at)).fold(sum, &mut add),
                None => positions.map(|at| D::fetch(source, first + at)).fold(sum, &mut add),
            };
            if self.next_block().is_none() {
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
    /// More than one does.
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
