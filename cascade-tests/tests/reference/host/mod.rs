//! Plays a random game on the model and on several engines, and compares them after each tick.
//!
//! The first engine is held to the model. The others differ from it in ways that must change
//! nothing, and are held to the first exactly, also where the contract leaves a choice.

mod blame;
mod dice;
mod engine;
mod event_order;
mod port;
mod referee;
mod trial;
mod view;

use std::{collections::BTreeSet, fmt::Debug};

use cascade::{Entity, Feature, Relevance, Schema};
pub use dice::Dice;
pub use port::Port;

use self::{engine::Engine, referee::Referee, trial::without_faults};
use crate::model::{Rule, Schedule, State, Type, Value, Weather};

const SEEDS: u64 = 8;
const TICKS: u64 = 25;
/// The inputs of a storm, before those that would fail are taken out.
const STORM: usize = 2_500;
/// The host cancels and asks about this many of the newest timers.
const RECENT_TIMERS: usize = 12;

/// One text of rules, for the engine and for the model.
pub struct Program {
    pub schemas: [Schema; 2],
    pub features: Vec<&'static Feature<'static>>,
    pub ports: Vec<Port>,
    pub rules: Vec<Rule>,
    pub look_ups: Vec<LookUp>,
    pub again: Vec<Type>,
}

/// One text that reads the state for the host.
pub struct LookUp {
    pub engine: fn(cascade::State) -> String,
    pub model: fn(State) -> String,
}

/// What the host does in some games only.
#[derive(PartialEq)]
pub enum Extra {
    /// It sends some inputs through timers, and cancels timers.
    Timers,
    /// It gives most ticks an input budget.
    InputBudgets,
    /// It has to leave out most of a storm, since so many inputs would fail.
    SmallStorms,
}

/// A program, and how a host plays it.
pub struct Game {
    pub program: Program,
    /// Rolls outputs. An entity is born with most of them.
    pub outputs: fn(&mut Dice) -> Vec<Value>,
    /// Rolls one of each input. The host emits one of them.
    pub inputs: fn(&mut Dice) -> Vec<Value>,
    pub extras: &'static [Extra],
    /// What the game must come across, besides an effect of each rule.
    pub must_reach: &'static [&'static str],
}

/// What a host does between ticks, besides spawning and setting timers.
#[derive(Clone, Debug)]
enum Action {
    Emit(Entity, Value),
    SetRelevance(Entity, Relevance),
    SetWeather(Weather),
    Cancel(Value),
}

/// `CASCADE_SEEDS` asks for more games than usual.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("CASCADE_SEEDS").map_or(SEEDS, |seeds| seeds.parse().expect("a number of seeds"))
}

impl Game {
    /// Panics at the first difference.
    pub fn check(self) {
        let reached = BTreeSet::from_iter(seeds().flat_map(|seed| self.play(seed)));
        let rules = self.program.rules.iter().map(|rule| rule.name);
        let storm = (!self.extras.contains(&Extra::SmallStorms)).then_some("over 2,000 facts");
        let wanted =
            rules.chain(["duplicates", "rejected", "three frames"]).chain(storm).chain(self.must_reach.iter().copied());
        let missed: Vec<_> = wanted.filter(|&name| !reached.contains(name)).collect();
        assert!(missed.is_empty(), "the random inputs never reached {missed:?}");
    }

