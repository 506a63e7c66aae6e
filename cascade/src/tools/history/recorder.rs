//! Gathers one tick's frame while the tick runs.

use std::{
    io::Write,
    mem,
    sync::{Arc, Mutex, Weak},
};

use super::{
    Effect, Frame, Level, Link, RecordedEvent, RecordedInput, RecordedTick, Recording,
    frames::{MAGIC, SavedTrack},
    recording::{Destination, Output},
};
use crate::{
    Entity, SaveError, Schema,
    base::{AtHand, Origin, Panics, Stamp},
    engine::{Chain, ChainLink, Engine, Passed, Queue, Roots, Standing, Trace},
    tools::save::{Game, SavedEvents, frame},
    world::{Action, EditLog, Events, Published, Track, World},
};

pub(crate) struct Recorder {
    pub level: Level,
    destination: Weak<dyn Destination>,
    current: Committing,
}

/// What is known of the tick that is committing.
#[derive(Default)]
struct Committing {
    record: RecordedTick,
    /// Each input's root.
    roots: Vec<u32>,
    inputs: Track,
    blamed_timers: Vec<u32>,
    blamed_calls: Vec<(String, Entity)>,
}

impl Committing {
    /// Notes what the budgets decided. The fired timers are listed one by one, since the host may cancel a waiting
    /// timer while the tick is under way.
    fn note_budgets(&mut self, world: &World, roots: &Roots) {
        for timer in roots.fired().iter().filter(|_| world.timers.has_late) {
            self.inputs.push(Action::Fire { number: timer.key.1 }, timer.entity, Some(timer.key.0), None);
        }
        if let Some((entities, order)) = roots.budgets.each_tick {
            self.inputs.push(Action::EachTickBudget { entities, order: order as u8 }, Entity::GLOBAL, None, None);
        }
    }

    fn note_blamed(&mut self, schema: &Schema, queue: &Queue, engine: &Engine) {
        self.blamed_calls.extend(engine.skipped_calls().map(|(rule, entity)| (schema.rule_name(rule), entity)));
        self.blamed_calls.sort_unstable();
        for (position, standing) in queue.roots.blamed_timers() {
            self.blamed_timers.push(position);
            if standing == Standing::Retried {
                self.inputs.push(Action::Retry { position }, Entity::GLOBAL, None, None);
            }
        }
    }
}

