//! Why a call of the host was refused.

use std::{error::Error, fmt};

use crate::{Entity, Guardrail, Guardrails, schema::TypeInfo};

/// Why the simulation refused a call of the host. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// No rule or feature of the schema mentions the type with this name.
    UnknownType(String),
    /// The builder was given no resource of the type with this name.
    NoResource(&'static str),
    /// The resource of the type with this name cannot be changed in place, since a fork or the simulation
    /// around a speculation shares it.
    SharedResource(&'static str),
    /// Another entity has a key that a unique index allows only once.
    KeyTaken {
        /// The output, the field and the key, such as `Position.cell = (1, 2)`.
        key: String,
        /// The entity that has the key.
        holder: Entity,
    },
    /// A spawn or an overwrite would give an entity an output without another output that the first `requires`.
    Incomplete {
        /// The name of the output that the entity would have.
        output: String,
        /// The name of the required output that the entity would lack.
        required: String,
    },
    /// The output with this name is derived, so it cannot be spawned or overwritten.
    Derived(String),
    /// A tick is suspended, and the state must not change before it resumes. Call `tick` until it commits.
    Suspended,
    /// A tick has begun and not committed: it is suspended, was rolled back, or has failed. Call `tick` until it
    /// commits.
    Unfinished,
    /// The snapshot is of another simulation, or of ticks that a restore or a load has undone.
    StaleSnapshot,
    /// A value of the type with this name has a `#[value(partial_eq)]` field, which has no hash.
    Unhashable(String),
    /// There would be more entities, queued inputs or timers than [`Guardrails`] allows.
    Guardrail {
        /// The guardrail that was reached.
        guardrail: Guardrail,
        /// Its limit.
        limit: u32,
    },
}

impl Refusal {
    pub(crate) fn past(guardrail: Guardrail, guardrails: &Guardrails) -> Self {
        Self::Guardrail { guardrail, limit: guardrails.limit(guardrail) }
    }

    #[cold]
    pub(crate) fn unknown(info: &TypeInfo) -> Self {
        Self::UnknownType(info.name.to_string())
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownType(name) => {
                write!(f, "the schema does not know `{name}`: add the feature that declares or uses it")
            }
            Self::NoResource(name) => {
                write!(f, "there is no resource `{name}`: give one to `Simulation::builder(..).resource(..)`")
            }
            Self::SharedResource(name) => {
                write!(f, "the resource `{name}` is shared with a fork or a speculation: ")?;
                f.write_str("change a clone of it with `resource_make_mut`, or replace it with `set_resource`")
            }
            Self::KeyTaken { key, holder } => write!(f, "`{key}` is unique, and {holder} has it"),
            Self::Incomplete { output, required } => write!(f, "`{output}` requires `{required}`: give them together"),
            Self::Derived(name) => write!(f, "`{name}` is derived, so it cannot be given: change what its rule reads"),
            Self::Suspended => f.write_str("a tick is suspended: call `tick` until it commits, then try again"),
            Self::Unfinished => {
                f.write_str("a tick has begun, and has failed or run out of budget: ")?;
                f.write_str("call `tick` until it commits, then try again")
            }
            Self::StaleSnapshot => {
                f.write_str(
                    "the snapshot is of another simulation, or of ticks that a restore or a load has undone: ",
                )?;
                f.write_str("a fork or a speculation has only its own snapshots; to redo, give the inputs again")
            }
            Self::Unhashable(name) => {
                write!(f, "`{name}` has a `#[value(partial_eq)]` field, which has no hash: ")?;
                f.write_str("wrap that field's type in a `Value`")
            }
            Self::Guardrail { guardrail, limit } => {
                write!(f, "the guardrail `{guardrail}` allows {limit}, and that many exist")
            }
        }
    }
}

impl Error for Refusal {}

#[inline]
#[track_caller]
pub(crate) fn or_panic<T>(result: Result<T, Refusal>) -> T {
    match result {
        Ok(value) => value,
        Err(refusal) => refuse(&refusal),
    }
}

#[cold]
#[track_caller]
fn refuse(refusal: &Refusal) -> ! {
    panic!("{refusal}")
}