    /// Gives the names of what the game has reached.
    fn play(&self, seed: u64) -> BTreeSet<String> {
        let mut dice = Dice::new(seed);
        let global = dice.one_of(self.outputs);
        let mut engines = Engine::variants(&self.program, &global, seed);
        let schedule = Schedule::new(&self.program.rules, &self.program.again);
        let mut referee = Referee::new(&schedule, &self.program, global, seed);

        for tick in 0..TICKS {
            // One game in four has a storm, alternately on a few entities and on a crowd.
            let (spawns, inputs, is_storm) = match (seed % 8, tick) {
                (3, 22) => (0, 0, true),
                (7, 22) => (150, 0, true),
                (_, 0) => (4, 0, false),
                _ => (usize::from(dice.living.len() < 5 || dice.one_in(4)), dice.size(), false),
            };
            self.prepare(&mut dice, &mut engines, &mut referee, spawns, inputs);
            if is_storm {
                let storm = (0..STORM).map(|_| (dice.entity(), dice.one_of(self.inputs))).collect();
                for (entity, fact) in without_faults(&referee, storm) {
                    act(&mut engines, &mut referee, Action::Emit(entity, fact));
                }
            }

            let budget =
                (self.extras.contains(&Extra::InputBudgets) && !is_storm).then(|| dice.input_budget()).flatten();
            let late = if referee.begin(budget) { dice.late_frames(self.inputs) } else { Vec::new() };
            let mut seen = engines.iter_mut().map(|engine| (engine.name, engine.tick(&referee, budget, &late)));
            let (_, first) = seen.next().expect("there is an engine");
            for (name, mut other) in seen {
                if other.failures.iter().any(view::Failure::takes_back) {
                    other.failures.sort_by_key(|failure| first.failures.iter().position(|it| it == failure));
                }
                if let Err(difference) = other.compare(&first) {
                    panic!("{}: the {name} engine against the first\n{difference}", referee.moment());
                }
            }
            referee.judge(first, late);
            agreed(&mut engines, &referee, Engine::state_hash);
            (dice.living, dice.dead) = referee.handles.iter().partition(|&&entity| referee.is_alive(entity));
        }
        let mut reached = referee.reached;
        reached.extend(engines.iter().any(|engine| engine.has_paused_late).then(|| "suspended late".into()));
        reached.extend(engines.iter().any(|engine| engine.has_rolled_back_late).then(|| "rolled back late".into()));
        reached
    }

    /// Makes the host's moves before a tick, and compares what the host is told.
    fn prepare(&self, dice: &mut Dice, engines: &mut [Engine], referee: &mut Referee, spawns: usize, inputs: usize) {
        for _ in 0..spawns {
            let outputs = dice.most_of(self.outputs);
            let result = agreed(engines, referee, |engine| engine.spawn(&outputs));
            referee.spawn(result, outputs);
            dice.living.extend(result);
        }
        if self.extras.contains(&Extra::Timers) {
            for _ in 0..dice.below(4) {
                let (ticks, entity, fact) = (dice.below(5).into(), dice.entity(), dice.one_of(self.inputs));
                let handle = agreed(engines, referee, |engine| engine.set_timer(ticks, entity, &fact));
                referee.set_timer(ticks, entity, fact, handle);
            }
            dice.timers = referee.timers.iter().rev().take(RECENT_TIMERS).cloned().collect();
        }
        let mut actions = dice.actions(self.inputs, inputs);
        if self.extras.contains(&Extra::InputBudgets) {
            actions.extend((0..4).map(|_| dice.set_relevance()));
        }
        actions.into_iter().for_each(|action| act(engines, referee, action));
        let between = agreed(engines, referee, |engine| engine.between(&dice.timers));
        assert_eq!(between, referee.between(&dice.timers), "before {}", referee.moment());
    }
}

fn act(engines: &mut [Engine], referee: &mut Referee, action: Action) {
    let has_cancelled = agreed(engines, referee, |engine| engine.act(&action));
    assert_eq!(has_cancelled, referee.act(action.clone()), "{}: {action:?}", referee.moment());
}

/// The answer that all the engines give.
fn agreed<'a, T: Debug + PartialEq>(
    engines: &mut [Engine<'a>],
    referee: &Referee,
    ask: impl FnMut(&mut Engine<'a>) -> T,
) -> T {
    let mut answers = Vec::from_iter(engines.iter_mut().map(ask));
    assert!(answers.iter().all(|answer| *answer == answers[0]), "{}: the engines gave {answers:?}", referee.moment());
    answers.swap_remove(0)
}
