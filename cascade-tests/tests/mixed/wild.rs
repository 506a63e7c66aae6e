//! The host that does all that must change nothing.

use std::time::Duration;

use cascade::{
    OnFailure, OnIncomplete, SaveFormat, Simulation, Threads, TickOptions,
    history::{History, Level, Recording},
};
use fastrand::Rng;

use crate::{
    Reached, game,
    ledger::Ledger,
    mirrors::{self, Mirror},
    moves::{self, Budgets, random_frame},
    straight::{Script, hold_up},
};

pub const SITUATIONS: &[&str] = &[
    "went on in a fork of a tick that had begun",
    "restored a backlog",
    "loaded a backlog",
    "replayed a recording",
    "three late frames",
];

pub struct Wild {
    seed: u64,
    dice: Rng,
    sim: Simulation,
    ledger: Ledger,
    mirrors: Vec<Mirror>,
    recording: Option<Recording<Vec<u8>>>,
}

impl Wild {
    pub fn new(seed: u64) -> Self {
        let mut dice = Rng::with_seed(seed);
        let mut builder = game::builder(seed).tracing(dice.u8(..4) == 0);
        if dice.u8(..6) == 0 {
            builder = builder.threads(Threads::new(2).unwrap().eager());
        }
        let mut sim = builder.build().unwrap();
        let records = dice.u8(..3) == 0;
        let recording = records.then(|| sim.record(Vec::new(), Level::Replay).unwrap());
        Self { seed, dice, mirrors: mirrors::subscribe(&mut sim), sim, ledger: Ledger::default(), recording }
    }

    /// Gives what it has played, and what it has seen of the tick.
    pub fn play_tick(&mut self) -> (Script, Vec<String>) {
        self.digress();
        let mut script =
            Script { frame: self.play_frame(), budgets: Budgets::random(&mut self.dice), late: Vec::new() };
        self.digress();
        if self.dice.u8(..4) == 0 {
            // The next call makes the tick smaller.
            assert_eq!(self.ledger.call(&mut self.sim, &hold_up(Budgets { inputs: None, ..script.budgets })), None);
            assert_eq!(self.ledger.call(&mut self.sim, &hold_up(script.budgets)), None);
        }
        for call in 0.. {
            let is_plain = self.ledger.has_tick_begun && self.dice.u8(..4) == 0;
            // A tick keeps the other budgets of the call that began it.
            let others = if self.ledger.has_tick_begun { Budgets::random(&mut self.dice) } else { script.budgets };
            let budgets = Budgets { inputs: script.budgets.inputs, ..others };
            let options = if is_plain { TickOptions::new() } else { random_options(&mut self.dice, budgets, call) };
            if let Some(seen) = self.ledger.call(&mut self.sim, &options) {
                self.mirrors.iter_mut().filter(|_| self.dice.bool()).for_each(|mirror| mirror(&self.sim));
                self.ledger.reached.extend((script.late.len() >= 3).then_some("three late frames"));
                return (script, seen);
            }
            if script.late.len() < 5 && self.dice.bool() {
                script.late.push(self.play_frame());
            }
            self.digress();
        }
        unreachable!("the calls are endless")
    }

    /// Plays its recording, and gives what the game has reached.
    pub fn finish(mut self) -> Reached {
        settle(&mut self.sim, &mut self.ledger);
        self.mirrors.iter_mut().for_each(|mirror| mirror(&self.sim));
        if let Some(recording) = self.recording {
            let bytes = recording.finish().unwrap();
            for play in [History::rebuild, History::replay] {
                let mut played = game::builder(self.seed).build().unwrap();
                play(&mut History::open(&bytes[..]).unwrap(), &mut played).unwrap();
                assert_eq!(played.state_hash(), self.sim.state_hash());
            }
            self.ledger.reached.insert("replayed a recording");
        }
        self.ledger.reached
    }

    fn play_frame(&mut self) -> moves::Frame {
        let frame = random_frame(self.seed, &mut self.dice, &self.sim, &mut self.ledger);
        moves::make(&frame, &mut self.sim, &mut self.ledger);
        frame
    }

    /// Now and then copies the game, or plays another future and comes back.
    fn digress(&mut self) {
        let &mut Self { seed, ref mut dice, ref mut sim, ref mut ledger, .. } = self;
        let (is_between_ticks, has_backlog) = (!ledger.has_tick_begun, ledger.backlog > 0);
        match dice.u8(..40) {
            0 => stray(seed, dice, &mut sim.fork(), ledger.clone(), true),
            1 => sim.speculate(|sim| stray(seed, dice, sim, ledger.clone(), true)),
            2..=3 if self.recording.is_none() => {
                ledger.reached.extend((!is_between_ticks).then_some("went on in a fork of a tick that had begun"));
                *sim = sim.fork();
                self.mirrors = mirrors::subscribe(sim);
            }
            4..=6 if is_between_ticks => {
                let snapshot = sim.snapshot().unwrap();
                stray(seed, dice, sim, ledger.clone(), false);
                sim.restore(&snapshot).unwrap();
                ledger.reached.extend(has_backlog.then_some("restored a backlog"));
            }
            // A load judges the invariants, which a spawn may break until its tick blames it.
            7..=9 if is_between_ticks && sim.violations().is_empty() => {
                let save = sim.save(if dice.bool() { SaveFormat::Binary } else { SaveFormat::Json }).unwrap();
                stray(seed, dice, sim, ledger.clone(), false);
                sim.load(&save).unwrap();
                ledger.reached.extend(has_backlog.then_some("loaded a backlog"));
            }
            _ => {}
        }
    }
}

/// Work budgets grow with the calls, so that the tick ends.
fn random_options(dice: &mut Rng, budgets: Budgets, call: u64) -> TickOptions {
    let options = budgets.options().on_failure(if dice.bool() { OnFailure::Return } else { OnFailure::Isolate });
    let work = dice.u64(1..40 << call.min(20));
    match dice.u8(..10) {
        0..=3 => options.work_budget(work),
        4 => options.work_budget(work).on_incomplete(OnIncomplete::RollBack),
        5 => options.work_budget(work).on_incomplete(OnIncomplete::Error),
        6 => options.time_budget(Duration::ZERO),
        _ => options,
    }
}

/// Plays a few frames that no other host follows, so each call may have other budgets.
fn stray(seed: u64, dice: &mut Rng, sim: &mut Simulation, mut ledger: Ledger, settles: bool) {
    for call in 0..dice.u64(..7) {
        let budgets = Budgets::random(dice);
        ledger.call(sim, &random_options(dice, budgets, call));
        moves::make(&random_frame(seed, dice, sim, &mut ledger), sim, &mut ledger);
    }
    if settles {
        settle(sim, &mut ledger);
    }
}

/// Ticks until no input waits.
fn settle(sim: &mut Simulation, ledger: &mut Ledger) {
    for _ in 0..100 {
        if ledger.call(sim, &TickOptions::new()).is_some() && ledger.backlog == 0 {
            return;
        }
    }
    panic!("the backlog does not end");
}
