//! A Monte Carlo search: each action is judged by random games that follow it, on forks that do not know the real deck.

use std::{num::NonZero, thread};

use cascade::prelude::*;

use crate::{
    data::Content,
    rules::{
        actions::{Action, legal},
        deck::Shuffle,
    },
    view::{is_over, lead},
};

/// How many games follow each action.
const GAMES: u64 = 40;
/// How many turns each lasts at most.
const TURNS: usize = 2;

/// The legal action that leads to the best games, unless there is none. The threads do not change the result.
///
/// # Errors
///
/// If a tick fails.
pub fn best_action(sim: &Simulation, content: &Content, hero: Entity) -> Result<Option<Action>, TickError> {
    let actions = legal(sim.state(), content, hero);
    let threads = thread::available_parallelism().map_or(1, NonZero::get);
    let scores: Result<Vec<_>, _> = thread::scope(|scope| {
        let workers = Vec::from_iter(actions.chunks(actions.len().div_ceil(threads).max(1)).map(|share| {
            let mut worker = Worker { start: sim.fork(), game: sim.fork(), content, hero };
            scope.spawn(move || Vec::from_iter(share.iter().map(|&action| worker.score(action))))
        }));
        workers.into_iter().flat_map(|worker| worker.join().expect("a rule's panic is an error")).collect()
    });
    // Of equals, `max_by_key` gives the last.
    Ok(actions.into_iter().zip(scores?).rev().max_by_key(|&(_, score)| score).map(|(action, _)| action))
}

/// What one thread searches with.
struct Worker<'a> {
    start: Simulation,
    game: Simulation,
    content: &'a Content,
    hero: Entity,
}

impl Worker<'_> {
    /// Every action meets the same seeds, so luck favours none.
    fn score(&mut self, action: Action) -> Result<i32, TickError> {
        (0..GAMES).map(|seed| self.play_out(action, seed)).sum()
    }

    /// The hero's lead after `action`, and then random ones.
    fn play_out(&mut self, mut action: Action, seed: u64) -> Result<i32, TickError> {
        let (game, hero) = (&mut self.game, self.hero);
        self.start.fork_into(game);
        game.reseed(seed);
        game.emit(hero, Shuffle);
        game.tick()?;

        let (mut choices, mut turns) = (Rng::new(seed), 0);
        loop {
            game.emit(hero, action);
            game.tick()?;
            turns += usize::from(action == Action::End);
            match choices.pick(&legal(game.state(), self.content, hero)) {
                Some(&next) if turns < TURNS && !is_over(game.state(), hero) => action = next,
                _ => return Ok(lead(game.state(), hero)),
            }
        }
    }
}
