//! What can go wrong between a server and its clients.

use std::{error::Error, fmt};

use crate::{Entity, Refusal};

/// Why a protocol could not be built, or does not fit a simulation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProtocolError {
    /// The schema does not know the type with this name, which a view reads or which is listed as an input.
    UnknownType(String),
    /// Two views show a type of this name, or two inputs have this name.
    Twice(String),
    /// The simulation has another schema than the protocol.
    OtherSchema,
    /// A view takes a `Res<T>`, and the simulation has no `T`.
    MissingResource {
        /// The view's function.
        view: &'static str,
        /// The name of `T`.
        resource: &'static str,
    },
    /// The types that the views show cannot be linked, for this reason.
    Unlinkable(String),
}

impl fmt::Display for ProtocolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownType(name) => Refusal::UnknownType(name.clone()).fmt(f),
            Self::Twice(name) => write!(
                f,
                "`{name}` is in the protocol twice: join the two conditions in one view or one `input_if`, \
                 or use two types with different names"
            ),
            Self::OtherSchema => f.write_str("the simulation has another schema than the protocol"),
            Self::MissingResource { view, resource } => {
                write!(
                    f,
                    "the view `{view}` takes `Res<{resource}>`: give one to `Simulation::builder(..).resource(..)`"
                )
            }
            Self::Unlinkable(reason) => write!(f, "the types that the views show cannot be linked: {reason}"),
        }
    }
}

/// Why a server's update wrote no messages. After a view has failed, the next update gives every client a first
/// message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ViewError {
    /// A view has panicked.
    Panic {
        /// The view's function.
        view: &'static str,
        /// The panic's message.
        message: String,
    },
    /// Serde could not write what a view shows.
    Unfit {
        /// The view's function.
        view: &'static str,
        /// The subject.
        entity: Entity,
        /// What serde said.
        reason: String,
    },
    /// The simulation is a new one, and does not fit the protocol.
    Protocol(ProtocolError),
}

impl fmt::Display for ViewError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Panic { view, message } => write!(f, "the view `{view}` panicked: {message}"),
            Self::Unfit { view, entity, reason } => {
                write!(f, "cannot write what the view `{view}` shows of {entity}: {reason}")
            }
            Self::Protocol(error) => error.fmt(f),
        }
    }
}

/// Why an input was refused. Nothing has been queued.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputError {
    /// The client has been disconnected.
    Disconnected,
    /// The client has sent more messages since the last update than this limit.
    TooMany(u32),
    /// The message has more bytes than this limit.
    TooLarge(usize),
    /// The fact has more lists, maps and structs inside each other than this limit.
    TooDeep(usize),
    /// The bytes are not an input message, for this reason.
    Malformed(String),
    /// The schema has no fact of this name that has serde, or has several.
    UnknownFact(String),
    /// The protocol does not list a fact of this name.
    NotListed(String),
    /// The message has another `version` of the fact than the game.
    OtherVersion {
        /// The fact's stable name.
        name: String,
        /// Its version in the message.
        sent: u32,
        /// Its version in the game.
        current: u32,
    },
    /// The value does not fit the fact's type.
    Mismatch {
        /// The fact's stable name.
        name: String,
        /// How it does not fit.
        reason: String,
    },
    /// The protocol does not let this client send this fact on this entity.
    NotAllowed {
        /// The fact's stable name.
        name: String,
        /// The entity that it is on.
        entity: Entity,
    },
    /// The simulation has refused it, as it would have refused `try_emit`.
    Refused(Refusal),
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Disconnected => f.write_str("the client has been disconnected"),
            Self::TooMany(limit) => write!(f, "the client has sent more than {limit} messages since the last update"),
            Self::TooLarge(limit) => write!(f, "the message has more than {limit} bytes"),
            Self::TooDeep(limit) => write!(f, "the fact is nested more than {limit} deep"),
            Self::Malformed(reason) => write!(f, "the message is no input: {reason}"),
            Self::UnknownFact(name) => write!(f, "the schema has no single fact {name:?} that has serde"),
            Self::NotListed(name) => write!(f, "the protocol does not list {name:?} as an input"),
            Self::OtherVersion { name, sent, current } => {
                write!(f, "the message has version {sent} of `{name}`, and the game {current}")
            }
            Self::Mismatch { name, reason } => write!(f, "the value does not fit `{name}`: {reason}"),
            Self::NotAllowed { name, entity } => write!(f, "the client may not send this `{name}` on {entity}"),
            Self::Refused(refusal) => refusal.fmt(f),
        }
    }
}

/// Why a replica refused a message. The replica is unchanged. To recover it, call
/// [`Server::restart`](crate::remote::Server::restart) for its client.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MessageError {
    /// The replica needs a [first message](crate::remote::Server::connect): it has had none, or it refused the previous
    /// message.
    NeedsFirst,
    /// The server has another protocol or schema.
    OtherFingerprint {
        /// The fingerprint of the server's protocol.
        server: u64,
        /// The fingerprint of the replica's protocol.
        replica: u64,
    },
    /// Messages before this one have not come.
    Missed {
        /// The number of the message that should come next.
        expected: u64,
        /// The number of the message that came.
        found: u64,
    },
    /// The replica has already had the message with this number, or a later one.
    Repeated(u64),
    /// The replica read a value of the type with this name differently from how the server wrote it. The type has other
    /// fields or variants on the server, or the bytes are damaged.
    Misread(String),
    /// The bytes are not a message of this protocol, for this reason.
    Malformed(String),
}

impl MessageError {
    pub(super) fn malformed(reason: impl fmt::Display) -> Self {
        Self::Malformed(reason.to_string())
    }
}

impl fmt::Display for MessageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NeedsFirst => f.write_str("the replica needs a first message: ask the server for one"),
            Self::OtherFingerprint { server, replica } => write!(
                f,
                "the server's protocol has the fingerprint {server:016x}, and the replica's {replica:016x}: \
                 build both from the same rules and views"
            ),
            Self::Missed { expected, found } => {
                write!(f, "message {found} has come in place of {expected}: ask the server for a new first message")
            }
            Self::Repeated(number) => write!(f, "message {number} has come again, or after a later one"),
            Self::Misread(name) => write!(f, "`{name}` differs from the server's type, or the message is damaged"),
            Self::Malformed(reason) => {
                write!(f, "the message is damaged, or a type differs from the server's: {reason}")
            }
        }
    }
}

impl Error for ProtocolError {}
impl Error for ViewError {}
impl Error for InputError {}
impl Error for MessageError {}
