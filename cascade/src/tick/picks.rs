//! The calls of one chunk, and the rows that each of them reads.

use crate::{
    declare::Usage,
    facts::{Column, Fate, Link, Stamp},
    param::{Calls, Lane},
    schema::Port,
    storage::Heads,
};

/// The most calls in a chunk: enough to hide the cost of starting one, few enough for the cache.
pub(super) const CHUNK: u32 = 1024;

/// Serves as the order and the lanes of a chunk that needs none of its own.
static IDENTITY: [u32; CHUNK as usize] = {
    let mut identity = [0; CHUNK as usize];
    crate::link::each!(index in 0, CHUNK => { identity[index] = index as u32 });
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
#[derive(Default)]
pub(super) struct Selection {
    pub candidates: usize,
    /// Whether `listed` has them, rather than all candidates being calls.
    is_listed: bool,
    listed: Vec<u32>,
}

impl Selection {
    #[inline]
    pub fn all(&mut self, candidates: usize) {
        (self.candidates, self.is_listed) = (candidates, false);
    }

    /// Starts a list that may grow beyond a chunk.
    pub fn none(&mut self) {
        (self.candidates, self.is_listed) = (0, true);
        self.listed.clear();
    }

    pub fn push(&mut self) {
        self.listed.push(self.candidates as u32);
        self.candidates += 1;
    }

    #[inline]
    pub fn as_slice(&self) -> &[u32] {
        if self.is_listed { &self.listed } else { &IDENTITY[..self.candidates] }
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
        self.is_listed = true;
        self.listed.resize(self.candidates, 0);
        let (listed, mut kept) = (self.listed.as_mut_slice(), 0);
        for (index, &mark) in (0..).zip(&marks[..listed.len()]) {
            listed[kept] = index;
            kept += usize::from(keep(mark));
        }
        self.listed.truncate(kept);
    }

    /// Keeps the calls that `keep` wants, without branching on its answer.
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        if !std::mem::replace(&mut self.is_listed, true) {
            self.listed.clear();
            self.listed.extend_from_slice(&IDENTITY[..self.candidates]);
        }
        let (listed, mut kept) = (self.listed.as_mut_slice(), 0);
        for position in 0..listed.len() {
            let index = listed[position];
            listed[kept] = index;
            kept += usize::from(keep(index as usize));
        }
        self.listed.truncate(kept);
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
            order: Selection::default(),
            source: None,
            base: 0,
            causes: Vec::new(),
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
