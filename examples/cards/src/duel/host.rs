//! The server. It carries bytes between cascade and tungstenite, on one thread.
//!
//! A client asks for a seat by its path, `/0` or `/1`, and takes it from whoever has it. A real game would first check
//! who is asking. Binary messages are cascade's, and a text tells a client why its move was refused.

use std::{
    io::ErrorKind,
    net::{Ipv4Addr, TcpListener, TcpStream},
    time::Duration,
};

use cascade::{
    prelude::*,
    remote::{ClientId, Limits, Server},
};
use tungstenite::{Message, WebSocket, handshake::server::Request, protocol::WebSocketConfig};

use super::{Result, rules, views::protocol};
use crate::data::Content;

/// A duel that clients on this machine can join.
pub struct Host {
    sim: Simulation,
    server: Server,
    listener: TcpListener,
    heroes: [Entity; 2],
    seats: [Option<Seat>; 2],
}

struct Seat {
    client: ClientId,
    socket: WebSocket<TcpStream>,
}

/// Whether a socket only has to wait. tungstenite keeps what it could not write yet.
fn would_block(error: &tungstenite::Error) -> bool {
    matches!(error, tungstenite::Error::Io(error) if error.kind() == ErrorKind::WouldBlock)
}

impl Host {
    /// Deals the cards by `seed`, and listens on a free port of 127.0.0.1.
    ///
    /// # Errors
    ///
    /// If it cannot listen.
    pub fn new(content: &Content, seed: u64) -> Result<Self> {
        let (mut sim, heroes) = rules::start(content, seed)?;
        let (server, listener) = (Server::new(&protocol(), &mut sim)?, TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?);
        listener.set_nonblocking(true)?;
        Ok(Self { sim, server, listener, heroes, seats: [None, None] })
    }

    /// The port that it listens on.
    ///
    /// # Errors
    ///
    /// If the system does not say.
    pub fn port(&self) -> Result<u16> {
        Ok(self.listener.local_addr()?.port())
    }

    /// Serves until `should_stop` says so, and gives the game as it then stands.
    ///
    /// # Errors
    ///
    /// If a tick or a view fails. A client that fails only loses its seat.
    pub fn run(mut self, should_stop: impl Fn() -> bool) -> Result<Simulation> {
        while !should_stop() {
            if let Ok((stream, _)) = self.listener.accept()
                && self.seat(stream).is_ok()
            {
                self.update()?;
            }
            for seat in 0..self.seats.len() {
                self.listen_to(seat)?;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(self.sim)
    }

    fn seat(&mut self, stream: TcpStream) -> Result<()> {
        stream.set_nonblocking(false)?;
        stream.set_read_timeout(Some(Duration::from_secs(5)))?;
        stream.set_nodelay(true)?;
        let (mut seat, most) = (None, Some(Limits::default().input_bytes));
        let read_path = |request: &Request, response| {
            seat = ["/0", "/1"].iter().position(|&path| path == request.uri().path());
            Ok(response)
        };
        let config = WebSocketConfig::default().max_message_size(most).max_frame_size(most);
        let socket =
            tungstenite::accept_hdr_with_config(stream, read_path, Some(config)).map_err(|error| error.to_string())?;
        socket.get_ref().set_nonblocking(true)?;
        let seat = seat.ok_or("there is no such seat")?;
        self.unseat(seat);
        self.seats[seat] = Some(Seat { client: self.server.connect(self.heroes[seat]), socket });
        Ok(())
    }

    fn unseat(&mut self, seat: usize) {
        if let Some(Seat { client, .. }) = self.seats[seat].take() {
            self.server.disconnect(client);
        }
    }

    /// Each move is a tick of its own, so that the referee judges it by what the last one left.
    fn listen_to(&mut self, seat: usize) -> Result<()> {
        let Some(Seat { client, socket }) = &mut self.seats[seat] else { return Ok(()) };
        // A write's failure is left for the next read to find.
        _ = socket.flush();
        match socket.read() {
            Ok(Message::Binary(bytes)) => {
                match self.server.receive(&mut self.sim, *client, &bytes) {
                    Ok(()) => _ = self.sim.tick()?,
                    Err(refusal) => _ = socket.write(Message::text(refusal.to_string())),
                }
                self.update()?;
            }
            Err(error) if !would_block(&error) => self.unseat(seat),
            _ => {}
        }
        Ok(())
    }

    fn update(&mut self) -> Result<()> {
        for (client, message) in self.server.update(&mut self.sim)? {
            let seat =
                self.seats.iter_mut().flatten().find(|seat| seat.client == client).expect("each client has a seat");
            _ = seat.socket.send(Message::binary(message.to_vec()));
        }
        Ok(())
    }
}
