//! Inputs as data, views and replicas.

mod fuzz;
mod game;
mod inputs;
mod messages;
mod properties;
mod protocols;
mod values;
mod views;

use cascade::{
    prelude::*,
    remote::{ClientId, Protocol, Replica, Server},
};

/// A simulation, its server and one client.
struct Link {
    sim: Simulation,
    server: Server,
    client: ClientId,
    replica: Replica,
}

impl Link {
    fn new(protocol: &Protocol, mut sim: Simulation, viewer: Entity) -> Self {
        let mut server = Server::new(protocol, &mut sim).unwrap();
        Self { client: server.connect(viewer), replica: Replica::new(protocol), sim, server }
    }

    /// The client's message of a new update.
    fn message(&mut self) -> Vec<u8> {
        let mut messages = self.server.update(&mut self.sim).unwrap();
        messages.find(|&(client, _)| client == self.client).unwrap().1.to_vec()
    }

    /// Updates the replica, and gives the message.
    fn sync(&mut self) -> Vec<u8> {
        let message = self.message();
        self.replica.apply(&message).unwrap();
        message
    }

    fn tick(&mut self) -> Vec<u8> {
        self.sim.tick().unwrap();
        self.sync()
    }
}

/// The length of a message that says nothing, early in a game: no fingerprint, its number and its tick.
const EMPTY: usize = 3;
