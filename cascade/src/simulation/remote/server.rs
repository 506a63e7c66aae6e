//! Ties a [`Broadcast`] to the simulation that it follows.

use std::{
    fmt, mem,
    sync::{Arc, Mutex},
};

use super::{ClientId, InputError, Protocol, ProtocolError, Simulation, ViewError};
use crate::{Entity, simulation::subscribers::lock, tools::remote::Broadcast};

/// Tells each client what its viewer sees of a simulation, and checks what clients send.
///
/// A server notes the simulation's changes until it is dropped, as a subscription does. So any number of ticks,
/// restores and loads may come between two [updates](Self::update).
pub struct Server {
    broadcast: Arc<Mutex<Broadcast>>,
    /// The messages that the last update wrote.
    messages: Vec<(ClientId, Vec<u8>)>,
}

static_assertions::assert_impl_all!(Server: Send, Sync);

impl Server {
    /// Makes a server for `sim`, with no clients yet.
    ///
    /// # Errors
    ///
    /// If `sim` has another schema than the protocol, or lacks a resource that a view takes.
    pub fn new(protocol: &Protocol, sim: &mut Simulation) -> Result<Self, ProtocolError> {
        let mut server = Self { broadcast: Arc::new(Mutex::new(Broadcast::new(protocol))), messages: Vec::new() };
        server.follow(sim).map(|()| server)
    }

    /// Follows `sim` from now on, and no other.
    fn follow(&mut self, sim: &mut Simulation) -> Result<(), ProtocolError> {
        let mut old = lock(&self.broadcast);
        old.protocol().check_fits(&sim.world)?;
        // Move the broadcast to a new `Arc`, which the simulation that was followed until now cannot reach.
        let empty = Broadcast::new(old.protocol());
        let mut broadcast = mem::replace(&mut *old, empty);
        drop(old);
        broadcast.note_everything();
        self.broadcast = Arc::new(Mutex::new(broadcast));
        sim.subscribers.add_server(&self.broadcast);
        Ok(())
    }

    /// Adds a client that sees the world as `viewer`. At the next update it gets a *first message*, which has all that
    /// the viewer sees.
    ///
    /// Several clients may have one viewer. For a spectator, use [`Entity::GLOBAL`].
    pub fn connect(&mut self, viewer: Entity) -> ClientId {
        lock(&self.broadcast).connect(viewer)
    }

    /// Forgets a client, if it is connected.
    pub fn disconnect(&mut self, client: ClientId) {
        lock(&self.broadcast).disconnect(client);
    }

    /// Makes the client's next message a [first message](Self::connect), if the client is connected. Use it to recover
    /// a replica that has missed or refused a message.
    pub fn restart(&mut self, client: ClientId) {
        lock(&self.broadcast).restart(client);
    }

    /// Emits the fact in a client's message, if the protocol allows it. It passes the middleware like any input.
    ///
    /// # Errors
    ///
    /// See [`InputError`].
    pub fn receive(&mut self, sim: &mut Simulation, client: ClientId, message: &[u8]) -> Result<(), InputError> {
        let mut broadcast = lock(&self.broadcast);
        let (info, entity, fact) = broadcast.admit(client, message, sim.state())?;
        sim.pass_to_middleware(info, entity, fact).map_err(InputError::Refused)
    }

    /// Writes one message for each client. A new or restarted client is told all that it sees, and any other what has
    /// changed for it since the last update. Deliver every message to the client's [`Replica`](super::Replica), in
    /// order.
    ///
    /// `sim` may be another simulation than in the last call. The server then switches to it, and sends each client the
    /// difference.
    ///
    /// # Errors
    ///
    /// See [`ViewError`].
    pub fn update(
        &mut self,
        sim: &mut Simulation,
    ) -> Result<impl ExactSizeIterator<Item = (ClientId, &[u8])> + use<'_>, ViewError> {
        if !sim.subscribers.has_server(&self.broadcast) {
            self.follow(sim).map_err(ViewError::Protocol)?;
        }
        lock(&self.broadcast).update(&sim.world, &mut self.messages)?;
        Ok(self.messages.iter().map(|(client, message)| (*client, &message[..])))
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("protocol", lock(&self.broadcast).protocol()).finish_non_exhaustive()
    }
}
