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
    ChainLink, Entity, SaveError, Schema,
    engine::{queue::Queue, tick::Driver},
    tools::save::{Game, frame},
    world::{Action, Tape, Track, World},
};

pub(crate) struct Recorder {
    pub level: Level,
    destination: Weak<dyn Destination>,
    current: Try,
    /// How many of the tick's edits came before its commit.
    pub fired: usize,
}

/// What is known of the running try. Only the one that commits is written.
#[derive(Default)]
struct Try {
    record: RecordedTick,
    /// Each input's root.
    roots: Vec<u32>,
    inputs: Track,
    blamed_timers: Vec<u32>,
    blamed_calls: Vec<(String, Entity)>,
}

impl Recorder {
    /// Writes the header and the first key frame.
    pub fn start<W: Write + Send + 'static>(
        mut writer: W,
        level: Level,
        key: &Frame,
    ) -> Result<(Self, Recording<W>), SaveError> {
        let mut bytes = frame::header(MAGIC);
        key.append_to(&mut bytes);
        writer.write_all(&bytes).and_then(|()| writer.flush())?;
        let output = Arc::new(Mutex::new(Output::Open(writer)));
        let destination = Arc::<Mutex<Output<W>>>::downgrade(&output);
        Ok((Self { level, destination, current: Try::default(), fired: 0 }, Recording(output)))
    }

    /// Writes a frame, or ends with its error. Tells whether the recording goes on.
    pub fn send(&self, frame: Result<Frame, SaveError>) -> bool {
        self.destination.upgrade().is_some_and(|destination| destination.send(frame))
    }

    /// Forgets any earlier try, and notes the roots of this one.
    pub fn begin_try(&mut self, world: &World, queue: &Queue, driver: &mut Driver) {
        let mut current = Try::default();
        current.record.tick = world.tick;
        let (inputs, blamed_timers) = queue.roots_of_try(world, driver);
        for (stamp, fact, value) in inputs {
            let name = world.schema.facts()[fact as usize].info.name.to_string();
            current.record.inputs.push(RecordedInput { entity: stamp.entity, text: format!("{value:?}"), name });
            current.roots.push(stamp.root);
            if self.level == Level::Replay {
                current.inputs.push(Action::Emit, stamp.entity, Some(fact), Some(value));
            }
        }
        if self.level == Level::Replay {
            let path = |rule: u32| world.schema.rules[rule as usize].rule.site.path().to_owned();
            current.blamed_calls.extend(driver.blamed_calls.iter().map(|&(rule, entity)| (path(rule), entity)));
            current.blamed_calls.sort_unstable();
            current.blamed_timers = blamed_timers;
        }
        self.current = current;
    }

    /// Notes the events, while the facts that led to them still exist.
    pub fn note_events(&mut self, schema: &Schema, driver: &mut Driver) {
        let link = |ChainLink { rule, fact, entity }| Link {
            rule: rule.map(|rule| rule.path().to_owned()),
            fact: fact.map(|fact| format!("{fact:?}")),
            entity,
        };
        let Try { record, roots, .. } = &mut self.current;
        record.events.extend(driver.events_with_causes(schema).into_iter().map(|event| RecordedEvent {
            entity: event.stamp.entity,
            text: event.text,
            name: event.info.name.to_string(),
            input: roots.binary_search(&event.stamp.root).ok(),
            chain: event.chain.into_iter().map(link).collect(),
            omitted: event.omitted,
        }));
    }

    /// The frame of the tick that has committed. Above `Audit` it has a tape and a hash.
    pub fn frame(&mut self, game: Game<'_>, taped: Option<(Tape, u64)>) -> Result<Frame, SaveError> {
        let Try { record, inputs, blamed_timers, blamed_calls, .. } = mem::take(&mut self.current);
        let Some((Tape { by_host, by_tick, .. }, hash)) = taped else { return Ok(Frame::Tick(record, None)) };
        let [by_host, by_tick, inputs] = [by_host, by_tick, inputs].map(|track| SavedTrack::new(track, game));
        let effect =
            Effect { by_host: by_host?, by_tick: by_tick?, hash, inputs: inputs?, blamed_timers, blamed_calls };
        Ok(Frame::Tick(record, Some(Box::new(effect))))
    }
}
