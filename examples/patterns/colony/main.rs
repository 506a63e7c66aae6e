//! A colony of 1,000 pawns in 50 hamlets. They fell trees, haul the logs, saw them, sleep, and hide from alarms.
//!
//! Each chore is a task, so a pawn runs no rule while it works. Give the number of ticks as an argument, or get 1,000.

mod alarms;
mod chore;
mod labour;
#[cfg(test)]
mod tests;
mod woods;

use std::{error::Error, time::Instant};

use cascade::{TickReport, prelude::*, reservation::Capacity};

use alarms::Alarm;
use labour::{Energy, Pawn, RESTED, Stock, Think};
use woods::{Beliefs, Place, Standing};

#[cascade::schema(woods, labour, alarms)]
struct Game;

struct Colony {
    sim: Simulation,
    mills: Vec<Entity>,
    pawns: Vec<Entity>,
}

impl Colony {
    const TREES_A_HAMLET: i32 = 40;
    const PAWNS_A_HAMLET: u32 = 20;
    /// Each hamlet has an alarm once in this many ticks.
    const ALARM_PERIOD: u64 = 200;

    fn new(hamlets: i32) -> Self {
        let (mut sim, mut mills, mut pawns) = (Simulation::new(Game), Vec::new(), Vec::new());
        for y in (0..hamlets).map(|hamlet| 100 * hamlet) {
            let mill = sim.spawn((Place([0, y]), Capacity(4), Stock::default()));
            let mut trees =
                Vec::from_iter((0..Self::TREES_A_HAMLET).map(|x| sim.spawn((Place([x, y]), Standing(true)))));
            for (number, x) in (0..Self::PAWNS_A_HAMLET).zip((0..).step_by(2)) {
                let pawn = Pawn { mill, is_sawyer: number % 4 == 0, skill: 7 + (number + mills.len() as u32) % 7 };
                pawns.push(sim.spawn((pawn, Place([x, y + 1]), Energy(1 + number % RESTED), Beliefs(trees.clone()))));
                trees.rotate_left(2);
            }
            mills.push(mill);
        }
        sim.emit_all(pawns.iter().map(|&pawn| (pawn, Think)));
        Self { sim, mills, pawns }
    }

    fn tick(&mut self) -> Result<TickReport, TickError> {
        let turn = (self.sim.tick_number() + Self::ALARM_PERIOD / 2) % Self::ALARM_PERIOD;
        if turn.is_multiple_of(4)
            && let Some(&mill) = self.mills.get(turn as usize / 4)
        {
            self.sim.emit(mill, Alarm);
        }
        self.sim.tick()
    }

    fn planks(&self) -> u32 {
        self.sim.state().query::<&Stock>().iter().map(|stock| stock.planks).sum()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let ticks: u32 = std::env::args().nth(1).map_or(Ok(1_000), |ticks| ticks.parse())?;
    let (mut colony, mut calls, start) = (Colony::new(50), 0, Instant::now());
    for _ in 0..ticks {
        calls += colony.tick()?.calls;
    }
    println!("{} pawns made {} planks in {ticks} ticks", colony.pawns.len(), colony.planks());
    println!(
        "a tick took {:.2?} and {} calls of rules",
        start.elapsed() / ticks.max(1),
        calls / u64::from(ticks.max(1))
    );
    Ok(())
}
