//! Plays a case: first the ticks that grow the engine's buffers, then those that are counted.

use std::{hint::black_box, iter};

use workloads::{Case, Engine, Workload};

/// A count needs fewer ticks than a timing does: this many times fewer than a round has.
const ROUND_DIVISOR: usize = 10;

/// Buffers that take turns need two ticks to grow.
const MIN_WARM_UP_TICKS: usize = 2;

pub type Build<W> = fn(&<W as Workload>::Setup) -> Box<dyn Engine<W>>;

/// A [`Player`] of any workload.
pub trait Play {
    fn play(self: Box<Self>) -> Counted;

    /// Checks the very ticks that `play` plays.
    fn agrees_with_reference(self: Box<Self>) -> bool;
}

pub struct Counted {
    pub ticks: usize,
    pub inputs: usize,
}

pub struct Player<W: Workload> {
    pub case: Case<W>,
    pub build: Build<W>,
}

impl<W: Workload> Player<W> {
    /// The inputs of the warm-up ticks, and those of the counted ones.
    fn ticks(&mut self) -> [Vec<Vec<W::Input>>; 2] {
        let counted = self.case.ticks_per_round.div_ceil(ROUND_DIVISOR);
        [counted.max(MIN_WARM_UP_TICKS), counted]
            .map(|ticks| iter::repeat_with(&mut self.case.next_inputs).take(ticks).collect())
    }
}

impl<W: Workload> Play for Player<W> {
    fn play(mut self: Box<Self>) -> Counted {
        let (mut engine, [warm_up, counted]) = ((self.build)(&self.case.setup), self.ticks());
        let mut play = |ticks: &[Vec<W::Input>]| ticks.iter().for_each(|inputs| _ = black_box(engine.tick(inputs)));
        play(&warm_up);
        count(&mut || play(&counted));
        Counted { ticks: counted.len(), inputs: counted.iter().map(Vec::len).sum() }
    }

    fn agrees_with_reference(mut self: Box<Self>) -> bool {
        let (mut engine, mut reference) = ((self.build)(&self.case.setup), W::Reference::new(&self.case.setup));
        self.ticks().iter().flatten().all(|inputs| engine.tick(inputs) == reference.tick(inputs))
    }
}

/// callgrind counts only inside this function, which the script names.
#[inline(never)]
fn count(work: &mut dyn FnMut()) {
    black_box(work)();
    // Prevents a tail call, which would leave this function before the work is done.
    black_box(());
}
