//! Rollback netcode on GGRS: two players in one process, over loopback UDP.
//!
//! The peers take turns of several frames, so each must guess the other's buttons, and go back
//! when it learns better.

mod duel;
mod game;
mod socket;

use std::{net::SocketAddr, thread, time::Duration};

use ggrs::{DesyncDetection, Frame, GgrsError, GgrsEvent, P2PSession, PlayerType, SessionBuilder};

use game::{Config, Game, Result};
use socket::Loopback;

/// How many frames a peer runs in its turn.
const TURN: usize = 4;
/// How many frames a peer may run ahead of what it knows.
const WINDOW: usize = 8;
/// How many times a peer waits for a millisecond before it gives up.
const PATIENCE: u32 = 10_000;

/// Stands in for a player who presses buttons at random, and lets go of them all in frame `end`.
fn buttons(player: usize, frame: Frame, end: Frame) -> u8 {
    let mut dice = fastrand::Rng::with_seed(2 * frame as u64 + player as u64);
    if frame < end { dice.u8(..) & (duel::UP | duel::DOWN | duel::FIRE) } else { 0 }
}

struct Peer {
    player: usize,
    session: P2PSession<Config>,
    game: Game,
    waits: u32,
}

impl Peer {
    fn new(player: usize, socket: Loopback, other: SocketAddr) -> Result<Self> {
        let session = SessionBuilder::new()
            .with_max_prediction_window(WINDOW)
            .with_desync_detection_mode(DesyncDetection::On { interval: 10 })
            .add_player(PlayerType::Local, player)?
            .add_player(PlayerType::Remote(other), 1 - player)?
            .start_p2p_session(socket)?;
        Ok(Self { player, session, game: Game::new()?, waits: 0 })
    }

    /// Runs one frame, or waits a moment for the other peer.
    fn step(&mut self, end: Frame) -> Result<()> {
        let frame = self.session.current_frame();
        self.session.add_local_input(self.player, buttons(self.player, frame, end))?;
        match self.session.advance_frame() {
            Ok(requests) => requests.into_iter().try_for_each(|request| self.game.serve(request))?,
            Err(GgrsError::NotSynchronized) => {}
            Err(error) => return Err(error.into()),
        }
        for event in self.session.events() {
            match event {
                GgrsEvent::DesyncDetected { frame, .. } => {
                    return Err(format!("the peers differ in frame {frame}").into());
                }
                GgrsEvent::Disconnected { addr } => return Err(format!("{addr} has gone").into()),
                _ => {}
            }
        }
        if self.session.current_frame() == frame {
            self.waits += 1;
            thread::sleep(Duration::from_millis(1));
        }
        if self.waits < PATIENCE { Ok(()) } else { Err("the other peer does not answer".into()) }
    }
}

/// Plays for `frames`, and then with idle hands until no guess can be wrong.
fn play(frames: Frame) -> Result<[Game; 2]> {
    let ((left, left_address), (right, right_address)) = (Loopback::bind()?, Loopback::bind()?);
    let mut peers = [Peer::new(0, left, right_address)?, Peer::new(1, right, left_address)?];
    let is_playing = |peer: &Peer| peer.session.current_frame() < frames + 2 * WINDOW as Frame;
    while peers.iter().any(is_playing) {
        for peer in &mut peers {
            peer.session.poll_remote_clients();
            for _ in 0..TURN {
                if is_playing(peer) {
                    peer.step(frames)?;
                }
            }
        }
        // Only the one that leads has to guess.
        peers.reverse();
    }
    peers.sort_by_key(|peer| peer.player);
    Ok(peers.map(|peer| peer.game))
}

fn main() -> Result<()> {
    for (player, mut game) in play(600)?.into_iter().enumerate() {
        let (hash, ticks, wounds) = (game.sim.state_hash()?, game.sim.tick_number(), game.wounds());
        println!("player {player}: {ticks} ticks, {} undone, wounds {wounds:?}, hash {hash:016x}", game.undone);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs GGRS's sync test, which goes back in every frame and compares the checksums.
    fn sync_test(frames: Frame, mut between_requests: impl FnMut(&mut Game, Frame)) -> Result<Game> {
        let mut session = SessionBuilder::<Config>::new().with_check_distance(3).start_synctest_session()?;
        let mut game = Game::new()?;
        for frame in 0..frames {
            (0..2).try_for_each(|player| session.add_local_input(player, buttons(player, frame, frames)))?;
            for request in session.advance_frame()? {
                game.serve(request)?;
                between_requests(&mut game, frame);
            }
        }
        Ok(game)
    }

    #[test]
    fn both_peers_end_as_a_game_without_a_network_does() -> Result<()> {
        let mut offline = Game::new()?;
        for mut game in play(300)? {
            for frame in offline.sim.tick_number()..game.sim.tick_number() {
                offline.advance([0, 1].map(|player| buttons(player, frame as Frame, 300)))?;
            }
            assert_eq!(game.sim.state_hash(), offline.sim.state_hash());
            assert!(game.undone > 0 && !game.wounds().contains(&0));
        }
        Ok(())
    }

    #[test]
    fn the_sync_test_passes_for_ten_thousand_frames() -> Result<()> {
        let game = sync_test(10_000, |_, _| {})?;
        assert_eq!(game.sim.tick_number(), 10_000);
        assert!(game.undone > 29_000 && game.wounds().iter().all(|&wounds| wounds > 1_000));
        Ok(())
    }

    #[test]
    fn the_sync_test_catches_a_host_that_acts_outside_the_inputs() {
        let error = sync_test(20, |game, frame| _ = (frame == 9).then(|| game.sim.spawn(()))).err().unwrap();
        assert!(matches!(error.downcast_ref(), Some(GgrsError::MismatchedChecksum { .. })), "{error}");
    }
}
