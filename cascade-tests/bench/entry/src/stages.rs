//! `stages`: each of 100,000 entities earns, trains and rests, in that order. Each stage writes an output from what
//! the one before has written.
//!
//! A tick of the workload is one tick of three steps, or for comparison three ticks. The host reads each output once.

use cascade::prelude::*;
use workloads::{Case, Checksum, Engine, Workload, wide::record};

use crate::host;

pub struct Stages;

impl Workload for Stages {
    const NAME: &'static str = "stages";
    /// How many entities there are.
    type Setup = u32;
    /// An entity that takes the three stages.
    type Input = u32;
    type Reference = Reference;

    fn cases() -> Vec<Case<Self>> {
        const ENTITIES: u32 = 100_000;
        let next_inputs = Box::new(|| (0..ENTITIES).collect());
        vec![Case { name: "100k", setup: ENTITIES, ticks_per_round: 4, next_inputs }]
    }
}

/// A stage's next value, which always differs from the last.
#[inline]
fn advance(value: u32, by: u32) -> u32 {
    value.wrapping_add(by | 1)
}

pub struct Reference(Vec<[u32; 3]>);

impl Engine<Stages> for Reference {
    fn new(&entities: &u32) -> Self {
        Self(vec![[0; 3]; entities as usize])
    }

    fn tick(&mut self, entities: &[u32]) -> Checksum {
        let mut sum = Checksum::default();
        for &entity in entities {
            let mut by = entity;
            for (stage, value) in (0..).zip(&mut self.0[entity as usize]) {
                *value = advance(*value, by);
                by = *value;
                record(stage, entity, by, &mut sum);
            }
        }
        sum
    }
}

#[fact(bag)]
struct Earn(u32);
#[fact(bag)]
struct Train;
#[fact(bag)]
struct Rest;

#[output]
struct Gold(u32);
#[output]
struct Skill(u32);
#[output]
struct Vigour(u32);

#[committer(on = Earn)]
fn earn(gold: &mut Gold, earned: &Earn) {
    gold.0 = advance(gold.0, earned.0);
}

#[committer(on = Train)]
fn train(skill: &mut Skill, gold: &Gold) {
    skill.0 = advance(skill.0, gold.0);
}

#[committer(on = Rest)]
fn rest(vigour: &mut Vigour, skill: &Skill) {
    vigour.0 = advance(vigour.0, skill.0);
}

#[committer(on = Earn)]
fn earn_and_go_on(gold: &mut Gold, earned: &Earn) -> Train {
    earn(gold, earned);
    Train
}

#[committer(on = Train)]
fn train_and_go_on(skill: &mut Skill, gold: &Gold) -> Rest {
    train(skill, gold);
    Rest
}

#[committer(on = Earn)]
fn earn_and_plan(me: Entity, gold: &mut Gold, earned: &Earn, train: Then<Train>, rest: Then<Rest>) {
    earn(gold, earned);
    train.emit(me, Train);
    rest.emit(me, Rest);
}

#[cascade::schema(earn, train, rest)]
struct ByTicks;

#[cascade::schema(earn_and_go_on, train_and_go_on, rest)]
struct ByCommitters;

#[cascade::schema(earn_and_plan, train, rest)]
struct ByThen;

fn populate(sim: Simulation, entities: u32) -> Simulation {
    host::populate(sim, (0..entities).map(|_| (Gold(0), Skill(0), Vigour(0))))
}

fn play<F: cascade::Fact>(sim: &mut Simulation, entities: &[u32], fact: impl Fn(u32) -> F) {
    entities.iter().for_each(|&entity| sim.emit(host::handle(entity), fact(entity)));
    sim.tick().unwrap();
}

/// Records what the last tick has changed.
fn read(sim: &Simulation, sum: &mut Checksum) {
    host::changes::<Gold>(sim).for_each(|(entity, gold)| record(0, entity, gold.0, sum));
    host::changes::<Skill>(sim).for_each(|(entity, skill)| record(1, entity, skill.0, sum));
    host::changes::<Vigour>(sim).for_each(|(entity, vigour)| record(2, entity, vigour.0, sum));
}

/// The host emits each stage's facts, in a tick of their own.
pub struct Ticks(Simulation);

impl Engine<Stages> for Ticks {
    fn new(&entities: &u32) -> Self {
        Self(populate(Simulation::new(ByTicks), entities))
    }

    fn tick(&mut self, entities: &[u32]) -> Checksum {
        let (sim, mut sum) = (&mut self.0, Checksum::default());
        play(sim, entities, Earn);
        read(sim, &mut sum);
        play(sim, entities, |_| Train);
        read(sim, &mut sum);
        play(sim, entities, |_| Rest);
        read(sim, &mut sum);
        sum
    }
}

/// Each stage's committer returns the next fact or, if `BY_THEN`, the first sends both through `Then`.
pub struct Steps<const BY_THEN: bool>(Simulation);

impl<const BY_THEN: bool> Engine<Stages> for Steps<BY_THEN> {
    fn new(&entities: &u32) -> Self {
        Self(populate(if BY_THEN { Simulation::new(ByThen) } else { Simulation::new(ByCommitters) }, entities))
    }

    fn tick(&mut self, entities: &[u32]) -> Checksum {
        let mut sum = Checksum::default();
        play(&mut self.0, entities, Earn);
        read(&self.0, &mut sum);
        sum
    }
}
