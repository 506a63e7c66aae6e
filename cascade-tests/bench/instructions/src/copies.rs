//! One node of a game-tree search, in a small game: 10 entities, 15 outputs, a few lists and an index.
//!
//! An input is one node. `tick` plays a card, `fork` makes a fork in place of one that has played a card and
//! plays it again, and `speculate` plays it in a speculation. The `idle` cases play nothing.

use cascade::prelude::*;
use workloads::{Case, Checksum, Engine, Workload};

pub struct Copies;

#[derive(Clone, Copy)]
pub enum Node {
    Tick,
    Fork { plays: bool },
    Speculate { plays: bool },
}

impl Workload for Copies {
    const NAME: &'static str = "copies";
    type Setup = Node;
    type Input = ();
    type Reference = Reference;

    fn cases() -> Vec<Case<Self>> {
        let cases = [
            ("tick", Node::Tick),
            ("fork", Node::Fork { plays: true }),
            ("fork/idle", Node::Fork { plays: false }),
            ("speculate", Node::Speculate { plays: true }),
            ("speculate/idle", Node::Speculate { plays: false }),
        ];
        cases.map(|(name, setup)| Case { name, setup, ticks_per_round: 100, next_inputs: Box::new(|| vec![()]) }).into()
    }
}

pub struct Reference;

impl Engine<Copies> for Reference {
    fn new(_: &Node) -> Self {
        Self
    }

    fn tick(&mut self, _: &[()]) -> Checksum {
        Checksum::default()
    }
}

#[cascade::feature]
mod battle {
    use cascade::prelude::*;

    #[fact(set)]
    pub struct Play(pub Entity);
    #[fact(bag)]
    pub struct Pay;
    #[fact(bag)]
    pub struct Hit(u32);
    #[fact(bag)]
    pub struct Wound(u32);

    #[output]
    pub struct Piles {
        pub draw: Vec<u16>,
        pub hand: Vec<u16>,
        pub discard: Vec<u16>,
        pub dice: Rng,
    }
    #[output]
    pub struct Energy(pub u32);
    #[output]
    pub struct Kind(pub u32);
    #[output]
    pub struct Side(#[index] pub u8);
    #[output]
    pub struct Health {
        pub now: u32,
        pub most: u32,
    }
    #[output]
    pub struct Block(pub u32);
    #[output]
    pub struct Intent(pub u32);
    #[output]
    pub struct Status<const N: u8>(pub u32);

    #[committer(on = Play)]
    fn play(piles: &mut Piles, play: &Play, hit: Emit<Hit>) -> Pay {
        piles.hand.rotate_left(1);
        hit.emit(play.0, Hit(6));
        Pay
    }

    #[committer(on = Pay)]
    fn pay(energy: &mut Energy) {
        energy.0 -= 1;
    }

    #[committer(on = Hit)]
    fn absorb(block: &mut Block, hit: &Hit) -> Wound {
        block.0 -= 1;
        Wound(hit.0 - 1)
    }

    #[committer(on = Wound)]
    fn bleed(health: &mut Health, wound: &Wound) {
        health.now -= wound.0;
    }
}

use battle::*;

#[cascade::schema(battle, Status<0>, Status<1>, Status<2>, Status<3>, Status<4>, Status<5>, Status<6>, Status<7>)]
struct Game;

const PLENTY: u32 = 1 << 30;

pub struct Entry {
    node: Node,
    sim: Simulation,
    fork: Simulation,
    units: [Entity; 2],
}

/// Has the first unit strike the second, and gives the health that is left.
fn play(sim: &mut Simulation, [hero, foe]: [Entity; 2]) -> u32 {
    sim.emit(hero, Play(foe));
    sim.tick().unwrap();
    sim.get::<Health>(foe).unwrap().now
}

impl Engine<Copies> for Entry {
    fn new(&node: &Node) -> Self {
        let mut sim = Simulation::new(Game);
        let unit = |kind, side| (Kind(kind), Side(side), Health { now: PLENTY, most: PLENTY }, Block(PLENTY));
        let piles = Piles { draw: vec![1; 12], hand: vec![1, 2, 3, 4, 5], discard: vec![2; 3], dice: Rng::new(1) };
        let hero = sim.spawn((unit(0, 0), piles, Energy(PLENTY), Status::<0>(1), Status::<1>(1), Status::<2>(1)));
        let foe = sim.spawn((unit(1, 1), Intent(0), Status::<3>(1), Status::<4>(1), Status::<5>(1)));
        for kind in 2..10 {
            sim.spawn((unit(kind, 1), Intent(0), (kind % 2 == 0).then_some((Status::<6>(1), Status::<7>(1)))));
        }
        sim.tick().unwrap();
        Self { node, fork: sim.fork(), sim, units: [hero, foe] }
    }

    fn tick(&mut self, _: &[()]) -> Checksum {
        let units = self.units;
        let check = |sim: &mut Simulation, plays: bool| assert!(!plays || play(sim, units) == PLENTY - 5);
        match self.node {
            Node::Tick => assert!(play(&mut self.sim, units) < PLENTY),
            Node::Fork { plays } => {
                self.sim.fork_into(&mut self.fork);
                check(&mut self.fork, plays);
            }
            Node::Speculate { plays } => self.sim.speculate(|sim| check(sim, plays)),
        }
        Checksum::default()
    }
}
