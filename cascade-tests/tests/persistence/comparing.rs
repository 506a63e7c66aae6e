//! Finding where two recordings differ.

use std::io::Cursor;

use cascade::{
    Relevance,
    history::{Difference, HistoryError, Level},
    prelude::*,
};

use crate::{assert_says, game::*};

const HERO: Entity = Entity::from_bits(1).unwrap();
const TROLL: Entity = Entity::from_bits(2).unwrap();

/// 100 ticks in which the two are hurt and healed, and `act` is called in the middle of tick 37's inputs.
fn recording(act: impl Fn(&mut Simulation)) -> Vec<u8> {
    let mut sim = new_game(0);
    let recording = sim.record(Vec::new(), Level::Rebuild).unwrap();
    for _ in [HERO, TROLL] {
        let entity = sim.spawn(Health(50));
        sim.set_relevance(entity, Relevance::Dormant);
    }
    while sim.tick_number() < 100 {
        sim.emit(HERO, Damage(1));
        if sim.tick_number() == 37 {
            act(&mut sim);
        }
        sim.emit(HERO, Heal(1));
        sim.tick().unwrap();
    }
    recording.finish().unwrap()
}

fn compare(first: &[u8], second: &[u8]) -> Result<Option<Difference>, HistoryError> {
    new_game(0).compare(Cursor::new(first), Cursor::new(second))
}

#[test]
fn the_first_tick_entity_output_and_input_that_differ_are_named() {
    let [five, six] = [5, 6].map(|amount| recording(|sim| sim.emit(TROLL, Damage(amount))));
    let difference = compare(&five, &six).unwrap().unwrap();
    assert_eq!((difference.tick, difference.entity, &*difference.what), (37, TROLL, "Health"));
    assert_eq!(difference.inputs.each_ref().map(Vec::len), [1, 1]);
    assert_eq!(
        difference.to_string(),
        "after tick 37, `Health` of #2 is Health(45) against Health(44); \
         the first input that differs is Damage(5) on #2 against Damage(6) on #2"
    );
    assert_eq!(compare(&five, &five).unwrap(), None);
}

#[test]
fn what_is_no_output_is_named_too() {
    let plain = recording(|_| {});
    let text = |act: fn(&mut Simulation)| compare(&plain, &recording(act)).unwrap().unwrap().to_string();
    assert_eq!(
        text(|sim| _ = sim.spawn(())),
        "after tick 37, `life` of #3 is nothing against alive; the tick's inputs are the same"
    );
    assert!(
        text(|sim| _ = sim.after(9, TROLL, Heal(1)))
            .contains("`timer 0 of Heal` of #2 is nothing against Heal(1) in tick 45")
    );
    assert!(text(|sim| sim.set_relevance(Entity::GLOBAL, Relevance::Dormant)).contains("Hidden(0) against Dormant"));
    assert!(
        text(|sim| sim.destroy(TROLL))
            .ends_with("against nothing; the first input that differs is nothing against Destroy on #2")
    );
}

#[test]
fn ticks_that_were_rolled_back_do_not_count() {
    let mispredict = |sim: &mut Simulation| {
        let snapshot = sim.snapshot().unwrap();
        for _ in 0..2 {
            sim.emit(TROLL, Damage(9));
            (0..3).for_each(|_| _ = sim.tick().unwrap());
            sim.restore(&snapshot).unwrap();
        }
    };
    let plain = recording(|_| {});
    assert_eq!(compare(&plain, &recording(mispredict)).unwrap(), None);
    let wrong = recording(|sim| {
        mispredict(sim);
        sim.emit(TROLL, Damage(1));
    });
    assert_eq!(compare(&wrong, &plain).unwrap().unwrap().values[0].as_deref(), Some("Health(49)"));
}

#[test]
fn recordings_are_compared_where_they_overlap() {
    let mut sim = played(3, 10);
    (0..5).for_each(|_| _ = play(&mut sim, 3));
    let late = sim.record(Vec::new(), Level::Rebuild).unwrap();
    (0..20).for_each(|_| _ = play(&mut sim, 3));
    let late = late.finish().unwrap();

    assert_eq!(compare(&recorded(3, 10, Level::Replay).0, &late).unwrap(), None);
    assert_eq!(compare(&late, &recorded(4, 10, Level::Replay).0).unwrap().unwrap().tick, 15);
    assert_says(compare(&recorded(3, 5, Level::Replay).0, &late), &["no tick in common"]);
}

#[test]
fn floats_that_are_equal_but_not_identical_are_kept_and_told_apart() {
    let record = |x: f32| {
        let (mut sim, mut again) = (new_game(0), new_game(0));
        let recording = sim.record(Vec::new(), Level::Rebuild).unwrap();
        sim.spawn(Position { x, y: 0.0 });
        sim.tick().unwrap();
        again.load(&sim.save(cascade::SaveFormat::Binary).unwrap()).unwrap();
        assert_eq!(again.state_hash(), sim.state_hash());
        std::io::Cursor::new(recording.finish().unwrap())
    };
    // The last is a signalling NaN, which a conversion would change.
    for (ours, theirs) in [(0.0, -0.0), (f32::NAN, -f32::NAN), (f32::NAN, f32::from_bits(0x7f80_0001))] {
        assert_eq!(new_game(0).compare(record(ours), record(theirs)).unwrap().unwrap().what, "Position");
    }
}
