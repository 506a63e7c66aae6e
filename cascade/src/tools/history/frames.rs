//! What a recording holds. Any change to these types but a new last variant needs a new [`VERSION`](frame::VERSION).

use serde::{Deserialize, Serialize};

use super::{Level, RecordedTick};
use crate::{
    Entity, SaveError,
    tools::save::{
        Binary, Decoder, Encoded, Encoder, Game, Purpose, SavedEvents, Types,
        frame::{self, Magic},
    },
    world::{Change, Track},
};

pub(super) const MAGIC: Magic = *b"\x89CASREC\n";

#[derive(Serialize, Deserialize)]
pub(crate) enum Frame {
    /// A key frame. One comes before the first tick, and after each restore or load. Under `Audit` its save is empty.
    Key {
        level: Level,
        tick: u64,
        #[serde(with = "serde_bytes")]
        save: Vec<u8>,
    },
    /// A committed tick. Under `Audit` the `Effect` is `None`.
    Tick(RecordedTick, Option<Box<Effect>>),
    /// The recording has failed, for this reason.
    Stopped(String),
    /// The schema's fingerprint. It comes before the first key frame, or not at all.
    Fingerprint(u64),
    /// How a `Tick` is written if its effect has events.
    TickWithEvents(RecordedTick, Box<Effect>, SavedEvents),
}

/// What it takes to do a tick again.
#[derive(Serialize, Deserialize)]
pub(crate) struct Effect {
    pub by_host: SavedTrack,
    pub by_tick: SavedTrack,
    /// The hash of the world after the tick, without the queue.
    pub hash: u64,
    /// Written beside the effect, in [`Frame::TickWithEvents`].
    #[serde(skip)]
    pub events: SavedEvents,

    // These are empty below `Replay`.
    pub inputs: SavedTrack,
    /// The blamed reactions and timers, as positions among the tick's reactions and timers.
    pub blamed_timers: Vec<u32>,
    /// The blamed calls, each as the rule's name and the subject.
    pub blamed_calls: Vec<(String, Entity)>,
}

/// A [`Track`] that refers to types by their places in its own list, so that a frame can be read without any other.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedTrack {
    types: Types,
    changes: Vec<Change<Binary>>,
}

impl Frame {
    pub(super) fn append_to(&self, bytes: &mut Vec<u8>) {
        frame::append(bytes, &Binary::encode(self).expect("a frame can be written"));
    }
}

impl SavedTrack {
    pub(super) fn new(Track { changes, values }: &Track, game: Game<'_>) -> Result<Self, SaveError> {
        let mut encoder = Encoder::new(game.schema, game.catalog, Purpose::Recording);
        let changes = changes.iter().map(|&Change { action, entity, of, value }| {
            let Some(number) = of else { return Ok(Change { action, entity, of, value: None }) };
            let place = encoder.place(number)?;
            let value = value.map(|row| encoder.encode(place, entity, values.get(number, row))).transpose()?;
            Ok(Change { action, entity, of: Some(place), value })
        });
        Ok(Self { changes: changes.collect::<Result<_, SaveError>>()?, types: encoder.finish() })
    }

    /// Decodes the track. Clears `is_verbatim` unless the values hash as they did when they were recorded.
    pub fn decode(&self, game: Game<'_>, is_verbatim: &mut bool) -> Result<Track, SaveError> {
        let (mut decoder, mut track) = (Decoder::new(game.schema, game.catalog, &self.types)?, Track::default());
        for &Change { action, entity, of, ref value } in &self.changes {
            let Some(place) = of else {
                track.push(action, entity, None, None);
                continue;
            };
            let Some(value) = value else {
                decoder.numbers(place)?.iter().for_each(|&number| track.push(action, entity, Some(number), None));
                continue;
            };
            for (number, value) in decoder.decode(place, entity, value)? {
                track.push(action, entity, Some(number), value.as_ref().map(|value| value.borrow()));
            }
        }
        *is_verbatim &= decoder.finish()?;
        Ok(track)
    }
}
