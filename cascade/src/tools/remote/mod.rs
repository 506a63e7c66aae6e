//! Inputs in and changes out, as bytes.
//!
//! A [`Protocol`] lists the [views](View) and the inputs. On the server, a [`Broadcast`] notes what each commit has
//! changed, evaluates the views that read it, and writes each client the difference from what it was last sent. On
//! the client, a [`Mirror`] reads those [messages](message) into a world. Inputs go the other way, through an [`Inbox`].

mod broadcast;
mod client;
mod error;
mod input;
mod memo;
mod message;
mod mirror;
mod protocol;
mod sight;
mod value;
mod view;

pub(crate) use broadcast::Broadcast;
pub use client::ClientId;
pub use error::{InputError, MessageError, ProtocolError, ViewError};
pub(crate) use input::Inbox;
pub use input::encode_input;
pub(crate) use mirror::Mirror;
pub use protocol::{Limits, Protocol, ProtocolBuilder};
pub use view::{Near, OfAny, OfViewer, View, ViewParam, Viewer};
