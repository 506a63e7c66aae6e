//! A tick searches every line of three actions, for the best lead of the hero's health over that of its foes.

use std::{num::NonZero, thread};

use cards::{
    data::{Anim, Content},
    plain::Game,
    rules::actions::{Action, legal},
    view::lead,
};
use cascade::prelude::*;
use workloads::{Case, Checksum, Engine, Workload, wide::record};

const DEPTH: usize = 3;

pub struct Search;

impl Workload for Search {
    const NAME: &'static str = "cards";
    type Setup = Content;
    /// One action of the search, so that a count for an input is that of an action.
    type Input = ();
    type Reference = Floor;

    fn cases() -> Vec<Case<Self>> {
        let setup = Content::load();
        let actions = Floor::new(&setup).run().positions as usize - 1;
        vec![Case { name: "search", setup, ticks_per_round: 4, next_inputs: Box::new(move || vec![(); actions]) }]
    }
}

/// What a search has found in a position and all those after it.
#[derive(Clone, Copy)]
struct Found {
    best: i32,
    /// Of all the leads, so that every position is checked.
    sum: i32,
    positions: u32,
}

impl Found {
    fn at(lead: i32) -> Self {
        Self { best: lead, sum: lead, positions: 1 }
    }

    fn and(self, other: Self) -> Self {
        Self { best: self.best.max(other.best), sum: self.sum + other.sum, positions: self.positions + other.positions }
    }

    fn checksum(self) -> Checksum {
        let mut sum = Checksum::default();
        record(self.best as u32, self.positions, self.sum as u32, &mut sum);
        sum
    }
}

/// Clones the game for each action.
pub struct Floor {
    content: Content,
    game: Game,
}

impl Floor {
    fn run(&self) -> Found {
        self.search(&self.game, DEPTH, &mut Vec::new())
    }

    fn search(&self, game: &Game, depth: usize, log: &mut Vec<(usize, Anim)>) -> Found {
        let foes = game.units.iter().filter(|unit| unit.side == 1);
        let here = Found::at(game.units[0].hp - foes.map(|unit| unit.hp).sum::<i32>());
        if depth == 0 {
            return here;
        }
        game.legal(&self.content).into_iter().fold(here, |found, action| {
            let mut next = game.clone();
            log.clear();
            next.act(&self.content, action, log);
            found.and(self.search(&next, depth - 1, log))
        })
    }
}

impl Engine<Search> for Floor {
    fn new(content: &Content) -> Self {
        Self { content: content.clone(), game: super::plain_fight(content) }
    }

    fn tick(&mut self, _: &[()]) -> Checksum {
        self.run().checksum()
    }
}

/// What all of cascade's searches share.
struct Searcher {
    content: Content,
    hero: Entity,
}

impl Searcher {
    fn new(content: &Content) -> (Self, Simulation) {
        let (sim, hero) = super::fight(content);
        (Self { content: content.clone(), hero }, sim)
    }

    fn judge(&self, sim: &Simulation) -> Found {
        Found::at(lead(sim.state(), self.hero))
    }

    fn legal(&self, sim: &Simulation) -> Vec<Action> {
        legal(sim.state(), &self.content, self.hero)
    }

    fn act(&self, sim: &mut Simulation, action: Action) {
        sim.emit(self.hero, action);
        sim.tick().unwrap();
    }

    fn speculate(&self, sim: &mut Simulation, depth: usize) -> Found {
        let here = self.judge(sim);
        if depth == 0 {
            return here;
        }
        self.legal(sim).into_iter().map(|action| self.try_action(sim, action, depth)).fold(here, Found::and)
    }

    fn try_action(&self, sim: &mut Simulation, action: Action, depth: usize) -> Found {
        sim.speculate(|sim| {
            self.act(sim, action);
            self.speculate(sim, depth - 1)
        })
    }

    /// There is one of `forks` for each level that is left.
    fn fork(&self, sim: &Simulation, forks: &mut [Simulation]) -> Found {
        let here = self.judge(sim);
        let Some((next, deeper)) = forks.split_first_mut() else { return here };
        self.legal(sim).into_iter().fold(here, |found, action| {
            sim.fork_into(next);
            self.act(next, action);
            found.and(self.fork(next, deeper))
        })
    }
}

/// Takes each action in a speculation.
pub struct Speculating(Searcher, Simulation);

impl Engine<Search> for Speculating {
    fn new(content: &Content) -> Self {
        let (searcher, sim) = Searcher::new(content);
        Self(searcher, sim)
    }

    fn tick(&mut self, _: &[()]) -> Checksum {
        self.0.speculate(&mut self.1, DEPTH).checksum()
    }
}

/// Takes each action after a `fork_into`.
pub struct Forking {
    searcher: Searcher,
    sim: Simulation,
    forks: [Simulation; DEPTH],
}

impl Engine<Search> for Forking {
    fn new(content: &Content) -> Self {
        let (searcher, sim) = Searcher::new(content);
        Self { searcher, forks: [(); DEPTH].map(|()| sim.fork()), sim }
    }

    fn tick(&mut self, _: &[()]) -> Checksum {
        self.searcher.fork(&self.sim, &mut self.forks).checksum()
    }
}

/// Shares the first actions among a thread for each core, each of which speculates on a fork of its own.
pub struct Threaded {
    searcher: Searcher,
    sim: Simulation,
    forks: Vec<Simulation>,
}

impl Engine<Search> for Threaded {
    fn new(content: &Content) -> Self {
        let (searcher, sim) = Searcher::new(content);
        let threads = thread::available_parallelism().map_or(1, NonZero::get);
        Self { searcher, forks: (0..threads).map(|_| sim.fork()).collect(), sim }
    }

    fn tick(&mut self, _: &[()]) -> Checksum {
        let Self { searcher, sim, forks } = self;
        let (searcher, actions, threads) = (&*searcher, &searcher.legal(sim), forks.len());
        thread::scope(|scope| {
            let workers = Vec::from_iter(forks.iter_mut().enumerate().map(|(first, fork)| {
                sim.fork_into(fork);
                let share = actions.iter().skip(first).step_by(threads);
                scope.spawn(move || share.map(|&action| searcher.try_action(fork, action, DEPTH)).reduce(Found::and))
            }));
            workers
                .into_iter()
                .flat_map(|worker| worker.join().unwrap())
                .fold(searcher.judge(sim), Found::and)
                .checksum()
        })
    }
}