impl Recorder {
    /// Writes the header, the fingerprint and the first key frame.
    pub fn start<W: Write + Send + 'static>(
        mut writer: W,
        level: Level,
        schema: &Schema,
        key: &Frame,
    ) -> Result<(Self, Recording<W>), SaveError> {
        let mut bytes = frame::header(MAGIC);
        Frame::Fingerprint(schema.fingerprint()).append_to(&mut bytes);
        key.append_to(&mut bytes);
        writer.write_all(&bytes).and_then(|()| writer.flush())?;
        let output = Arc::new(Mutex::new(Output::Open(writer)));
        let destination = Arc::<Mutex<Output<W>>>::downgrade(&output);
        Ok((Self { level, destination, current: Committing::default() }, Recording(output)))
    }

    /// Writes a frame or, given an error, ends the recording with it. Tells whether the recording goes on.
    pub fn send(&self, frame: Result<Frame, SaveError>) -> bool {
        self.destination.upgrade().is_some_and(|destination| destination.send(frame))
    }

    /// Notes the roots of the try that has passed, replacing the roots of any earlier try.
    pub fn note_roots(&mut self, &Passed { world, facts, roots, .. }: &Passed<'_>, panics: &mut Panics) {
        let mut current = Committing::default();
        current.record.tick = world.tick;
        let schema = &world.schema;
        let mut inputs = Vec::from_iter(facts.roots().filter(|(stamp, ..)| stamp.origin() == Origin::Input));
        inputs.sort_unstable_by_key(|(stamp, ..)| stamp.root);
        current.roots.extend(inputs.iter().map(|(stamp, ..)| stamp.root));
        let inputs = inputs
            .into_iter()
            .map(|(stamp, fact, value)| (roots.frame_of_input(stamp.root_number()), Action::Emit, fact, stamp, value));
        let overwrites = roots.included_overwrites().map(|(position, frame)| {
            let (output, entity, value) = roots.overwrite(schema, position);
            (frame, Action::Overwrite, schema.fact_count as u32 + output, Stamp::of_overwrite(entity, position), value)
        });
        let mut inputs = Vec::from_iter(inputs.chain(overwrites));
        current.record.inputs.extend(inputs.iter().filter_map(|&(_, action, number, stamp, value)| {
            let prefix = if matches!(action, Action::Overwrite) { "overwrite " } else { "" };
            let text = panics.catch(AtHand::Stamped(stamp), || format!("{prefix}{value:?}"))?;
            Some(RecordedInput {
                entity: stamp.entity,
                text,
                name: schema.types[number as usize].info.name.to_string(),
            })
        }));
        if self.level == Level::Replay {
            current.note_budgets(world, roots);
            inputs.sort_by_key(|&(frame, ..)| frame);
            for (position, frame) in inputs.chunk_by(|a, b| a.0 == b.0).enumerate() {
                if position > 0 {
                    current.inputs.push(Action::EndFrame, Entity::GLOBAL, None, None);
                }
                for &(_, action, number, stamp, value) in frame {
                    panics.catch(AtHand::Stamped(stamp), || {
                        current.inputs.push(action, stamp.entity, Some(number), Some(value))
                    });
                }
            }
        }
        self.current = current;
    }

    /// Notes the blamed roots, which the tick commits without.
    pub fn note_blamed(&mut self, schema: &Schema, queue: &Queue, engine: &Engine) {
        if self.level == Level::Replay {
            self.current.note_blamed(schema, queue, engine);
        }
    }

    /// Notes the events of the tick that has committed, with their causes.
    pub fn note_events(&mut self, schema: &Schema, published: &Published, trace: &Trace) {
        let link = |ChainLink { rule, fact, entity }| Link {
            rule: rule.map(|rule| rule.path().to_owned()),
            fact: fact.map(|fact| format!("{fact:?}")),
            entity,
        };
        let Committing { record, roots, .. } = &mut self.current;
        let mut events = Vec::from_iter(published.announced.iter().flat_map(|event| {
            let info = schema.events()[event as usize].info;
            published.events[event as usize].rows.iter().map(move |(stamp, value)| (stamp, info, value))
        }));
        events.sort_unstable_by_key(|&(stamp, ..)| Events::place(stamp, &published.step_ends));
        record.events = Vec::from_iter(events.into_iter().map(|(stamp, info, value)| {
            let Chain { links, omitted, .. } = Chain::to(stamp, trace, schema);
            RecordedEvent {
                entity: stamp.entity,
                text: format!("{value:?}"),
                name: info.name.to_string(),
                input: roots.binary_search(&stamp.root).ok(),
                chain: links.into_iter().map(link).collect(),
                omitted,
            }
        }));
    }

    /// The frame of the tick that has committed. Above `Audit` it has the edits, a hash and the events as values.
    pub fn frame(
        &mut self,
        game: Game<'_>,
        published: &Published,
        edits_and_hash: Option<(&EditLog, u64)>,
    ) -> Result<Frame, SaveError> {
        let Some((log, hash)) = edits_and_hash else {
            return Ok(Frame::Tick(mem::take(&mut self.current).record, None));
        };
        let [by_host, by_tick, inputs] =
            [&log.by_host, &log.by_tick, &self.current.inputs].map(|track| SavedTrack::new(track, game));
        let published = SavedEvents::new(game.schema, published);
        // Taken only now, so that this function can be called again if the code above panics.
        let Committing { record, blamed_timers, blamed_calls, .. } = mem::take(&mut self.current);
        let (by_host, by_tick, inputs, events) = (by_host?, by_tick?, inputs?, SavedEvents::default());
        let effect = Box::new(Effect { by_host, by_tick, hash, events, inputs, blamed_timers, blamed_calls });
        Ok(match published? {
            events if events.is_empty() => Frame::Tick(record, Some(effect)),
            events => Frame::TickWithEvents(record, effect, events),
        })
    }
}
