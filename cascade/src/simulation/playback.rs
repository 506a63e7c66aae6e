//! Takes a simulation through a recording.

use std::io::{Read, Seek};

use super::{Simulation, ticking::Moment};
use crate::{
    base::{Origin, Stamp},
    engine::Queued,
    tools::{
        history::{self, Difference, Effect, History, HistoryError, Level, RecordedTick, Step},
        save::{self, invalid},
    },
    world::{Action, Change, Journal, Track},
};

impl<R: Read> History<R> {
    /// Takes `sim` to the end of the recording by its recorded changes. No rule runs.
    ///
    /// # Errors
    ///
    /// As for [`rebuild_tick`](Self::rebuild_tick).
    pub fn rebuild(&mut self, sim: &mut Simulation) -> Result<(), HistoryError> {
        while self.rebuild_tick(sim)?.is_some() {}
        Ok(())
    }

    /// Takes `sim` over the next tick by its recorded changes, and returns `None` at the end. The
    /// first call replaces the world, as [`Simulation::load`] does.
    ///
    /// Mutations, subscriptions and the queued reactions are as they were after the tick, so a game
    /// can go on from there. Events are only in the tick's record.
    ///
    /// # Errors
    ///
    /// If the recording is below [`Level::Rebuild`], is damaged or does not fit the game. `sim` then
    /// has the state of the last good tick.
    pub fn rebuild_tick(&mut self, sim: &mut Simulation) -> Result<Option<RecordedTick>, HistoryError> {
        let Some((record, effect)) = self.next_tick(sim, Level::Rebuild)? else { return Ok(None) };
        let edits = history::Edits::decode(&effect, sim.game(), &mut self.is_verbatim)?;
        sim.all_or_nothing(|sim| {
            self.is_verbatim &= !edits.commit(
                &mut sim.world,
                sim.engine.transaction(),
                &mut sim.published,
                &sim.catalog,
                &mut self.fills,
            )?;
            // A migration, a fill or a changed type changes the hash.
            if self.is_verbatim { sim.check_hash(&record, &effect) } else { Ok(()) }
        })?;
        sim.abandon_queue();
        sim.queue.reopen(&sim.world, sim.engine.facts_mut(), &sim.published);
        sim.subscribers.feed(&sim.world, &sim.published);
        sim.note(Moment::Jumped);
        Ok(Some(record))
    }

    /// Takes `sim` to the end of the recording by running its rules, and checks each tick's hash.
    ///
    /// # Errors
    ///
    /// As for [`replay_tick`](Self::replay_tick).
    pub fn replay(&mut self, sim: &mut Simulation) -> Result<(), HistoryError> {
        while self.replay_tick(sim)?.is_some() {}
        Ok(())
    }

    /// Runs the next tick again and checks its hash, and returns `None` at the end. The first call
    /// replaces the world, as [`Simulation::load`] does.
    ///
    /// The tick gets what the try that committed had, so nothing waits, fails or passes through
    /// middleware again. Resources are not recorded: `sim` must have the same, and a host that
    /// changed one does so again between the calls.
    ///
    /// # Errors
    ///
    /// If the recording is below [`Level::Replay`], is damaged or does not fit the game, or if the
    /// tick fails or gives another state. That state stays, to be looked at.
    pub fn replay_tick(&mut self, sim: &mut Simulation) -> Result<Option<RecordedTick>, HistoryError> {
        let Some((record, effect)) = self.next_tick(sim, Level::Replay)? else { return Ok(None) };
        let by_host = effect.by_host.decode(sim.game(), &mut self.is_verbatim)?;
        let inputs = effect.inputs.decode(sim.game(), &mut self.is_verbatim)?;
        sim.all_or_nothing(|sim| {
            history::apply(by_host, &mut sim.world, None)?;
            let births = sim.world.births.clone();
            Ok(save::complete(&sim.catalog, &mut sim.world, &births, save::give).map(drop)?)
        })?;
        sim.queue_inputs(inputs)?;
        sim.seal(None);
        sim.leave_out_timers(&effect.blamed_timers);
        for (name, entity) in &effect.blamed_calls {
            let schema = &sim.world.schema;
            // A recording without a fingerprint has the rule's full path.
            let is_named = |&rule: &u32| schema.rule_name(rule) == *name || schema.site(rule).path() == name;
            let rule = (0..schema.rules.len() as u32).find(is_named);
            sim.engine.blamed_calls().extend(rule.map(|rule| (rule, *entity)));
        }
        sim.tick().map_err(HistoryError::Failed)?;
        sim.check_hash(&record, &effect).map(|()| Some(record))
    }

