//! Takes a simulation through a recording.

use std::io::{Read, Seek};

use super::{Simulation, ticking::Moment};
use crate::{
    Admission, TickOptions,
    base::{Panics, panics},
    engine::{Queued, Root, Standing},
    tools::{
        history::{self, Difference, Effect, History, HistoryError, Level, RecordedTick, Step},
        save::{self, invalid},
    },
    world::{Action, Change, Journal, TimerKey, Track},
};

/// What a recording lists among a tick's inputs, besides the facts and overwrites.
struct Circumstances {
    options: TickOptions,
    /// The timers that fired. Recorded only if a budget has made other timers wait.
    fired: Vec<TimerKey>,
    /// The positions of the timers and reactions that the tick has set again.
    retried: Vec<u32>,
}

impl<R: Read> History<R> {
    /// Takes `sim` to the end of the recording by applying the recorded changes. No rules run, except derived ones.
    ///
    /// # Errors
    ///
    /// As for [`rebuild_tick`](Self::rebuild_tick).
    pub fn rebuild(&mut self, sim: &mut Simulation) -> Result<(), HistoryError> {
        while self.rebuild_tick(sim)?.is_some() {}
        Ok(())
    }

    /// Applies the recorded changes of the next tick to `sim`. Returns that tick's record, or `None` at the end of the
    /// recording. The first call replaces the state of `sim`, as [`Simulation::load`] does.
    ///
    /// Mutations, events, subscriptions and the queued reactions are as they were after the tick, so a game can go on
    /// from there. An event whose type lacks serde's traits is not published, but the returned record has its text.
    ///
    /// # Errors
    ///
    /// If the recording is below [`Level::Rebuild`], is damaged or does not fit the game. `sim` then
    /// has the state of the last good tick.
    pub fn rebuild_tick(&mut self, sim: &mut Simulation) -> Result<Option<RecordedTick>, HistoryError> {
        let Some((record, effect)) = self.next_tick(sim, Level::Rebuild)? else { return Ok(None) };
        let edits = history::Edits::decode(&effect, sim.game(), &mut self.is_verbatim)?;
        let events = effect.events.decode(sim.game())?;
        sim.all_or_nothing(|sim| {
            self.is_verbatim &=
                !edits.write(&mut sim.world, sim.engine.transaction(), &sim.catalog, &mut self.fills)?;
            sim.engine.derive_changes(&mut sim.world).map_err(HistoryError::Failed)?;
            sim.engine.transaction().commit_at_once(&mut sim.world, &mut sim.published);
            // A migration, a fill or a changed type changes the hash.
            if self.is_verbatim {
                sim.check_hash(&record, &effect)?;
            }
            events.into_iter().for_each(|(event, mut rows)| sim.published.announce(event, &mut rows));
            let (changes, mut panics) = (sim.published.net_changes(&sim.world), Panics::default());
            sim.queue.reactions.stage(changes, &mut panics);
            sim.subscribers.stage_published(&sim.world, &sim.published, &mut panics);
            panics.raise();
            Ok(())
        })?;
        sim.abandon_queue();
        sim.queue.reopen(&sim.world, sim.engine.facts_mut(), &sim.published);
        sim.subscribers.deliver(&sim.world, &sim.published);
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

    /// Runs the rules on the recorded inputs of the next tick, and checks the state against the recorded hash. Returns
    /// that tick's record, or `None` at the end of the recording. The first call replaces the state of `sim`, as
    /// [`Simulation::load`] does.
    ///
    /// The tick gets exactly the inputs that it committed with. So they pass no middleware, and inputs that were blamed
    /// or delayed are not among them.
    ///
    /// Resources are not recorded. Give `sim` the same ones, and if the recorded game changed one, make the same change
    /// between the calls.
    ///
    /// # Errors
    ///
    /// If the recording is below [`Level::Replay`], is damaged or does not fit the game, or if the tick fails or gives
    /// another state than the recorded one. `sim` keeps that other state, so that you can examine it.
    pub fn replay_tick(&mut self, sim: &mut Simulation) -> Result<Option<RecordedTick>, HistoryError> {
        self.replay_tick_after(sim, |_, _| {})
    }

    /// Replays the next tick, and calls `prepare` once the world is as that tick found it.
    pub(crate) fn replay_tick_after(
        &mut self,
        sim: &mut Simulation,
        prepare: impl FnOnce(&mut Simulation, &RecordedTick),
    ) -> Result<Option<RecordedTick>, HistoryError> {
        let Some((record, effect)) = self.next_tick(sim, Level::Replay)? else { return Ok(None) };
        prepare(sim, &record);
        let by_host = effect.by_host.decode(sim.game(), &mut self.is_verbatim)?;
        let inputs = effect.inputs.decode(sim.game(), &mut self.is_verbatim)?;
        sim.all_or_nothing(|sim| {
            history::apply(by_host, &mut sim.world, None)?;
            let births = sim.world.births.clone();
            Ok(save::complete(&sim.catalog, &mut sim.world, &births, save::give).map(drop)?)
        })?;
        let Circumstances { options, fired, retried } = sim.queue_inputs(inputs)?;
        sim.world.timers.has_late |= sim.world.timers.fire_only(fired.into_iter()) > 0;
        sim.seal(&options).map_or(Ok(()), |error| Err(HistoryError::Failed(error)))?;
        sim.leave_out_timers(&effect.blamed_timers, &retried);
        for (name, entity) in &effect.blamed_calls {
            let schema = &sim.world.schema;
            // A recording without a fingerprint has the rule's full path.
            let is_named = |&rule: &u32| schema.rule_name(rule) == *name || schema.site(rule).path() == name;
            let rule = (0..schema.rules.len() as u32).find(is_named);
            sim.engine.skip_calls(rule.map(|rule| (rule, *entity)));
        }
        sim.tick().map_err(HistoryError::Failed)?;
        sim.check_hash(&record, &effect).map(|()| Some(record))
    }

    /// Reads the next recorded tick, after loading any key frames that come before it.
    fn next_tick(
        &mut self,
        sim: &mut Simulation,
        needed: Level,
    ) -> Result<Option<(RecordedTick, Box<Effect>)>, HistoryError> {
        while let Some(step) = self.next_step(needed)? {
            match step {
                Step::Key(save) => {
                    let mut loaded = save::from_bytes(sim.game(), &save)?;
                    loaded.world.resources = sim.world.resources.clone();
                    sim.engine.derive_all(&mut loaded.world).map_err(HistoryError::Failed)?;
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
    /// Finds the first tick, entity and output in which two recordings of this game differ, or `None` if they agree in
    /// all the ticks that both have. This simulation supplies the game's types, and its state is not used.
    ///
    /// Ticks that a restore or a load has undone are skipped. To find those, each recording is read twice.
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

    /// Runs `edit`, and undoes its changes to the world if it fails or panics.
    fn all_or_nothing(&mut self, edit: impl FnOnce(&mut Self) -> Result<(), HistoryError>) -> Result<(), HistoryError> {
        Journal::open_page(&mut self.world);
        let outcome = panics::catch(|| edit(self));
        if !matches!(outcome, Ok(Ok(()))) {
            self.engine.transaction().roll_back(&mut self.world);
            let newest = self.world.watch.journal.len() - 1;
            self.published.clear(&mut self.world.watch.journal);
            Journal::go_back(&mut self.world, newest);
            self.note(Moment::Jumped);
        }
        self.world.watch.journal.forget_newest();
        self.snapshots.trim(&mut self.world);
        outcome.unwrap_or_else(|payload| panics::resume(payload))
    }

    fn queue_inputs(&mut self, Track { changes, mut values }: Track) -> Result<Circumstances, HistoryError> {
        let (facts, mut opens_frame) = (self.world.schema.fact_count as u32, true);
        let (mut options, mut fired, mut retried) = (TickOptions::new(), Vec::new(), Vec::new());
        let last_frame = changes.iter().rposition(|change| matches!(change.action, Action::EndFrame));
        for (position, Change { action, entity, of, value }) in changes.into_iter().enumerate() {
            match (action, of, value) {
                (Action::EndFrame, ..) => opens_frame = true,
                (Action::Retry { position }, ..) => retried.push(position),
                (Action::Fire { number }, Some(fact), _) => fired.push((fact, number)),
                (Action::EachTickBudget { entities, order }, ..) if usize::from(order) < Admission::ALL.len() => {
                    options = options.each_tick_budget(entities as usize, Admission::ALL[usize::from(order)]);
                }
                // A split has left this output out.
                (Action::Overwrite, Some(number), None) if number >= facts => {}
                (Action::Overwrite | Action::Emit, Some(number), Some(row))
                    if matches!(action, Action::Emit) == (number < facts) =>
                {
                    let late = Queued::Late { opens_frame: std::mem::take(&mut opens_frame) };
                    let entry = (if Some(position) < last_frame { late } else { Queued::Input }, number, entity);
                    self.queue.refill(
                        &self.world.schema,
                        self.engine.facts_mut(),
                        entry,
                        values.rows(number).duplicate(row),
                    );
                }
                _ => return invalid!("an input of {entity} is no fact")?,
            }
        }
        Ok(Circumstances { options, fired, retried })
    }

    /// Before a try, takes out the timers and reactions at these positions.
    fn leave_out_timers(&mut self, blamed: &[u32], retried: &[u32]) {
        let roots = &mut self.queue.roots;
        if !blamed.is_empty() {
            roots.hold(&self.world.schema, self.engine.facts_mut());
            blamed.iter().for_each(|&position| roots.set_standing(Root::Timer(position), Standing::Blamed));
            retried.iter().for_each(|&position| _ = roots.retry(position, self.world.tick));
        }
    }

    fn check_hash(&mut self, record: &RecordedTick, effect: &Effect) -> Result<(), HistoryError> {
        if self.world_hash()? == effect.hash { Ok(()) } else { Err(HistoryError::Diverged(record.tick)) }
    }
}
