//! Consumers that read at their own pace.

use std::{collections::BTreeMap, sync::mpsc, thread};

use cascade::{Subscription, prelude::*};
use cascade_tests::{Note, simulation};

#[fact]
struct Earn(i32);

#[fact(set)]
struct Rob;

#[output]
struct Gold(i32);

#[committer]
fn bank(me: Entity, gold: Option<&Gold>, earned: Option<&Earn>, _: Facts<Rob>, out: Publish<Note>) -> Commit<Gold> {
    let Some(&Earn(coins)) = earned else { return Commit::Remove };
    out.publish(me, Note(coins.to_string()));
    Commit::Set(Gold(gold.map_or(0, |gold| gold.0) + coins))
}

/// A simulation whose hero has been published, with no gold.
fn start() -> (Simulation, Entity) {
    let mut sim = simulation!(bank);
    let hero = sim.spawn(Gold(0));
    sim.tick().unwrap();
    (sim, hero)
}

/// Runs one tick for each of `amounts`.
fn earn(sim: &mut Simulation, entity: Entity, amounts: &[i32]) {
    for &coins in amounts {
        sim.emit(entity, Earn(coins));
        sim.tick().unwrap();
    }
}

fn values(change: &Mutation<Gold>) -> [Option<i32>; 2] {
    [change.previous(), change.next()].map(|gold| gold.map(|gold| gold.0))
}

fn read(purse: &Subscription<Gold>) -> Vec<[Option<i32>; 2]> {
    purse.read().iter().map(values).collect()
}

#[test]
fn a_change_is_seen_once_however_many_ticks_a_frame_runs() {
    let (mut sim, hero) = start();
    let purse = sim.subscribe();
    sim.emit(hero, Earn(1));
    let frames = [0, 0, 0, 3, 1].map(|ticks| {
        (0..ticks).for_each(|_| _ = sim.tick().unwrap());
        read(&purse)
    });
    assert_eq!(frames, [vec![], vec![], vec![], vec![[Some(0), Some(1)]], vec![]]);
}

#[test]
fn each_consumer_gets_one_change_from_what_it_last_saw() {
    let (mut sim, hero) = start();
    let (eager, sleepy) = (sim.subscribe(), sim.subscribe());
    earn(&mut sim, hero, &[1]);
    assert_eq!(read(&eager), [[Some(0), Some(1)]]);
    earn(&mut sim, hero, &[2, 0, 0, 0, 0]);
    assert_eq!((read(&eager), read(&sleepy)), (vec![[Some(1), Some(3)]], vec![[Some(0), Some(3)]]));
    assert!(sleepy.read().is_empty());
}

#[test]
fn changes_that_cancel_out_are_nothing() {
    let (mut sim, hero) = start();
    let purse = sim.subscribe::<Gold>();
    let mayfly = sim.spawn(Gold(1));
    earn(&mut sim, hero, &[5]);
    sim.destroy(mayfly);
    earn(&mut sim, hero, &[-5]);
    assert!(purse.read().is_empty());
}

#[test]
fn a_marker_that_is_set_again_is_seen_again() {
    #[output(policy = marker)]
    struct Jingle;

    #[committer]
    fn jingle(_: &Earn) -> Jingle {
        Jingle
    }

    let mut sim = simulation!(jingle);
    let sounds = sim.subscribe::<Jingle>();
    for _ in 0..2 {
        earn(&mut sim, Entity::GLOBAL, &[1, 1]);
        assert_eq!(sounds.read().len(), 1);
    }
}

#[test]
fn a_failed_tick_gives_consumers_nothing() {
    let (mut sim, hero) = start();
    let (purse, notes) = (sim.subscribe(), sim.subscribe_events::<Note>());
    sim.emit_all([(hero, Earn(1)), (Entity::GLOBAL, Earn(2)), (Entity::GLOBAL, Earn(3))]);
    sim.tick().unwrap_err();
    assert!(purse.read().is_empty() && notes.read().is_empty());
    sim.tick().unwrap();
    assert_eq!((read(&purse), notes.read().len()), (vec![[Some(0), Some(1)], [None, Some(2)]], 2));
}

#[test]
fn events_are_all_kept_in_order() {
    let (mut sim, hero) = start();
    earn(&mut sim, hero, &[9]);
    let notes = sim.subscribe_events::<Note>();
    let mut batch = Vec::new();
    for expected in [["1", "1", "2"]; 2] {
        earn(&mut sim, hero, &[1, 1, 2]);
        notes.read_into(&mut batch);
        assert_eq!(Vec::from_iter(batch.iter().map(|(on, note)| (*on, &*note.0))), expected.map(|it| (hero, it)));
    }
}

