//! `reseed`, and `Rng` as a field.

use cascade::{
    Refusal, SaveFormat, TickOptions,
    history::{History, Level},
    prelude::*,
};
use cascade_tests::assert_mentions;

use crate::game::*;

fn roll(sim: &mut Simulation) -> u32 {
    sim.emit(Entity::GLOBAL, Roll);
    sim.tick().unwrap();
    sim.events::<Rolled>().next().unwrap().1.0
}

fn seeded(seed: u64) -> Simulation {
    duel_in(builder().seed(seed)).0
}

#[test]
fn a_reseeded_copy_is_a_game_that_had_that_seed() {
    let (mut sim, mut other) = (seeded(1), seeded(2));
    let mut fork = sim.fork();
    assert_ne!(fork.state_hash(), other.state_hash());
    fork.reseed(2);
    assert_eq!(fork.state_hash(), other.state_hash());
    let guess = sim.speculate(|sim| sim.try_reseed(2).map(|()| roll(sim))).unwrap();
    assert_eq!([roll(&mut fork), roll(&mut other)], [guess; 2]);
    let real = roll(&mut sim);
    assert!(real != guess && real == roll(&mut seeded(1)));
}

#[test]
fn the_seed_is_saved_and_restored() {
    let (mut sim, mut loaded) = (seeded(1), seeded(3));
    let before = sim.snapshot().unwrap();
    sim.reseed(2);
    loaded.load(&sim.save(SaveFormat::Json).unwrap()).unwrap();
    sim.restore(&before).unwrap();
    assert_eq!([roll(&mut sim), roll(&mut loaded)], [1, 2].map(|seed| roll(&mut seeded(seed))));
}

#[test]
fn a_recording_has_the_new_seed() {
    let mut sim = seeded(1);
    let recording = sim.record(Vec::new(), Level::Replay).unwrap();
    roll(&mut sim);
    sim.reseed(2);
    let (rolled, bytes) = (roll(&mut sim), recording.finish().unwrap());
    let [mut replayed, mut rebuilt] = [seeded(7), seeded(7)];
    History::open(&bytes[..]).unwrap().replay(&mut replayed).unwrap();
    History::open(&bytes[..]).unwrap().rebuild(&mut rebuilt).unwrap();
    assert_eq!(replayed.events::<Rolled>().next().unwrap().1.0, rolled);
    assert_eq!(rebuilt.state_hash(), sim.state_hash());
}

#[test]
fn a_suspended_tick_keeps_its_dice() {
    let mut sim = seeded(1);
    sim.emit(Entity::GLOBAL, Roll);
    sim.tick_with(&TickOptions::new().work_budget(1)).unwrap();
    assert_eq!(sim.try_reseed(2), Err(Refusal::Suspended));
}

fn loot(sim: &mut Simulation, entity: Entity) -> u32 {
    sim.emit(entity, Loot);
    sim.tick().unwrap();
    *sim.get::<Bag>(entity).unwrap().items.last().unwrap()
}

#[test]
fn a_stream_in_an_output_depends_on_nothing_but_its_draws() {
    let ((mut sim, [_, bob]), mut expected) = (duel(), Rng::new(1));
    assert_eq!(loot(&mut sim, bob), expected.below(1_000));
    sim.speculate(|sim| loot(sim, bob));
    sim.reseed(9);
    sim.tick().unwrap();
    let next = expected.below(1_000);
    for format in [SaveFormat::Binary, SaveFormat::Json] {
        let mut loaded = seeded(0);
        loaded.load(&sim.save(format).unwrap()).unwrap();
        assert_eq!((loaded.state_hash(), loot(&mut loaded, bob)), (sim.state_hash(), next));
    }
    assert_eq!(loot(&mut sim.fork(), bob), next);
}

#[test]
fn a_stream_is_compared_hashed_and_saved_as_its_state() {
    let (mut sim, [ada, _]) = duel();
    let [same, other] = [0, u64::MAX].map(|seed| {
        sim.speculate(|sim| {
            sim.overwrite(ada, Bag { items: vec![0], luck: Rng::new(seed) });
            (sim.tick().unwrap().mutations, sim.state_hash(), sim.save(SaveFormat::Json).unwrap())
        })
    });
    assert!((same.0, other.0) == (0, 1) && same.1 != other.1);
    assert_mentions(String::from_utf8(other.2).unwrap(), &["\"luck\":18446744073709551615"]);
}
