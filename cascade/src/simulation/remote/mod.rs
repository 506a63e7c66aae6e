//! Clients over a network: inputs as bytes, and for each player a view of only what they may know.
//!
//! This module needs the Cargo feature `remote`.
//!
//! A [`Protocol`] lists the [views](View) and the inputs. A [`Server`] follows a simulation, and writes each client a
//! message at each update. A [`Replica`] applies those messages. Carrying the bytes is the host's job.
//!
//! ```
//! use cascade::{SaveFormat, prelude::*, remote::{Protocol, Replica, Server, Viewer, encode_input}};
//! # use serde::{Deserialize, Serialize};
//! # #[fact] #[derive(Serialize, Deserialize)] struct Earn(u32);
//! # #[output] #[derive(Serialize, Deserialize)] struct Gold(u32);
//! # #[committer] fn earn(gold: &Gold, earned: &Earn) -> Gold { Gold(gold.0 + earned.0) }
//! # #[cascade::schema(earn)] struct Game;
//!
//! fn own_gold(_: &Gold, owner: Entity, viewer: Viewer) -> bool {
//!     owner == viewer.0
//! }
//!
//! let protocol = Protocol::builder(Game).view(own_gold).input::<Earn>().build()?;
//! let mut sim = Simulation::new(Game);
//! let (ada, bo) = (sim.spawn(Gold(0)), sim.spawn(Gold(9)));
//! let (mut server, mut replica) = (Server::new(&protocol, &mut sim)?, Replica::new(&protocol));
//!
//! let client = server.connect(ada);
//! server.receive(&mut sim, client, &encode_input(ada, &Earn(5), SaveFormat::Binary)?)?;
//! sim.tick()?;
//! for (_, message) in server.update(&mut sim)? {
//!     replica.apply(message)?;
//! }
//! assert_eq!(replica.get::<Gold>(ada).map(|gold| gold.0), Some(5));
//! assert!(!replica.is_alive(bo));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod replica;
mod server;

pub use replica::Replica;
pub use server::Server;

use super::Simulation;
pub use crate::tools::remote::{
    ClientId, InputError, Limits, MessageError, Near, OfAny, OfViewer, Protocol, ProtocolBuilder, ProtocolError, View,
    ViewError, ViewParam, Viewer, encode_input,
};
use crate::{
    base::{SHOWN, abridge},
    tools::remote::Inbox,
};

impl Simulation {
    /// Decodes a message of JSON or MessagePack, such as [`encode_input`] writes, and emits the fact in it.
    ///
    /// It accepts any fact that has serde's traits, on any entity, so it is for consoles, scripts and tests. Pass a
    /// client's message to [`Server::receive`] instead, which checks what the client may send.
    ///
    /// ```
    /// # use cascade::prelude::*;
    /// # #[fact] #[derive(serde::Serialize, serde::Deserialize)] struct Walk { steps: u32 }
    /// # #[cascade::schema(Walk)] struct Game;
    /// # let mut sim = Simulation::new(Game);
    /// sim.emit_encoded(br##"{"fact": "Walk", "on": "#global", "value": {"steps": 3}}"##)?;
    /// # Ok::<(), cascade::remote::InputError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the bytes are not such a message, the schema has no fact of that name, or the value does not fit the fact's
    /// type. Also if [`try_emit`](Self::try_emit) would return an error.
    pub fn emit_encoded(&mut self, message: &[u8]) -> Result<(), InputError> {
        let mut inbox = Inbox::default();
        let (info, entity, fact) = inbox.read(message, Inbox::MAX_DEPTH, |name| {
            let found = self.catalog.find_fact(&self.world.schema, name);
            found.ok_or_else(|| InputError::UnknownFact(abridge(name.to_owned(), SHOWN)))
        })?;
        self.pass_to_middleware(info, entity, fact).map_err(InputError::Refused)
    }
}
