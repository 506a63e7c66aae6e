//! Makes calls ahead of the walk, on several threads.
//!
//! A rule's loop reads only what is closed, and writes only an outbox. So when the walk comes to a
//! costly rule, its next chunks and those of its [`peers`] can be selected at once, as a [`wave`],
//! and made in any order, each [`slice`](mod@slice) into an outbox of its own. The walk then goes on as on one
//! thread, except that it merges a chunk that is ready where it would have made the calls.
//!
//! A wave is only a guess, and leaves no mark until it is merged. A chunk that has failed, or that
//! would pass a guardrail, is dropped with the rest of its wave and made again by the walk. So no
//! fault is ever judged here, and the [`costs`], which come from the clock, can change no result.

mod costs;
mod peers;
mod slice;
mod threads;
mod wave;

pub use threads::Threads;

use self::{costs::Costs, peers::Peers, wave::Wave};
use super::{Driver, Instant, Meter, run::Running};
use crate::{Schema, facts::Pass, world::World};

/// What every tick looks at. It is empty in a simulation without threads.
#[derive(Default)]
pub(crate) struct Sharing {
    /// By rule, the size of a tick from which it is worth a closer look.
    gates: Vec<u32>,
    /// How many tries have begun, and at which of them the team has something to forget.
    tries: u64,
    due: u64,
    team: Option<Box<Team>>,
}

struct Team {
    threads: Threads,
    peers: Peers,
    costs: Costs,
    wave: Wave,
    /// The run, by its number in the log, and the steps below which a wave was found too small.
    declined: (usize, u32),
    /// Whether a wave of this try was dropped. The try is then about to fail.
    has_given_up: bool,
}

impl Sharing {
    pub fn new(schema: &Schema, threads: Threads) -> Self {
        if threads.count() == 1 && !threads.is_eager {
            return Self::default();
        }
        let (costs, gates) = Costs::new(schema, threads.is_eager);
        let (peers, wave) = (Peers::new(schema), Wave::new(schema));
        let team = Team { threads, peers, costs, wave, declined: (0, 0), has_given_up: false };
        Self { gates, tries: 0, due: 0, team: Some(Box::new(team)) }
    }

    /// Takes the threads of `old`, but not the memory of its waves.
    pub(super) fn take_threads(&mut self, old: Self, schema: &Schema) {
        *self = old.team.map_or_else(Self::default, |team| Self::new(schema, team.threads));
    }

    /// Starts a try at a tick.
    #[inline]
    pub(super) fn begin(&mut self) {
        self.tries += 1;
        if self.tries >= self.due {
            self.forget();
        }
    }

    #[cold]
    fn forget(&mut self) {
        self.due = self.team.as_mut().map_or(u64::MAX, |team| {
            team.wave.discard();
            (team.declined, team.has_given_up) = ((0, 0), false);
            team.costs.expire(self.tries, &mut self.gates)
        });
    }

    /// Whether `rule` may be shared in a tick of `size` facts or entities.
    #[inline(always)]
    pub(super) fn wants(&self, rule: u32, size: u32) -> bool {
        self.gates.get(rule as usize).is_some_and(|&gate| size >= gate)
    }
}

impl Driver {
    /// Does the running rule's next chunk and tells whether the tick goes on, or leaves it to the caller.
    #[inline]
    pub(super) fn share(&mut self, running: Running<'_>, meter: &mut Meter) -> Option<bool> {
        let is_for_holders = self.cursor.source == running.ports.len();
        let size = if is_for_holders { running.world.entities.len() as u32 } else { self.counts.accepted };
        if self.sharing.wants(running.number, size) { self.share_chunk(running, meter) } else { None }
    }

    #[inline(never)]
    fn share_chunk(&mut self, running: Running<'_>, meter: &mut Meter) -> Option<bool> {
        if !self.faults.is_empty() || !self.can_select_ahead(running) {
            return None;
        }
        if self.sharing.team.as_ref()?.costs.is_sampling(running.number) {
            return Some(self.sample(running, meter));
        }
        let mut team = self.sharing.team.take()?;
        let work = self.merge_chunk(&mut team, running, meter);
        if work.is_none() {
            self.sharing.gates[running.number as usize] = team.costs.gate(running.number);
        }
        (self.sharing.team, self.sharing.due) = (Some(team), 0);
        meter.spend(work?);
        // How long a merge took says nothing of how long calls take.
        meter.enter_step();
        Some(true)
    }

    /// In a later pass a join notes the entities that it has met, which could not be taken back.
    fn can_select_ahead(&self, running: Running<'_>) -> bool {
        running.rule.kind.has_trigger() || self.passes.running == Pass::FIRST
    }

    /// Makes the chunk's calls here, and times them.
    fn sample(&mut self, running: Running<'_>, meter: &mut Meter) -> bool {
        let Running { world, number, rule, ports } = running;
        let work = self.select(world, number, rule, ports, meter.quota().min(self.calls_left(rule.kind)));
        let started = Instant::now();
        let goes_on = self.call_chunk(running);
        let (calls, time) = (self.picks.order.as_slice().len(), started.elapsed());
        if let Some(team) = &mut self.sharing.team {
            team.costs.add_sample(number, calls, time);
            self.sharing.gates[number as usize] = team.costs.gate(number);
        }
        if goes_on {
            meter.spend(work);
        }
        goes_on
    }

    /// Merges the chunk, from the last wave or a new one, and returns its work.
    fn merge_chunk(&mut self, team: &mut Team, running: Running<'_>, meter: &Meter) -> Option<u32> {
        if team.wave.next_rule().is_none() {
            self.start_wave(team, running.world, running.number, meter);
        }
        if team.wave.next_rule() != Some(running.number) {
            return None;
        }
        let work = team.wave.merge(self, running, meter);
        if work.is_none() {
            team.wave.discard();
            team.has_given_up = true;
        }
        work
    }

    /// Gathers a wave and makes its calls, unless it would be too small.
    fn start_wave(&mut self, team: &mut Team, world: &World, rule: u32, meter: &Meter) {
        let Team { threads, peers, costs, wave, declined, has_given_up } = team;
        let (least, step, (work_left, time_left)) = (threads.least_work(), self.cursor.step, meter.left());
        let is_affordable = work_left.saturating_mul(costs.of(rule)) >= least
            && time_left.is_none_or(|time| time.as_nanos() >= least.into());
        if *has_given_up
            || !costs.is_costly(rule)
            || !is_affordable
            || self.log.len() == declined.0
            || step < declined.1
        {
            return;
        }
        // Grouping for a peer would spend the budget early, and its time would be traced to this rule.
        let end = if meter.is_unlimited() && self.tracer.is_none() { peers.end(step) } else { step + 1 };
        wave.gather(self, world, end, costs, threads.most_work(), meter);
        if wave.estimate() < least {
            wave.discard();
            // The steps of a cycle come again, with other facts.
            *declined = (self.log.len(), if world.schema.steps[step as usize].is_in_cycle { 0 } else { end });
            return;
        }
        wave.run(self, world, threads, costs);
        wave.rules().for_each(|rule| self.sharing.gates[rule as usize] = 0);
    }
}
