//! Recordings that fail, end early or are damaged.

use std::io::{self, Write};

use cascade::{
    SaveError, TickOptions,
    history::{History, HistoryError, Level},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use crate::{assert_says, files, game::*};

/// A disk with room for so many bytes. It notes where each flush came.
struct Disk {
    bytes: Vec<u8>,
    room: usize,
    flushes: Vec<usize>,
}

impl Disk {
    fn new(room: usize) -> Self {
        Self { bytes: Vec::new(), room, flushes: Vec::new() }
    }
}

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.room = self.room.checked_sub(bytes.len()).ok_or(io::Error::other("the disk is full"))?;
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.flushes.push(self.bytes.len());
        Ok(())
    }
}

#[test]
fn a_recording_cut_at_any_byte_opens_up_to_its_last_whole_tick() {
    let mut sim = played(2, 3);
    let recording = sim.record(Disk::new(usize::MAX), Level::Replay).unwrap();
    (0..5).for_each(|_| _ = play(&mut sim, 2));
    let Disk { bytes, flushes, .. } = recording.finish().unwrap();
    assert_eq!(flushes.len(), 6);

    for length in 0..=bytes.len() {
        let history = History::open(&bytes[..length]);
        let Some(ticks) = flushes.iter().rposition(|&flush| flush <= length) else {
            assert!(matches!(history, Err(HistoryError::File(SaveError::CutOff))));
            continue;
        };
        let mut history = history.unwrap();
        if length % 2 == 0 { history.replay(&mut sim) } else { history.rebuild(&mut sim) }.unwrap();
        assert_eq!((sim.tick_number(), history.is_cut_off()), (3 + ticks as u64, flushes[ticks] != length));
    }
}

#[test]
fn a_damaged_tick_is_an_error_after_the_whole_ones() {
    let (start, (bytes, _)) = (recorded(2, 4, Level::Rebuild).0.len(), recorded(2, 5, Level::Rebuild));
    for at in start..bytes.len() {
        let mut bytes = bytes.clone();
        bytes[at] ^= 0x40;
        let ticks = Vec::from_iter(History::open(&bytes[..]).unwrap());
        assert!(matches!(ticks[..], [Ok(_), Ok(_), Ok(_), Ok(_), Err(HistoryError::File(SaveError::Corrupt))]));
    }
}

#[test]
fn a_save_and_a_recording_are_not_taken_for_each_other() {
    assert_says(History::open(files::BINARY), &["not a cascade recording"]);
    assert_says(new_game(0).load(&recorded(1, 1, Level::Replay).0), &["not a cascade save"]);
}

#[test]
fn a_writer_that_fails_is_reported_and_the_game_goes_on() {
    let mut sim = new_game(1);
    assert_says(sim.record(Disk::new(0), Level::Audit), &["the disk is full"]);
    let recording = sim.record(Disk::new(1000), Level::Replay).unwrap();
    assert!(!recording.has_failed());
    (0..30).for_each(|_| _ = play(&mut sim, 1));
    assert!(recording.has_failed());
    assert_says(recording.finish(), &["the disk is full"]);
    assert_eq!(sim.tick_number(), 30);
}

#[test]
fn a_recording_cannot_start_inside_a_tick() {
    let mut sim = played(1, 20);
    sim.tick_with(&TickOptions::new().work_budget(1)).unwrap();
    assert_says(sim.record(Vec::new(), Level::Audit), &["a tick has begun"]);
}

#[fact]
struct Unsaveable;

#[output]
#[derive(Serialize, Deserialize)]
struct Unhashable(#[value(partial_eq)] f32);

#[cascade::schema(Unsaveable, Unhashable)]
struct Awkward;

#[test]
fn an_input_without_serde_stops_a_replay_recording_and_the_file_says_so() {
    let (folder, mut sim) = (tempfile::tempdir().unwrap(), Simulation::new(Awkward));
    let path = folder.path().join("game");
    let [rebuild, replay] = [Level::Rebuild, Level::Replay].map(|level| {
        let recording = sim.record(std::fs::File::create(&path).unwrap(), level).unwrap();
        sim.tick().unwrap();
        sim.emit(Entity::GLOBAL, Unsaveable);
        (0..2).for_each(|_| _ = sim.tick().unwrap());
        recording.finish()
    });
    rebuild.unwrap();
    assert_says(replay, &["`Unsaveable` cannot be saved"]);

    let mut history = History::open(std::fs::File::open(&path).unwrap()).unwrap();
    history.next().unwrap().unwrap();
    assert_says(history.next().unwrap(), &["stopped here", "`Unsaveable`"]);
    assert!(history.next().is_none());
}

#[test]
fn an_output_without_a_hash_is_named() {
    let mut sim = Simulation::new(Awkward);
    let recording = sim.record(Vec::new(), Level::Rebuild).unwrap();
    sim.spawn(Unhashable(1.0));
    sim.tick().unwrap();
    assert_says(recording.finish(), &["`Unhashable`", "no hash"]);
    assert_says(sim.record(Vec::new(), Level::Rebuild), &["`Unhashable`"]);
}
