//! The calls of one chunk, and the rows that each of them reads.

use crate::{
    base::{NONE, Order, Stamp},
    facts::{Column, Fate, Link},
    param::{Calls, Lane},
    schema::{DESTROY, Port, Usage},
    storage::Heads,
};

/// The most calls in a chunk: enough to hide the cost of starting one, few enough for the cache.
pub(super) const CHUNK: u32 = 1024;

/// Serves as the order and the lanes of a chunk that needs none of its own.
pub(super) static IDENTITY: [u32; CHUNK as usize] = {
    let mut identity = [0; CHUNK as usize];
    crate::base::each!(index in 0, CHUNK => { identity[index] = index as u32 });
    identity
};

/// A chunk has *candidates*, numbered by their index, and some of those are its calls.
pub(crate) struct Picks {
    pub(super) order: Selection,
    /// The fact whose rows, from `base` on, are the candidates and their causes. Without one,
    /// `causes` lists them.
    pub(super) source: Option<u32>,
    pub base: u32,
    pub(super) causes: Vec<Stamp>,
    /// Working memory for finding those.
    pub(super) newest: Vec<Order>,
    /// By the position of a port.
    pub(super) views: Vec<View>,
    /// Two for each port: for leaders, and after all those, for single rows.
    pub(super) lanes: Vec<Vec<u32>>,
    /// In the order of the calls.
    pub(super) conflicts: Vec<Conflict>,
}

/// How a port finds each candidate's facts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum View {
    /// No candidate has any.
    Absent,
    /// The candidate is the leader.
    Source,
    /// This lane has the leader.
    Leaders(usize),
    /// This lane has the one row that the call sees.
    Rows(usize),
}

/// Two facts, by type and row, between which the call at `index` would have to choose.
#[derive(Clone, Copy)]
pub(super) struct Conflict {
    pub index: u32,
    pub facts: [(u32, u32); 2],
    pub is_tie: bool,
}

/// The indexes of the calls.
pub(super) struct Selection {
    pub candidates: usize,
    /// How many of them are calls. Unless that is all, they are the first of `listed`.
    len: usize,
    /// Never shorter than a chunk.
    listed: Vec<u32>,
}

impl Selection {
    fn new() -> Self {
        Self { candidates: 0, len: 0, listed: IDENTITY.to_vec() }
    }

    /// Makes each of these a call. Only a batch has more than a chunk.
    #[inline]
    pub fn all(&mut self, candidates: usize) {
        (self.candidates, self.len) = (candidates, candidates);
    }

    /// Adds calls to a batch, which never drops one.
    pub fn extend(&mut self, more: usize) {
        self.listed.extend(self.listed.len() as u32..(self.len + more) as u32);
        self.all(self.len + more);
    }

    #[inline]
    pub fn as_slice(&self) -> &[u32] {
        match IDENTITY.get(..self.len) {
            Some(all) if self.len == self.candidates => all,
            _ => &self.listed[..self.len],
        }
    }

    /// Where the call at `index` is among the calls.
    pub fn position_of(&self, index: u32) -> usize {
        self.as_slice().partition_point(|&other| other < index)
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.as_slice().iter().map(|&index| index as usize)
    }

    /// Keeps, of all the candidates, those whose fate is to be accepted.
    #[inline]
    pub fn keep_accepted(&mut self, fates: &[Fate]) {
        if fates.len() < self.candidates {
            self.retain(|index| fates.get(index).is_none_or(|&fate| fate == Fate::Accepted));
        } else {
            self.keep(fates, |fate| fate == Fate::Accepted);
        }
    }

    /// Keeps, of all the candidates, those whose mark `keep` wants.
    #[inline]
    pub fn keep<T: Copy>(&mut self, marks: &[T], keep: impl Fn(T) -> bool) {
        let (listed, mut kept) = (&mut self.listed[..CHUNK as usize], 0);
        for (index, &mark) in (0..).zip(&marks[..self.candidates]) {
            // The remainder is cheaper than a check of the bounds.
            listed[kept % CHUNK as usize] = index;
            kept += usize::from(keep(mark));
        }
        self.len = kept;
    }

    /// Keeps the calls of a chunk that `keep` wants, without branching on its answer.
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        let (listed, mut kept) = (&mut self.listed[..CHUNK as usize], 0);
        if self.len == self.candidates {
            listed[..self.len].copy_from_slice(&IDENTITY[..self.len]);
        }
        for position in 0..self.len.min(listed.len()) {
            let index = listed[position];
            listed[kept % CHUNK as usize] = index;
            kept += usize::from(keep(index as usize));
        }
        self.len = kept;
    }
}

impl View {
    #[inline]
    pub fn lane(self, lanes: &[Vec<u32>], base: u32) -> Lane<'_> {
        match self {
            Self::Absent => Lane { rows: &[], base: 0 },
            Self::Source => Lane { rows: &IDENTITY, base },
            Self::Leaders(lane) | Self::Rows(lane) => Lane { rows: &lanes[lane], base: 0 },
        }
    }
}

/// The causes of the candidates. It takes the fields of [`Picks`], whose others may be borrowed.
#[inline]
pub(super) fn causes<'a>(
    source: Option<u32>,
    base: u32,
    listed: &'a [Stamp],
    columns: &'a [Column],
) -> Heads<'a, Stamp> {
    match source {
        Some(fact) => columns[fact as usize].rows.heads().skip(base as usize),
        None => listed.into(),
    }
}

impl Picks {
    pub fn new(ports: usize) -> Self {
        Self {
            order: Selection::new(),
            source: None,
            base: 0,
            causes: Vec::new(),
            newest: Vec::new(),
            views: vec![View::Absent; ports],
            lanes: vec![Vec::new(); 2 * ports],
            conflicts: Vec::new(),
        }
    }

    /// Makes a call of each of the `count` rows of `fact` from `base` on.
    #[inline]
    pub(super) fn span(&mut self, fact: u32, base: u32, count: u32) {
        (self.source, self.base) = (Some(fact), base);
        self.order.all(count as usize);
        self.conflicts.clear();
    }

    /// Drops the calls for entities that the tick destroys. The `Destroy` facts have been grouped.
    #[inline]
    pub(super) fn pass_over_destroyed(&mut self, columns: &[Column]) {
        if columns[DESTROY].accepted() > 0 {
            let (causes, leaders) = (causes(self.source, self.base, &self.causes, columns), columns[DESTROY].leaders());
            self.order.retain(|index| leaders(causes.get(index).entity.slot()) == NONE);
        }
    }

    /// Makes each of `causes` a call.
    pub(super) fn list(&mut self, causes: impl Iterator<Item = Stamp>) {
        self.causes.clear();
        self.causes.extend(causes);
        self.source = None;
        self.order.all(self.causes.len());
        self.conflicts.clear();
    }

    #[inline]
    pub fn lane(&self, port: Port, position: usize) -> Lane<'_> {
        let view = if port.usage == Usage::Itself { View::Source } else { self.views[position] };
        view.lane(&self.lanes, self.base)
    }

    /// The links that turn what is in the port's lane into the rows that a call sees.
    #[inline]
    pub fn links<'a>(&self, position: usize, column: &'a Column) -> &'a [Link] {
        if let View::Rows(_) = self.views[position] { &[] } else { column.links() }
    }

    #[inline]
    pub fn calls<'a>(&'a self, columns: &'a [Column]) -> Calls<'a> {
        Calls { order: self.order.as_slice(), causes: causes(self.source, self.base, &self.causes, columns) }
    }

    /// The entities of a batch.
    pub fn members(&self) -> Calls<'_> {
        self.calls(&[])
    }
}
