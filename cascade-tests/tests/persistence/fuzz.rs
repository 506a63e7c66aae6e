//! Damages files at random, behind their checksums. Whatever is accepted must be a game that runs.

use std::io::Cursor;

use cascade::{
    OnFailure, SaveFormat, TickOptions,
    history::{History, Level},
    prelude::*,
};

use crate::{
    damage::{HEADER, frame},
    game::*,
};

/// `FUZZ_ROUNDS=1000000` makes it a long run.
pub fn rounds() -> u64 {
    std::env::var("FUZZ_ROUNDS").map_or(1_500, |rounds| rounds.parse().unwrap())
}

pub fn mutate(bytes: &[u8], rng: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.u32(1..3) {
        let (at, other) = (rng.usize(..bytes.len()), rng.usize(..bytes.len()));
        let digit = bytes[at..].iter().position(u8::is_ascii_digit).map_or(at, |offset| at + offset);
        match rng.u32(0..8) {
            0 => bytes[at] = rng.u8(..),
            1 => bytes[at] = rng.u8(0..8),
            2 => bytes[at] ^= 1 << rng.u32(0..8),
            3 => bytes[digit] = rng.u8(b'0'..=b'9'),
            4 => drop(bytes.splice(digit..digit, *b"429496729")),
            5 => drop(bytes.splice(at..at, vec![0xff; rng.usize(1..10)])),
            6 => drop(bytes.splice(at..at, bytes[other..bytes.len().min(other + rng.usize(1..40))].to_vec())),
            _ => drop(bytes.drain(at.max(1)..bytes.len().min(at + rng.usize(1..8)))),
        }
    }
    bytes
}

/// Mutates one frame of a binary file.
pub fn mutate_frame(file: &[u8], rng: &mut fastrand::Rng) -> Vec<u8> {
    let (mut payloads, mut rest) = (Vec::new(), &file[HEADER..]);
    while let Some((length, after)) = rest.split_first_chunk() {
        let (payload, after) = after[4..].split_at(u64::from_le_bytes(*length) as usize);
        payloads.push(payload.to_vec());
        rest = &after[4..];
    }
    let chosen = rng.usize(..payloads.len());
    payloads[chosen] = mutate(&payloads[chosen], rng);
    file[..HEADER]
        .iter()
        .copied()
        .chain(payloads.iter().flat_map(|payload| frame(payload.len() as u64, payload)))
        .collect()
}

fn assert_runs(sim: &mut Simulation) {
    let mut copy = new_game(0);
    copy.load(&sim.save(SaveFormat::Binary).unwrap()).unwrap();
    let hashes = [sim, &mut copy].map(|sim| {
        sim.state_hash().unwrap();
        for _ in 0..3 {
            sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap();
        }
        sim.state_hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

fn fuzz_saves(format: SaveFormat, mutate: fn(&[u8], &mut fastrand::Rng) -> Vec<u8>) {
    let saves = [1, 2, 3].map(|seed| played(seed, 12).save(format).unwrap());
    let (mut sim, mut accepted) = (new_game(0), 0);
    for round in 0..rounds() {
        if sim.load(&mutate(&saves[round as usize % 3], &mut fastrand::Rng::with_seed(round))).is_ok() {
            assert_runs(&mut sim);
            accepted += 1;
        }
    }
    assert!((1..rounds()).contains(&accepted));
}

#[test]
fn no_binary_save_makes_the_engine_panic() {
    fuzz_saves(SaveFormat::Binary, mutate_frame);
}

#[test]
fn no_json_save_makes_the_engine_panic() {
    fuzz_saves(SaveFormat::Json, mutate);
}

#[test]
fn no_recording_makes_the_engine_panic() {
    let recordings = [1, 2, 3].map(|seed| recorded(seed, 6, Level::Replay).0);
    let mut refused = 0;
    for round in 0..rounds() / 4 {
        let (whole, mut sim) = (&recordings[round as usize % 3], new_game(0));
        let damaged = mutate_frame(whole, &mut fastrand::Rng::with_seed(round));
        refused += u64::from(History::open(&damaged[..]).and_then(|mut history| history.rebuild(&mut sim)).is_err());
        assert_runs(&mut sim);
        _ = History::open(&damaged[..]).and_then(|mut history| history.replay(&mut sim));
        _ = sim.compare(Cursor::new(whole), Cursor::new(&damaged));
    }
    assert!((1..rounds() / 4).contains(&refused));
}
