//! Why a question has no answer.

use std::{error::Error, fmt};

use crate::{Entity, Site};

/// Why there is no explanation. `{:?}` prints the same text as `{}`.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unexplained {
    /// No tick has committed since tracing was turned on, or since the state was restored.
    NoTrace,
    /// The last committed tick did not change this output of this entity.
    Unchanged {
        /// The name of the output.
        output: String,
        /// The entity.
        entity: Entity,
        /// The rule to ask [`why_not`](crate::Simulation::why_not) about, if the output has one.
        committer: Option<&'static Site>,
    },
    /// The schema does not know the output with this name.
    UnknownOutput(String),
    /// No rule of the schema has a path that ends in this.
    UnknownRule(String),
    /// The name fits all of these rules.
    AmbiguousRule(Vec<&'static Site>),
}

impl fmt::Display for Unexplained {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoTrace => f.write_str(
                "there is no traced tick to explain: call `set_tracing(true)`, then tick; \
                 a restore or a load forgets the last tick, and a copy starts without one",
            ),
            Self::Unchanged { output, entity, committer } => {
                write!(f, "the last tick did not change `{output}` of {entity}")?;
                committer.iter().try_for_each(|committer| write!(f, ": ask `why_not` about {committer}"))
            }
            Self::UnknownOutput(name) => write!(f, "the schema has no output `{name}`"),
            Self::UnknownRule(name) => write!(f, "the schema has no rule `{name}`"),
            Self::AmbiguousRule(rules) => {
                f.write_str("the name fits several rules, so give more of the path:")?;
                rules.iter().try_for_each(|rule| write!(f, "\n  {rule}"))
            }
        }
    }
}

impl fmt::Debug for Unexplained {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for Unexplained {}
