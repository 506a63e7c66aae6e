//! A fight of the card battler, which has steps, modifiers, a waiting stack and a veto.

use std::io::Cursor;

use cards::{
    data::{Content, Piles},
    rules::{
        actions::{Action, start},
        units::roster,
    },
};
use cascade::{
    Inspector,
    history::{HistoryError, Level},
    prelude::*,
};

use crate::Outcome;

#[cascade::schema(cards::rules, cards::referee)]
struct Refereed;

/// The units, in the order of the roster.
fn units(sim: &Simulation) -> Vec<Entity> {
    roster(sim.state()).iter().map(|member| member.unit).collect()
}

fn name_units(inspector: &mut Inspector, sim: &mut Simulation) {
    units(sim).into_iter().zip(["hero", "worm", "bomb"]).for_each(|(unit, name)| inspector.name(unit, name));
}

fn begin(content: &Content) -> Simulation {
    let cards = |names: &[&str]| names.iter().map(|name| content.card(name)).collect();
    let hand = cards(&["rage", "expose", "retreat", "defend"]);
    let draw = cards(&[["venom", "sweep", "gamble", "strike"].repeat(8), vec!["flurry"]].concat());
    start(Refereed, content, Piles { hand, draw, ..Piles::default() }, &["worm", "bomb"]).0
}

/// Ticks 1 to 7. The card `expose` is played at the foe with this place in the roster.
fn actions(sim: &Simulation, exposed: usize) -> [(&'static str, Action); 7] {
    let units = units(sim);
    [
        ("rage", Action::Play(0, units[1])),
        ("expose", Action::Play(0, units[exposed])),
        ("retreat", Action::Play(0, units[1])),
        ("end the turn in a prompt", Action::End),
        ("discard", Action::Choose(0)),
        ("end the turn", Action::End),
        ("strike the bomb", Action::Play(0, units[2])),
    ]
}

pub fn live() -> Outcome<Inspector> {
    let mut sim = begin(&Content::load());
    let (mut inspector, hero) = (Inspector::new("Cards", &mut sim), units(&sim)[0]);
    name_units(&mut inspector, &mut sim);
    for (caption, action) in actions(&sim, 1) {
        sim.emit(hero, action);
        let result = sim.tick();
        inspector.record(&sim, &result, caption);
    }
    Ok(inspector)
}

fn recording(level: Level, exposed: usize) -> Outcome<Cursor<Vec<u8>>> {
    let mut sim = begin(&Content::load());
    let (recording, hero) = (sim.record(Vec::new(), level)?, units(&sim)[0]);
    for (_, action) in actions(&sim, exposed) {
        sim.emit(hero, action);
        sim.tick()?;
    }
    Ok(Cursor::new(recording.finish()?))
}

/// A simulation that has never seen the fight, and its inspector.
fn stranger(content: Content) -> Outcome<(Simulation, Inspector)> {
    let mut sim = Simulation::builder(Refereed).resource(content).build()?;
    let inspector = Inspector::new("Bug report", &mut sim);
    Ok((sim, inspector))
}

pub fn recorded(level: Level) -> Outcome<Inspector> {
    let (mut sim, mut inspector) = stranger(Content::load())?;
    let missing = inspector.add_recording(&mut sim, recording(level, 1)?, 50.., name_units);
    assert!(matches!(missing, Err(HistoryError::NoSuchTick(Some((1, 7))))));
    inspector.add_recording(&mut sim, recording(level, 1)?, 2..=4, name_units)?;
    Ok(inspector)
}

/// Replayed by a build in which `expose` costs nothing, so that tick 2 leaves another state.
pub fn diverged(ticks: std::ops::RangeFrom<u64>) -> Outcome<Inspector> {
    let mut content = Content::load();
    let expose = content.card("expose");
    content.cards[expose].cost = 0;
    let (mut sim, mut inspector) = stranger(content)?;
    let outcome = inspector.add_recording(&mut sim, recording(Level::Replay, 1)?, ticks, name_units);
    assert!(matches!(outcome, Err(HistoryError::Diverged(2))));
    Ok(inspector)
}

/// Recorded by a peer that played ticks 2 and 3, went back, and played tick 2 in another way.
pub fn rolled_back() -> Outcome<Inspector> {
    let mut peer = begin(&Content::load());
    let (recording, hero) = (peer.record(Vec::new(), Level::Replay)?, units(&peer)[0]);
    let (guessed, real) = (actions(&peer, 1), actions(&peer, 2));
    let play = |peer: &mut Simulation, actions: &[(&str, Action)]| {
        actions.iter().try_for_each(|&(_, action)| {
            peer.emit(hero, action);
            peer.tick().map(drop)
        })
    };
    play(&mut peer, &guessed[..1])?;
    let start = peer.snapshot()?;
    play(&mut peer, &guessed[1..3])?;
    peer.restore(&start)?;
    play(&mut peer, &real[1..3])?;
    let mut bytes = recording.finish()?;
    // Damage in the last tick, which is not asked for.
    *bytes.last_mut().ok_or("it is empty")? ^= 1;

    let (mut sim, mut inspector) = stranger(Content::load())?;
    inspector.add_recording(&mut sim, Cursor::new(&bytes), 2..=2, name_units)?;
    let whole = Inspector::new("Damaged", &mut sim).add_recording(&mut sim, Cursor::new(&bytes), .., name_units);
    assert!(matches!(whole, Err(HistoryError::File(_))));
    Ok(inspector)
}

pub fn compared() -> Outcome<Inspector> {
    let (mut sim, mut inspector) = stranger(Content::load())?;
    let pair = |exposed| Outcome::Ok([recording(Level::Replay, 1)?, recording(Level::Replay, exposed)?]);
    assert_eq!(inspector.add_difference(&mut sim, pair(1)?, 5, name_units)?, None);
    inspector.add_difference(&mut sim, pair(2)?, 5, name_units)?;
    Ok(inspector)
}
