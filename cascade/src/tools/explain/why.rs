//! A causal tree, as data and as text.

use std::fmt;

use super::{AnyValue, any::write_change};
use crate::{Entity, Site};

/// Something that happened in a tick, with what led to it.
///
/// `{}` and `{:?}` print the tree, a line for each node. A tree has at most a few hundred nodes, however large the
/// tick. A node with many causes counts those that it [omits](Self::omitted), and the middle of a long chain becomes a
/// [gap](What::Gap).
#[derive(Clone)]
#[non_exhaustive]
pub struct Why<'a> {
    /// What happened.
    pub what: What<'a>,
    /// The entity that it happened to.
    pub entity: Entity,
    /// Who made it happen.
    pub source: Source,
    /// The facts that the rule's call saw. After them come the facts that it did not see, because they were dropped or
    /// outranked.
    ///
    /// State, and facts of other entities that the rule looked up, are not among them.
    pub causes: Vec<Why<'a>>,
    /// How many further causes are left out of `causes`.
    pub omitted: usize,
    /// The trace positions of the calls that made this happen. If there are many, only the first few.
    pub(crate) calls: Vec<usize>,
}

/// What a node of a [`Why`] is about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum What<'a> {
    /// An output changed. The values are from before and after the whole tick. As the cause of an `on_change` call,
    /// they are from before and after one step.
    Mutation {
        /// The value before, or `None` if the entity has just got the output.
        previous: Option<AnyValue<'a>>,
        /// The value after, or `None` if the entity has lost the output.
        next: Option<AnyValue<'a>>,
    },
    /// An event was published.
    Event(AnyValue<'a>),
    /// A fact was emitted, and met this fate.
    Fact(AnyValue<'a>, Fate),
    /// The entity was spawned.
    Spawn,
    /// The host [overwrote](crate::Simulation::overwrite) the output with this value.
    Overwrite(AnyValue<'a>),
    /// The host changed a resource that a derived rule takes.
    Resource,
    /// A rule ran for the entity without a fact, by `each_tick` or `also_when_missing`.
    Call,
    /// Stands for this many facts or derived values of a long chain, each caused by the next.
    Gap(usize),
    /// A fact whose causes are earlier in the tree.
    Repeated(AnyValue<'a>, Fate),
}

/// What became of a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    /// Rules could read it.
    Accepted,
    /// It was merged into an equal fact.
    Duplicate,
    /// This veto dropped it.
    Vetoed(&'static Site),
    /// This modifier returned `None` for it.
    Dropped(&'static Site),
    /// Its entity was dead, or it was an input for an entity that the host had destroyed.
    Rejected,
    /// The output's policy showed the committer another fact.
    Outranked,
}

/// Who made a node of a [`Why`] happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// This rule.
    Rule(&'static Site),
    /// The host, by an input, a spawn or an overwrite.
    Host,
    /// A timer that was due.
    Timer,
    /// A mutation of the tick before.
    Reaction,
    /// A stack that had come to a `Wait`. The cause is the answer or the death that resumed it.
    Wait,
    /// The engine, which adds outputs for a spawn or an overwrite, and removes them for a `Destroy`. The node's causes
    /// say which it was.
    Engine,
}

impl<'a> Why<'a> {
    /// This node and all below it, in the order in which they print.
    pub fn nodes(&self) -> impl Iterator<Item = &Why<'a>> {
        let mut stack = vec![self];
        std::iter::from_fn(move || stack.pop().inspect(|node| stack.extend(node.causes.iter().rev())))
    }

    /// Writes the tree, with `indent` before each line but the first.
    pub(super) fn write(&self, f: &mut fmt::Formatter<'_>, indent: &str) -> fmt::Result {
        self.write_line(f)?;
        for (position, cause) in self.causes.iter().enumerate() {
            let is_last = position + 1 == self.causes.len() && self.omitted == 0;
            let (branch, below) = if is_last { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            write!(f, "\n{indent}{branch}")?;
            cause.write(f, &format!("{indent}{below}"))?;
        }
        if self.omitted > 0 { write!(f, "\n{indent}└─ … {} more", self.omitted) } else { Ok(()) }
    }

    fn write_line(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.what)?;
        match self.what {
            What::Gap(_) => return Ok(()),
            What::Resource => {}
            What::Spawn => write!(f, " of {}", self.entity)?,
            What::Call => write!(f, " for {}", self.entity)?,
            What::Fact(_, fate) | What::Repeated(_, fate) if fate != Fate::Accepted => {
                write!(f, " on {}, {fate}", self.entity)?;
            }
            _ => write!(f, " on {}", self.entity)?,
        }
        match (self.what, self.source) {
            (What::Repeated(..), _) => f.write_str(", as above"),
            (_, Source::Engine) => Ok(()),
            (_, source) => write!(f, ", {source}"),
        }
    }
}

impl fmt::Display for Why<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, "")
    }
}

impl fmt::Debug for Why<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Prints the values, without a fact's fate.
impl fmt::Display for What<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Mutation { previous, next } => write_change(f, previous, next),
            Self::Event(value) | Self::Fact(value, _) | Self::Repeated(value, _) => value.fmt(f),
            Self::Overwrite(value) => write!(f, "the overwrite {value}"),
            Self::Spawn => f.write_str("the spawn"),
            Self::Resource => f.write_str("a changed resource"),
            Self::Call => f.write_str("this tick's call"),
            Self::Gap(facts) => write!(f, "… a chain of {facts} facts"),
        }
    }
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Accepted => f.write_str("accepted"),
            Self::Duplicate => f.write_str("dropped as a duplicate"),
            Self::Vetoed(veto) => write!(f, "vetoed by {veto}"),
            Self::Dropped(modifier) => write!(f, "dropped by {modifier}"),
            Self::Rejected => f.write_str("rejected"),
            Self::Outranked => f.write_str("outranked"),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rule(rule) => write!(f, "from {rule}"),
            Self::Host => f.write_str("from the host"),
            Self::Timer => f.write_str("from a timer"),
            Self::Reaction => f.write_str("from the commit before"),
            Self::Wait => f.write_str("from a stack that waited"),
            Self::Engine => f.write_str("from the engine"),
        }
    }
}
