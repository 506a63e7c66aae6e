//! What the library and its bindings agree on. The bindings' two enums are generated from the lists here.
//!
//! A call has a fingerprint, a handle, an [`Operation`], inputs and arguments. It gives a [`Status`] and a reply, which
//! after an error is the error's text. Values are in the [flat form](crate::schema::codec::flat), and a type's *number*
//! is its position among the schema's facts, outputs and events.
//!
//! The inputs are *records*: each is a `u32` number, a `u32` length, and that many bytes. The bytes hold an entity and
//! then a fact to emit or an output to overwrite.

use std::fmt;

use crate::{Refusal, SaveError, TickError, schema::codec::Misfit};

/// Part of the fingerprint. Raise it with any change to the bytes.
pub(super) const VERSION: u32 = 1;

/// One member of an enum that the bindings have too. Its value is its position.
pub(super) struct Member {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! shared_enum {
    ($(#[$doc:meta])* $enum:ident { $(#[doc = $text:literal] $member:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub(super) enum $enum {
            $(#[doc = $text] $member,)*
        }

        impl $enum {
            pub const MEMBERS: &[Member] = &[$(Member { name: stringify!($member), text: $text.trim_ascii() }),*];

            #[allow(dead_code, reason = "only an operation comes from the host")]
            pub fn from_number(number: u32) -> Option<Self> {
                [$(Self::$member),*].get(number as usize).copied()
            }
        }
    };
}

shared_enum! {
    /// What a call asks for, with its arguments and its reply.
    Operation {
        /// Takes the setup, and gives a handle.
        Create,
        /// Drops the simulation.
        Free,
        /// Gives the handle of a fork.
        Fork,
        /// Takes a record without an entity for each output, and gives the entity.
        Spawn,
        /// Gives the report and the changes.
        Tick,
        /// Takes an output's number and an entity, and gives an optional value.
        Get,
        /// Takes an output's number, and gives a list of entities, each with its value.
        All,
        /// Takes an entity, and gives a bool.
        IsAlive,
        /// Gives the number of the next tick.
        TickNumber,
        /// Takes a seed.
        Reseed,
        /// Gives the state hash.
        StateHash,
        /// Takes whether to write JSON, and gives the save.
        Save,
        /// Takes a save.
        Load,
    }
}

shared_enum! {
    /// How a call went.
    Status {
        /// It succeeded.
        Ok,
        /// The bindings were written for another build of the game.
        OtherBuild,
        /// The simulation has been freed, or was never created.
        StaleHandle,
        /// The simulation refused the call, or could not be created. Nothing has changed.
        Refused,
        /// Some inputs were refused and the others are queued. The call did nothing else.
        InputsRefused,
        /// The tick failed and was undone. The next one retries it without what was blamed.
        TickFailed,
        /// A save could not be made or loaded. Nothing has changed.
        SaveFailed,
        /// A value does not fit its type, or the call is malformed. Nothing has changed.
        BadValue,
        /// A value could not be written for the host. If the call was a tick, that has committed.
        Unwritable,
        /// The game's code panicked outside a rule. The simulation can now only be freed.
        Panicked,
        /// The C header could not allocate memory.
        OutOfMemory,
    }
}

pub(super) struct Failure {
    pub status: Status,
    pub text: String,
}

impl Status {
    #[cold]
    pub fn because(self, reason: impl fmt::Display) -> Failure {
        Failure { status: self, text: reason.to_string() }
    }
}

macro_rules! failures {
    ($($error:ty => $status:ident),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Status::$status.because(error)
            }
        }
    )*};
}

failures!(Refusal => Refused, TickError => TickFailed, SaveError => SaveFailed, Misfit => BadValue);
