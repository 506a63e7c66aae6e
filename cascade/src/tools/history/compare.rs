//! Rebuilds two recordings side by side, until they differ.

use std::{
    cmp::Ordering,
    io::{Read, Seek, SeekFrom},
};

use super::{Difference, Edits, Fills, Frame, History, HistoryError, Level, RecordedTick, Step, check_follows};
use crate::{
    SaveError,
    tools::save::{Game, from_bytes},
    world::{Published, Resources, Transaction, World},
};

pub(crate) fn compare(
    game: Game<'_>,
    first: impl Read + Seek,
    second: impl Read + Seek,
) -> Result<Option<Difference>, HistoryError> {
    let (mut first, mut second) = (Timeline::open(game, first)?, Timeline::open(game, second)?);
    let (mut ours, mut theirs, mut have_met) = (first.advance()?, second.advance()?, false);
    while let (Some((our_tick, our_hash)), Some((their_tick, their_hash))) = (&ours, &theirs) {
        let order = our_tick.tick.cmp(&their_tick.tick);
        if order == Ordering::Equal && our_hash != their_hash {
            let difference = Difference::between([&first.world, &second.world], [our_tick, their_tick]);
            // Hashes also differ if only one of the two has been migrated.
            if difference.is_some() {
                return Ok(difference);
            }
        }
        have_met |= order == Ordering::Equal;
        if order != Ordering::Greater {
            ours = first.advance()?;
        }
        if order != Ordering::Less {
            theirs = second.advance()?;
        }
    }
    if have_met { Ok(None) } else { Err(HistoryError::NoCommonTick) }
}

/// The ticks of a recording that no restore or load has undone. So a peer that mispredicted and
/// rolled back compares as one that never did.
struct Timeline<'a, R> {
    game: Game<'a>,
    history: History<R>,
    world: World,
    transaction: Transaction,
    published: Published,
    /// For each key frame still to be read, in reverse order: the earliest tick that a later key frame goes back to.
    undone_from: Vec<u64>,
    /// The entry of `undone_from` for the key frame that was read last. Ticks from this one on are skipped.
    end: u64,
}

impl<'a, R: Read + Seek> Timeline<'a, R> {
    fn open(game: Game<'a>, mut reader: R) -> Result<Self, HistoryError> {
        let start = reader.stream_position().map_err(SaveError::from)?;
        let (mut history, mut keys) = (History::open(&mut reader)?, Vec::new());
        // This first pass ignores errors. The second pass reports them, unless it finds a difference first.
        while let Ok(Some(frame)) = history.next_frame() {
            if let Frame::Key { tick, .. } = frame {
                keys.push(tick);
            }
        }
        let undone_from =
            keys.iter().rev().scan(u64::MAX, |earliest, &tick| Some(std::mem::replace(earliest, tick.min(*earliest))));
        reader.seek(SeekFrom::Start(start)).map_err(SaveError::from)?;
        Ok(Self {
            game,
            history: History::open(reader)?,
            world: World::new(game.schema.clone(), Resources::default(), 0),
            transaction: Transaction::new(game.schema),
            published: Published::new(game.schema),
            undone_from: undone_from.collect(),
            end: u64::MAX,
        })
    }

    /// Rebuilds the next tick, and gives it with its hash.
    fn advance(&mut self) -> Result<Option<(RecordedTick, u64)>, HistoryError> {
        while let Some(step) = self.history.next_step(Level::Rebuild)? {
            match step {
                Step::Key(save) => {
                    let loaded = from_bytes(self.game, &save)?;
                    self.history.fills = Fills::new(&loaded.filled);
                    (self.world, self.end) = (loaded.world, self.undone_from.pop().unwrap_or(u64::MAX));
                }
                Step::Tick(record, _) if record.tick >= self.end => {}
                Step::Tick(record, effect) => {
                    check_follows(&record, &self.world)?;
                    Edits::decode(&effect, self.game, &mut self.history.is_verbatim)?.write(
                        &mut self.world,
                        &mut self.transaction,
                        self.game.catalog,
                        &mut self.history.fills,
                    )?;
                    self.transaction.commit_at_once(&mut self.world, &mut self.published);
                    return Ok(Some((record, effect.hash)));
                }
            }
        }
        Ok(None)
    }
}
