//! A player's connection, and their replica of the duel.

use std::net::{Ipv4Addr, TcpStream};

use cascade::{
    SaveFormat,
    prelude::*,
    remote::{Replica, encode_input},
};
use tungstenite::{Message, WebSocket};

use super::{Result, rules::Phase, views::protocol};
use crate::rules::actions::Action;

/// One seat of a duel on this machine.
pub struct Client {
    /// What the player knows.
    pub replica: Replica,
    socket: WebSocket<TcpStream>,
    port: u16,
    seat: u8,
}

fn open(port: u16, seat: u8) -> Result<WebSocket<TcpStream>> {
    let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    stream.set_nodelay(true)?;
    Ok(tungstenite::client(format!("ws://127.0.0.1:{port}/{seat}"), stream)?.0)
}

impl Client {
    /// Takes seat 0 or 1, and waits for the first message.
    ///
    /// # Errors
    ///
    /// If no such server listens on the port.
    pub fn join(port: u16, seat: u8) -> Result<Self> {
        let mut client = Self { replica: Replica::new(&protocol()), socket: open(port, seat)?, port, seat };
        client.receive().map(|_| client)
    }

    /// Connects anew. The replica's mutations are then all that it has missed.
    ///
    /// # Errors
    ///
    /// As for [`join`](Self::join).
    pub fn reconnect(&mut self) -> Result<()> {
        self.socket = open(self.port, self.seat)?;
        self.receive().map(drop)
    }

    /// The player's hero.
    ///
    /// # Panics
    ///
    /// If the replica has been replaced with an empty one.
    pub fn hero(&self) -> Entity {
        self.replica.viewer().expect("`join` has waited for the first message")
    }

    /// What the hero is to do, or `None` once either hero is dead.
    pub fn phase(&self) -> Option<Phase> {
        self.replica.get(self.hero()).copied().filter(|_| self.replica.state().query::<&Phase>().count() == 2)
    }

    /// Asks the server for a move.
    ///
    /// # Errors
    ///
    /// If the connection has failed.
    pub fn send(&mut self, choice: Action) -> Result<()> {
        Ok(self.socket.send(Message::binary(encode_input(self.hero(), &choice, SaveFormat::Binary)?))?)
    }

    /// Waits for the server's next message, and applies it. If that is a refusal, it gives the reason.
    ///
    /// # Errors
    ///
    /// If the connection has failed, or the message is out of place. [`reconnect`](Self::reconnect) mends both.
    pub fn receive(&mut self) -> Result<Option<String>> {
        loop {
            match self.socket.read()? {
                Message::Binary(bytes) => return Ok(self.replica.apply(&bytes).map(|()| None)?),
                Message::Text(reason) => return Ok(Some(reason.to_string())),
                _ => {}
            }
        }
    }
}
