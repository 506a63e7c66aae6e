//! The host that uses no more than it needs to give each tick the same inputs in the same frames.

use cascade::{OnFailure, OnIncomplete, Simulation, TickOptions};

use crate::{
    game,
    ledger::Ledger,
    moves::{self, Budgets, Frame},
};

/// All that decides a tick.
#[derive(Debug)]
pub struct Script {
    pub frame: Frame,
    pub budgets: Budgets,
    /// The frames that have passed after the tick began.
    pub late: Vec<Frame>,
}

pub struct Straight {
    sim: Simulation,
    ledger: Ledger,
}

impl Straight {
    pub fn new(seed: u64) -> Self {
        Self { sim: game::builder(seed).build().unwrap(), ledger: Ledger::default() }
    }

    pub fn play_tick(&mut self, script: &Script) -> Vec<String> {
        let Self { sim, ledger } = self;
        moves::make(&script.frame, sim, ledger);
        for frame in &script.late {
            assert_eq!(ledger.call(sim, &hold_up(script.budgets)), None);
            moves::make(frame, sim, ledger);
        }
        ledger.call(sim, &script.budgets.options().on_failure(OnFailure::Isolate)).expect("it has no work budget")
    }
}

/// Begins a tick, and rolls it back at once.
pub fn hold_up(budgets: Budgets) -> TickOptions {
    budgets.options().work_budget(1).on_incomplete(OnIncomplete::RollBack)
}
