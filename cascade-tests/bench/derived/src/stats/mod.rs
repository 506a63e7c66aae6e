//! Three levels of stats.
//!
//! The first 25,000 entities are heroes, each with a base. The others are items, each with an owner and an amount. A
//! hero's health is its base plus the amounts of its items. Its [`armour`] follows from its health, and its [`tier`] from
//! its armour. Most changes of the armour leave the tier as it was.
//!
//! A tick changes each entity at most once. One change of an item in ten gives it to another hero.

#[cfg(feature = "peers")]
mod bevy;
#[cfg(feature = "peers")]
mod salsa;

use fastrand::Rng;
#[cfg(feature = "peers")]
use workloads::Entrant;
use workloads::{Case, Checksum, Engine, Workload};

use crate::{ENTITIES, drawing};

pub const HEROES: u32 = ENTITIES / 4;

pub struct Stats;

#[derive(Clone)]
pub struct Setup {
    pub bases: Vec<u32>,
    /// Each with its owner and its amount. The first is the entity [`HEROES`].
    pub items: Vec<(u32, u32)>,
}

#[derive(Clone, Copy)]
pub enum Change {
    Train { hero: u32, base: u32 },
    Forge { item: u32, amount: u32 },
    Give { item: u32, owner: u32 },
}

#[derive(Clone, Copy)]
pub enum Level {
    Health,
    Armour,
    Tier,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::Health, Self::Armour, Self::Tier];

    #[inline]
    pub fn record(self, hero: u32, value: u32, sum: &mut Checksum) {
        workloads::wide::record(self as u32, hero, value, sum);
    }
}

#[inline]
pub fn armour(health: u32) -> u32 {
    health * 3 / 4
}

#[inline]
pub fn tier(armour: u32) -> u32 {
    armour / 128
}

impl Workload for Stats {
    const NAME: &'static str = "stats";
    type Setup = Setup;
    type Input = Change;
    type Reference = Reference;

    fn cases() -> Vec<Case<Self>> {
        vec![case("100k/1k", 1_000, 40), case("100k/all", ENTITIES, 2)]
    }
}

#[cfg(feature = "peers")]
pub fn peers() -> Vec<Entrant<Stats>> {
    vec![Entrant::of::<bevy::Peer>("bevy"), Entrant::of::<salsa::Peer>("salsa")]
}

fn case(name: &'static str, changes: u32, ticks_per_round: usize) -> Case<Stats> {
    let (mut rng, mut draw) = (Rng::with_seed(21), drawing(changes));
    let setup = Setup {
        bases: (0..HEROES).map(|_| rng.u32(100..300)).collect(),
        items: (HEROES..ENTITIES).map(|_| (rng.u32(..HEROES), rng.u32(..100))).collect(),
    };
    let next_inputs = Box::new(move || {
        let changes = draw(&mut rng).into_iter().map(|entity| match entity {
            ..HEROES => Change::Train { hero: entity, base: rng.u32(100..300) },
            _ if rng.u32(..10) == 0 => Change::Give { item: entity, owner: rng.u32(..HEROES) },
            _ => Change::Forge { item: entity, amount: rng.u32(..100) },
        });
        changes.collect()
    });
    Case { name, setup, ticks_per_round, next_inputs }
}

pub struct Reference {
    world: Setup,
    levels: Vec<[u32; 3]>,
}

fn levels(world: &Setup) -> Vec<[u32; 3]> {
    let mut healths = world.bases.clone();
    world.items.iter().for_each(|&(owner, amount)| healths[owner as usize] += amount);
    healths.into_iter().map(|health| [health, armour(health), tier(armour(health))]).collect()
}

impl Engine<Stats> for Reference {
    fn new(setup: &Setup) -> Self {
        Self { world: setup.clone(), levels: levels(setup) }
    }

    fn tick(&mut self, changes: &[Change]) -> Checksum {
        for &change in changes {
            match change {
                Change::Train { hero, base } => self.world.bases[hero as usize] = base,
                Change::Forge { item, amount } => self.world.items[(item - HEROES) as usize].1 = amount,
                Change::Give { item, owner } => self.world.items[(item - HEROES) as usize].0 = owner,
            }
        }
        let mut sum = Checksum::default();
        for ((hero, next), last) in (0..).zip(levels(&self.world)).zip(&mut self.levels) {
            update(hero, last, next, &mut sum);
        }
        sum
    }
}

/// Replaces a hero's levels, and records those that differ.
#[inline]
fn update(hero: u32, last: &mut [u32; 3], next: [u32; 3], sum: &mut Checksum) {
    for level in Level::ALL.into_iter().filter(|&level| last[level as usize] != next[level as usize]) {
        level.record(hero, next[level as usize], sum);
    }
    *last = next;
}