    /// Loads the key frames that come before it.
    fn next_tick(
        &mut self,
        sim: &mut Simulation,
        needed: Level,
    ) -> Result<Option<(RecordedTick, Box<Effect>)>, HistoryError> {
        while let Some(step) = self.next_step(needed)? {
            match step {
                Step::Key(save) => {
                    let loaded = save::from_bytes(sim.game(), &save)?;
                    self.is_verbatim = loaded.is_verbatim;
                    self.fills = history::Fills::new(&loaded.filled);
                    sim.install(loaded);
                }
                Step::Tick(record, effect) => {
                    sim.check_between_ticks()?;
                    history::check_follows(&record, &sim.world)?;
                    return Ok(Some((record, effect)));
                }
            }
        }
        sim.world.end_timers_of_the_dead();
        Ok(None)
    }
}

impl Simulation {
    /// Finds the first tick, entity and output in which two recordings of this game differ, or
    /// `None` if they agree in all the ticks that both have. The simulation only lends its types.
    ///
    /// Ticks that a restore or a load has undone do not count. To know them, each recording is read twice.
    ///
    /// # Errors
    ///
    /// If a recording is below [`Level::Rebuild`], is damaged or does not fit the game, or if they
    /// have no tick in common.
    pub fn compare(
        &self,
        first: impl Read + Seek,
        second: impl Read + Seek,
    ) -> Result<Option<Difference>, HistoryError> {
        history::compare(self.game(), first, second)
    }

    /// Takes the world back if `edit` fails.
    fn all_or_nothing(&mut self, edit: impl FnOnce(&mut Self) -> Result<(), HistoryError>) -> Result<(), HistoryError> {
        Journal::open_page(&mut self.world);
        let outcome = edit(self);
        if outcome.is_err() {
            let newest = self.world.watch.journal.len() - 1;
            self.published.clear(&mut self.world.watch.journal);
            Journal::go_back(&mut self.world, newest);
            self.note(Moment::Jumped);
        }
        self.world.watch.journal.forget_newest();
        self.snapshots.trim(&mut self.world);
        outcome
    }

    fn queue_inputs(&mut self, Track { changes, mut values }: Track) -> Result<(), HistoryError> {
        let facts = self.world.schema.fact_count as u32;
        for Change { action, entity, of, value } in changes {
            let (queued, number, row) = match (action, of, value) {
                (Action::Overwrite, Some(number), Some(row)) if number >= facts => (Queued::Overwrite, number, row),
                // A split has left this output out.
                (Action::Overwrite, Some(number), None) if number >= facts => continue,
                (Action::Emit, Some(fact), Some(row)) if fact < facts => (Queued::Input, fact, row),
                _ => return invalid!("an input of {entity} is no fact")?,
            };
            let value = values.rows(number).duplicate(row);
            self.queue.refill(&self.world.schema, self.engine.facts_mut(), (queued, number, entity), value);
        }
        Ok(())
    }

    /// Before a try, drops the timers and reactions at these positions, which are in order.
    fn leave_out_timers(&mut self, positions: &[u32]) {
        let keep = |root: Stamp| {
            root.origin() == Origin::Input || positions.binary_search(&(root.root_number() as u32)).is_err()
        };
        if !positions.is_empty() {
            let mut dropped = 0;
            self.engine.undo(&mut self.world, &self.queue, keep, |_, _, _| dropped += 1);
            self.queue.hand_back(dropped);
        }
    }

    fn check_hash(&mut self, record: &RecordedTick, effect: &Effect) -> Result<(), HistoryError> {
        if self.world_hash()? == effect.hash { Ok(()) } else { Err(HistoryError::Diverged(record.tick)) }
    }
}
