//! All the glue between GGRS and cascade: a save is a snapshot, and its checksum the state hash.

use std::{error::Error, net::SocketAddr};

use cascade::{Snapshot, prelude::*};
use ggrs::{GgrsRequest, PredictRepeatLast};

use crate::duel::{self, Buttons, Position, Ship, Wounds};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[cascade::schema(duel)]
struct Rules;

pub struct Config;

impl ggrs::Config for Config {
    type Input = u8;
    type InputPredictor = PredictRepeatLast;
    type State = Snapshot;
    type Address = SocketAddr;
}

pub struct Game {
    pub sim: Simulation,
    ships: [Entity; 2],
    /// How many ticks have been undone.
    pub undone: u64,
}

impl Game {
    /// Every peer must start from the same seed and the same spawns.
    pub fn new() -> Result<Self> {
        let mut sim = Simulation::builder(Rules).seed(7).build()?;
        let ships =
            [(0, 1), (duel::WIDTH, -1)].map(|(x, facing)| sim.spawn((Position([x, 0]), Ship { facing }, Wounds(0))));
        Ok(Self { sim, ships, undone: 0 })
    }

    pub fn serve(&mut self, request: GgrsRequest<Config>) -> Result<()> {
        match request {
            // GGRS overwrites old cells, which drops their snapshots and so frees the past.
            GgrsRequest::SaveGameState { cell, frame } => {
                cell.save(frame, Some(self.sim.snapshot()?), Some(self.sim.state_hash()?.into()));
            }
            GgrsRequest::LoadGameState { cell, .. } => {
                let snapshot = cell.load().ok_or("GGRS loads a frame that it has not saved")?;
                self.undone += self.sim.tick_number() - snapshot.tick();
                self.sim.restore(&snapshot)?;
            }
            GgrsRequest::AdvanceFrame { inputs } => self.advance(inputs.into_iter().map(|(buttons, _)| buttons))?,
        }
        Ok(())
    }

    /// Runs one tick with each player's buttons.
    pub fn advance(&mut self, buttons: impl IntoIterator<Item = u8>) -> Result<()> {
        self.sim.emit_all(self.ships.into_iter().zip(buttons.into_iter().map(Buttons)));
        self.sim.tick()?;
        Ok(())
    }

    pub fn wounds(&self) -> [u32; 2] {
        self.ships.map(|ship| self.sim.get::<Wounds>(ship).map_or(0, |wounds| wounds.0))
    }
}
