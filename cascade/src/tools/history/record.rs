//! What every recording says of a tick, as text. These types are part of the format.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Entity;

/// One committed tick. `{}` prints it as lines of a log.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RecordedTick {
    /// The tick's number.
    pub tick: u64,
    /// The inputs that it ran with: the facts in order, then the overwrites. Inputs that were delayed or blamed are
    /// left out.
    pub inputs: Vec<RecordedInput>,
    /// Its events, oldest first.
    pub events: Vec<RecordedEvent>,
}

/// An input, after middleware.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RecordedInput {
    /// The entity that it is on.
    pub entity: Entity,
    /// The fact as `{:?}` prints it, or the word `overwrite` and the output.
    pub text: String,
    /// The name of its type.
    pub name: String,
}

/// An event, and what led to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RecordedEvent {
    /// The entity that it is about.
    pub entity: Entity,
    /// The event, as `{:?}` prints it.
    pub text: String,
    /// The name of its type.
    pub name: String,
    /// If an input led to the event, that input's position in [`RecordedTick::inputs`].
    pub input: Option<usize>,
    /// The chain of causes, from the [root](crate#terms) to the rule that published the event.
    pub chain: Vec<Link>,
    /// How many links of a long chain are left out of its middle.
    pub omitted: usize,
}

/// A [`ChainLink`](crate::failure::ChainLink), as text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Link {
    /// The path of the rule that ran. An input, timer or reaction has none.
    pub rule: Option<String>,
    /// The fact that the rule emitted. It is `None` for an `each_tick` call that starts the chain, and for the last
    /// link.
    pub fact: Option<String>,
    /// The entity of the fact, or the subject of the call.
    pub entity: Entity,
}

impl fmt::Display for RecordedTick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tick {}", self.tick)?;
        self.inputs.iter().try_for_each(|input| write!(f, "\n  input {input}"))?;
        self.events.iter().try_for_each(|event| write!(f, "\n  event {event}"))
    }
}

impl fmt::Display for RecordedInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", self.text, self.entity)
    }
}

impl fmt::Display for RecordedEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", self.text, self.entity)?;
        for (position, link) in self.chain.iter().enumerate() {
            if self.omitted > 0 && position == self.chain.len() / 2 {
                write!(f, " -> {} more", self.omitted)?;
            }
            write!(f, "{}{link}", if position == 0 { ", from " } else { " -> " })?;
        }
        Ok(())
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rule.iter().try_for_each(|rule| write!(f, "`{rule}`"))?;
        let separator = if self.rule.is_some() { ": " } else { "" };
        self.fact.iter().try_for_each(|fact| write!(f, "{separator}{fact} on {}", self.entity))
    }
}
