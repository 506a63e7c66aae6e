//! A tick makes one copy of the fight, in place of the last, and reads the hero's health from it.

use cards::{data::Content, plain::Game, rules::health::Health};
use cascade::prelude::*;
use workloads::{Case, Checksum, Engine, Workload, wide::record};

pub struct Copying;

impl Workload for Copying {
    const NAME: &'static str = "cards";
    type Setup = Content;
    type Input = ();
    type Reference = Floor;

    fn cases() -> Vec<Case<Self>> {
        vec![Case { name: "copy", setup: Content::load(), ticks_per_round: 4_000, next_inputs: Box::new(|| vec![()]) }]
    }
}

fn checksum(health: i32) -> Checksum {
    let mut sum = Checksum::default();
    record(0, 0, health as u32, &mut sum);
    sum
}

pub struct Floor {
    game: Game,
    copy: Game,
}

impl Engine<Copying> for Floor {
    fn new(content: &Content) -> Self {
        let game = super::plain_fight(content);
        Self { copy: game.clone(), game }
    }

    fn tick(&mut self, _: &[()]) -> Checksum {
        self.copy.clone_from(&self.game);
        checksum(self.copy.units[0].hp)
    }
}

pub struct Entry {
    sim: Simulation,
    copy: Simulation,
    hero: Entity,
}

impl Engine<Copying> for Entry {
    fn new(content: &Content) -> Self {
        let (sim, hero) = super::fight(content);
        Self { copy: sim.fork(), sim, hero }
    }

    fn tick(&mut self, _: &[()]) -> Checksum {
        self.sim.fork_into(&mut self.copy);
        checksum(self.copy.get::<Health>(self.hero).unwrap().now)
    }
}
