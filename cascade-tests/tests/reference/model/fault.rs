//! Why a try at a tick fails.

use cascade::Entity;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FaultKind {
    Conflict,
    Tie,
    Committer,
    Panic,
    Clash,
    Invariant,
}

/// Where a fault is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Site {
    /// A rule, and its subject unless it is a batch.
    Call(&'static str, Option<Entity>),
    /// The entities of a clash. If one had the key already, it comes first.
    Pair([Entity; 2]),
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub site: Site,
    /// The age of the newest root that has led to it, if any has.
    pub root: Option<usize>,
}
