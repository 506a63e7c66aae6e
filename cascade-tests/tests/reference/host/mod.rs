//! Plays a random game on the model and on several engines, and compares them after each tick.
//!
//! The first engine is held to the model. The others differ from it in ways that must change
//! nothing, and are held to the first exactly, also where the contract leaves a choice.

mod dice;
mod engine;
mod event_order;
mod port;
mod referee;
mod view;

use std::collections::BTreeSet;

use cascade::{Entity, Feature, OnFailure, Schema};
pub use dice::Dice;
pub use port::Port;

use self::{
    engine::{Engine, Modes},
    referee::Referee,
};
use crate::model::{Rule, Schedule, Type, Value, Weather};

const SEEDS: u64 = 8;
const TICKS: u64 = 25;
/// Up to this many failures in a tick, isolating them is the same as retrying.
const FEW_FAILURES: usize = 8;

/// One text of rules, for the engine and for the model.
pub struct Program {
    pub schemas: [Schema; 2],
    pub features: Vec<&'static Feature<'static>>,
    pub ports: Vec<Port>,
    pub rules: Vec<Rule>,
    pub again: Vec<Type>,
}

/// A program, and how a host plays it.
pub struct Game {
    pub program: Program,
    /// Rolls outputs. An entity is born with most of them.
    pub outputs: fn(&mut Dice) -> Vec<Value>,
    /// Rolls one of each input. The host emits one of them.
    pub inputs: fn(&mut Dice) -> Vec<Value>,
    /// What the game must come across, besides an effect of each rule.
    pub must_reach: &'static [&'static str],
}

/// What a host does between ticks, besides spawning.
#[derive(Clone, Debug)]
enum Action {
    Emit(Entity, Value),
    SetDormant(Entity, bool),
    SetWeather(Weather),
}

/// `CASCADE_SEEDS` asks for more games than usual.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("CASCADE_SEEDS").map_or(SEEDS, |seeds| seeds.parse().expect("a number of seeds"))
}

impl Game {
    /// Panics at the first difference.
    pub fn check(self) {
        let mut reached = BTreeSet::new();
        for seed in seeds() {
            let mode = if seed % 3 == 0 { OnFailure::Return } else { OnFailure::Isolate };
            reached.extend(self.play(seed, Modes { first: mode, others: mode }));
        }

        let rules = self.program.rules.iter().map(|rule| rule.name);
        let wanted = rules.chain(["duplicates", "rejected", "over 2,000 facts"]).chain(self.must_reach.iter().copied());
        let missed: Vec<_> = wanted.filter(|&name| !reached.contains(name)).collect();
        assert!(missed.is_empty(), "the random inputs never reached {missed:?}");
    }

    /// Holds engines that isolate failures to one whose host retries, for as long as they must agree.
    pub fn check_isolating_against_retrying(self) {
        let modes = Modes { first: OnFailure::Return, others: OnFailure::Isolate };
        let reached = BTreeSet::from_iter(seeds().flat_map(|seed| self.play(seed, modes)));
        assert!(reached.contains("several failures"), "no tick that was compared had several failures");
    }

    /// Gives the names of what the game has reached.
    fn play(&self, seed: u64, modes: Modes) -> BTreeSet<String> {
        let mut dice = Dice::new(seed);
        let global = dice.one_of(self.outputs);
        let mut engines = Engine::variants(&self.program, &global, modes, seed);
        let schedule = Schedule::new(&self.program.rules, &self.program.again);
        let mut referee = Referee::new(&schedule, &self.program.ports, vec![global], seed);

        for tick in 0..TICKS {
            // One game in four has a storm, alternately on a few entities and on a crowd.
            let (spawns, inputs) = match (seed % 8, tick) {
                (3, 22) => (0, 2_500),
                (7, 22) => (150, 2_500),
                (_, 0) => (4, 0),
                _ => (usize::from(dice.living.len() < 5 || dice.one_in(4)), dice.size()),
            };
            for _ in 0..spawns {
                let outputs = dice.most_of(self.outputs);
                let handles: Vec<_> = engines.iter_mut().map(|engine| engine.spawn(&outputs)).collect();
                assert!(handles.iter().all(|&handle| handle == handles[0]), "seed {seed}: spawned {handles:?}");
                referee.spawn(handles[0], outputs);
                dice.living.push(handles[0]);
            }
            for action in dice.actions(self.inputs, inputs) {
                engines.iter_mut().for_each(|engine| engine.act(&action));
                referee.act(action);
            }

            let late: Vec<_> = (0..dice.below(3)).map(|_| dice.input(self.inputs)).collect();
            let mut seen = engines.iter_mut().map(|engine| (engine.name, engine.tick(&referee.handles, &late)));
            let (_, first) = seen.next().expect("there is an engine");
            for (name, other) in seen {
                if modes.first != modes.others && other.failures.len() > FEW_FAILURES {
                    return referee.reached;
                }
                other.assert_eq(&first, &|| format!("seed {seed}, tick {tick}: the {name} engine against the first"));
            }
            referee.judge(first);
            let hashes: Vec<_> = engines.iter_mut().map(Engine::state_hash).collect();
            assert!(hashes.iter().all(|&hash| hash == hashes[0]), "seed {seed}, tick {tick}: hashes {hashes:?}");
            late.into_iter().for_each(|action| referee.act(action));
            (dice.living, dice.dead) = referee.handles.iter().partition(|&&entity| referee.is_alive(entity));
        }
        referee.reached
    }
}
