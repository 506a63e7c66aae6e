//! Why a save could not be written or loaded.

use std::{error::Error, fmt, io, path::PathBuf};

use super::frame::VERSION;
use crate::{
    Entity, Guardrail, Refusal, Site,
    base::write_list,
    engine::Violation,
    schema::{Data, TypeInfo, Waiting},
};

/// Why a save or a recording could not be written or read. After a failed load the simulation is as
/// it was. `{:?}` prints the same text as `{}`.
#[non_exhaustive]
pub enum SaveError {
    /// The simulation refused: a tick has begun, or a recording needs a hash that it cannot have.
    Refused(Refusal),
    /// Reading or writing failed.
    Io {
        /// The file, if it was given by its path.
        path: Option<PathBuf>,
        /// What the system said.
        error: io::Error,
    },
    /// The type with this name must be saved or loaded, and lacks serde's traits.
    NotSerializable(String),
    /// Two types have one stable name.
    SameName {
        /// The name.
        name: String,
        /// Where they are declared.
        types: Box<[Site; 2]>,
    },
    /// A type has a name that the builder discards, or a name and version that it migrates.
    Retired {
        /// The stable name.
        name: String,
        /// The type's version.
        version: u32,
    },
    /// A value would not load back the same.
    Unfit {
        /// The name of its type.
        name: String,
        /// The entity that has the value.
        entity: Entity,
        /// What would become of it.
        reason: String,
    },
    /// An entity lacks an output that another of its outputs `requires`, and the builder has no
    /// [`fill`](crate::Builder::fill) for the missing one.
    Incomplete {
        /// The first such entity.
        entity: Entity,
        /// The name of the output that it has.
        output: String,
        /// The name of the output that it lacks.
        required: String,
    },
    /// A saved output requires an `unsaved` one, and the builder has no [`fill`](crate::Builder::fill) for that.
    RequiresUnsaved {
        /// The name of the saved output.
        output: String,
        /// The name of the `unsaved` output.
        required: String,
    },
    /// These entities break invariants, even after the builder's [mends](crate::Builder::mend).
    Violations(Vec<Violation>),
    /// A derived rule fails on what the file has.
    Underivable(crate::TickError),
    /// The bytes are not the kind of file that was expected. The text names that kind.
    WrongFile(&'static str),
    /// The file has this version of the format, which is newer than this build of cascade can read.
    NewerFormat(u32),
    /// The file ends early.
    CutOff,
    /// A checksum does not match.
    Corrupt,
    /// The contents make no sense, for this reason.
    Invalid(String),
    /// The file holds more than a [guardrail](crate::Guardrails) allows.
    Guardrail {
        /// The guardrail that the file exceeds.
        guardrail: Guardrail,
        /// Its limit.
        limit: u32,
    },
    /// The game has no type with a name in the file, and no migration from it.
    UnknownType {
        /// The stable name.
        name: String,
        /// Its version in the file.
        version: u32,
    },
    /// A migration, a fill or a mend gives the type with this name, which the schema does not know.
    NotInSchema(String),
    /// A type has another version than in the file, and there is no migration from that.
    OtherVersion {
        /// The stable name.
        name: String,
        /// Its version in the file.
        saved: u32,
        /// Its version in the game.
        current: u32,
    },
    /// A value does not fit the type that its name and version stand for.
    Mismatch {
        /// The stable name.
        name: String,
        /// Its version in the file.
        version: u32,
        /// How it does not fit.
        reason: String,
    },
    /// A stack waits for a fact that no rule takes as `Wait<F>`, so nothing would answer it.
    NeverAnswered {
        /// The fact's stable name in the file.
        name: String,
        /// The entity that the answer should come to.
        entity: Entity,
    },
    /// An event in a recording does not fit its type.
    EventMismatch {
        /// The event's name.
        name: String,
        /// How it does not fit.
        reason: String,
    },
}

/// An `Err` of [`SaveError::Invalid`].
macro_rules! invalid {
    ($($reason:tt)*) => {
        Err($crate::SaveError::Invalid(format!($($reason)*)))
    };
}
pub(crate) use invalid;

impl SaveError {
    pub(super) fn same_name(first: &TypeInfo, second: &TypeInfo) -> Self {
        Self::SameName { name: first.stable_name().to_string(), types: Box::new([*first.site(), *second.site()]) }
    }
}

impl From<Refusal> for SaveError {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<io::Error> for SaveError {
    fn from(error: io::Error) -> Self {
        Self::Io { path: None, error }
    }
}

impl fmt::Display for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(refusal) => refusal.fmt(f),
            Self::Io { path: Some(path), error } => write!(f, "{}: {error}", path.display()),
            Self::Io { path: None, error } => error.fmt(f),
            Self::NotSerializable(name) if name.contains('<') => write!(
                f,
                "`{name}` cannot be saved: derive `Serialize` and `Deserialize` on it, \
                 and since it is generic, call `.saveable::<{name}>()` on the builder"
            ),
            Self::NotSerializable(name) => write!(
                f,
                "`{name}` cannot be saved: derive `Serialize` and `Deserialize` on it; \
                 if it is an output that neither saves nor recordings need, declare it `#[output(unsaved)]` instead"
            ),
            Self::SameName { name, types } => write!(
                f,
                "{} and {} are both saved as `{name}`: pin another name on one, with the option `name = \"..\"`",
                types[0], types[1]
            ),
            Self::Retired { name, version } => write!(
                f,
                "version {version} of `{name}` is in use, but loading would migrate or discard it: \
                 give the type another `version` or `name`"
            ),
            Self::Unfit { name, entity, reason } => {
                write!(f, "the `{name}` of {entity} cannot be saved in this form: {reason}")
            }
            Self::Incomplete { entity, output, required } => write!(
                f,
                "{entity} has `{output}` without `{required}`, which it requires: \
                 call `.fill::<{required}>(..)` on the builder, so that loading gives it one"
            ),
            Self::RequiresUnsaved { output, required } => write!(
                f,
                "`{output}` requires `{required}`, which is `unsaved`: \
                 call `.fill::<{required}>(..)` on the builder, so that loading makes it again"
            ),
            Self::Underivable(error) => write!(f, "a derived output cannot be worked out from the file: {error}"),
            Self::Violations(violations) => {
                f.write_str("the file breaks the game's invariants: call `.mend(..)` on the builder, so that loading corrects it")?;
                write_list(f, "broken", violations)
            }
            Self::WrongFile(expected) => write!(f, "the file is not {expected}"),
            Self::NewerFormat(version) => {
                write!(f, "the file has format {version}, and this build reads up to {VERSION}: use a newer build")
            }
            Self::CutOff => f.write_str("the file is cut off"),
            Self::Corrupt => f.write_str("the file is corrupt: a checksum does not match"),
            Self::Invalid(reason) => write!(f, "the file is invalid: {reason}"),
            Self::Guardrail { guardrail, limit } => {
                write!(f, "the file holds more than the {limit} that the guardrail `{guardrail}` allows")
            }
            Self::NeverAnswered { name, entity } => write!(
                f,
                "a saved stack waits for `{name}` on {entity}, and no rule of the game waits for that: \
                 keep a rule with its `Wait`, or migrate it to a fact that a rule waits for"
            ),
            Self::UnknownType { name, .. } if *name == Waiting::INFO.stable_name().to_string() => write!(
                f,
                "the file has waiting stacks, and no rule of the game takes a `Wait`: \
                 keep such a rule, or call `.discard({name:?})` on the builder to drop them"
            ),
            Self::UnknownType { name, version } => write!(
                f,
                "the file has `{name}`, and the game has no such type: \
                 call `.migrate({name:?}, {version}, ..)` or `.discard({name:?})` on the builder"
            ),
            Self::NotInSchema(name) => {
                write!(f, "a migration, a fill or a mend gives `{name}`, which the schema does not know")
            }
            Self::OtherVersion { name, saved, current } if saved > current => {
                write!(f, "the file has version {saved} of `{name}`, and the game only {current}: use a newer build")
            }
            Self::OtherVersion { name, saved, current } => write!(
                f,
                "the file has version {saved} of `{name}`, and the game {current}: \
                 call `.migrate({name:?}, {saved}, ..)` on the builder"
            ),
            Self::Mismatch { name, version, reason } => write!(
                f,
                "a saved `{name}` does not fit version {version} of its type: {reason}; \
                 if the type has changed, raise its `version` and migrate the old one"
            ),
            Self::EventMismatch { name, reason } => write!(
                f,
                "a recorded event `{name}` does not fit its type: {reason}; \
                 to rebuild without these events, call `.discard(\"event {name}\")` on the builder"
            ),
        }
    }
}

impl fmt::Debug for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for SaveError {}
