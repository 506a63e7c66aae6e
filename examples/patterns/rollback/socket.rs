//! A UDP socket for GGRS. Its own listens on every interface, and cannot tell which port it got.

use std::{
    io, iter,
    net::{Ipv4Addr, SocketAddr, UdpSocket},
};

use ggrs::{Message, NonBlockingSocket};

pub struct Loopback(UdpSocket);

impl Loopback {
    /// Binds a free port of the loopback interface.
    pub fn bind() -> io::Result<(Self, SocketAddr)> {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        socket.set_nonblocking(true)?;
        let address = socket.local_addr()?;
        Ok((Self(socket), address))
    }
}

/// A packet that cannot be sent or read counts as lost, and GGRS sends its contents again.
impl NonBlockingSocket<SocketAddr> for Loopback {
    fn send_to(&mut self, message: &Message, address: &SocketAddr) {
        if let Ok(packet) = postcard::to_stdvec(message) {
            _ = self.0.send_to(&packet, address);
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let mut buffer = [0; 4096];
        let packets = iter::from_fn(|| {
            let (length, sender) = self.0.recv_from(&mut buffer).ok()?;
            Some(postcard::from_bytes(&buffer[..length]).map(|message| (sender, message)))
        });
        packets.flatten().collect()
    }
}