#[test]
fn a_batch_or_the_subscription_itself_can_go_to_another_thread() {
    let (mut sim, hero) = start();
    let (here, there) = (sim.subscribe::<Gold>(), sim.subscribe());
    let (frames, received) = mpsc::channel();
    let renderer =
        thread::spawn(move || (Vec::from_iter(received.iter().flatten().map(|it| values(&it))), read(&there)));
    for coins in [1, 2] {
        earn(&mut sim, hero, &[coins]);
        frames.send(here.read()).unwrap();
    }
    drop((sim, frames));
    assert_eq!(renderer.join().unwrap(), (vec![[Some(0), Some(1)], [Some(1), Some(3)]], vec![[Some(0), Some(3)]]));
}

#[test]
fn a_subscriber_from_the_state_meets_each_entity_once() {
    let (mut sim, hero) = start();
    earn(&mut sim, hero, &[4]);
    sim.spawn(Gold(7));
    let purse = sim.subscribe_from_state();
    assert_eq!(read(&purse), [[None, Some(4)]]);
    sim.tick().unwrap();
    assert_eq!(read(&purse), [[None, Some(7)]]);
}

#[test]
fn dropping_one_subscription_leaves_the_others() {
    let (mut sim, hero) = start();
    let (dropped, kept) = (sim.subscribe::<Gold>(), sim.subscribe());
    drop(dropped);
    earn(&mut sim, hero, &[1, 1]);
    assert_eq!(read(&kept), [[Some(0), Some(2)]]);
}

#[test]
fn a_mirror_that_reads_at_random_has_no_gap_and_no_repeat() {
    let mut rng = fastrand::Rng::with_seed(5);
    let (mut sim, _) = start();
    let mut mirrors = Vec::new();
    for tick in 0..200 {
        sim.spawn(Gold(0));
        if tick % 50 == 0 {
            mirrors.push((sim.subscribe_from_state::<Gold>(), BTreeMap::new()));
        }
        for entity in Vec::from_iter(sim.state().query::<Entity>()) {
            match rng.u8(..12) {
                0 => sim.destroy(entity),
                1 | 2 => sim.emit(entity, Rob),
                _ => sim.emit(entity, Earn(rng.i32(-1..=1))),
            }
        }
        sim.tick().unwrap();
        for (purse, mirror) in mirrors.iter_mut().filter(|_| rng.u8(..5) == 0) {
            for change in purse.read() {
                let (entity, [previous, next]) = (change.entity(), values(&change));
                assert_ne!(previous, next);
                assert_eq!(mirror.remove(&entity), previous);
                mirror.extend(next.map(|gold| (entity, gold)));
            }
            let state = sim.state().query::<(Entity, &Gold)>().iter().map(|(entity, gold)| (entity, gold.0));
            assert_eq!(*mirror, state.collect());
        }
    }
}

#[test]
fn a_mirror_follows_a_value_that_comes_back_equal_but_with_other_bits() {
    #[fact]
    struct Aim(f32, f32);

    #[output]
    struct Heading(f32, #[value(partial_eq)] f32);

    #[committer]
    fn turn(aim: &Aim) -> Heading {
        Heading(aim.0, aim.1)
    }

    let bits = |heading: &Heading| [heading.0, heading.1].map(f32::to_bits);
    for (first, last) in [([0.0; 2], [-0.0, 0.0]), ([0.0; 2], [0.0, -0.0]), ([f32::NAN, 0.0], [-f32::NAN, 0.0])] {
        let mut sim = simulation!(turn);
        let ship = sim.spawn(Heading(first[0], first[1]));
        sim.tick().unwrap();
        let (view, start) = (sim.subscribe::<Heading>(), sim.snapshot().unwrap());
        let read = || Vec::from_iter(view.read().into_iter().map(|change| bits(change.next().unwrap())));
        for [ours, foreign] in [[1.0; 2], last] {
            sim.emit(ship, Aim(ours, foreign));
            sim.tick().unwrap();
        }
        assert_eq!(read(), [last.map(f32::to_bits)]);
        sim.restore(&start).unwrap();
        assert_eq!(read(), [first.map(f32::to_bits)]);
    }
}
