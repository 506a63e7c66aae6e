//! A loaded game goes on as if it had never stopped.

use cascade::{Refusal, SaveError, SaveFormat, TickOptions, prelude::*};

use crate::{FORMATS, game::*};

/// What the host can see of the last tick.
fn seen(sim: &mut Simulation) -> (u64, String) {
    let died = Vec::from_iter(sim.events::<Died>().map(|(entity, _)| entity));
    let text = format!("{:?} {died:?}", Vec::from_iter(sim.mutations::<Health>()));
    (sim.state_hash().unwrap(), text)
}

#[test]
fn saving_and_loading_at_random_ticks_reaches_the_hash_of_the_uninterrupted_run() {
    for seed in 0..20 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut whole, mut broken) = (new_game(seed), new_game(seed));
        for tick in 0..60 {
            play(&mut whole, seed);
            give_inputs(&mut broken, seed);
            if rng.u32(0..4) == 0 {
                let (hash, save) = (broken.state_hash(), broken.save(FORMATS[rng.usize(0..2)]).unwrap());
                broken = if rng.bool() { new_game(99) } else { played(99, 5) };
                broken.load(&save).unwrap();
                assert_eq!(broken.state_hash(), hash, "seed {seed}, tick {tick}");
            }
            finish_tick(&mut broken, seed);
            assert_eq!(seen(&mut broken), seen(&mut whole), "seed {seed}, tick {tick}");
        }
    }
}

#[test]
fn rolling_back_at_random_ticks_gives_the_save_of_the_uninterrupted_run() {
    for seed in 0..10 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut whole, mut broken) = (new_game(seed), new_game(seed));
        for tick in 0..40 {
            play(&mut whole, seed);
            give_inputs(&mut broken, seed);
            let snapshot = broken.snapshot().unwrap();
            (0..rng.u32(0..4)).for_each(|_| _ = play(&mut broken, seed + 1));
            broken.restore(&snapshot).unwrap();
            finish_tick(&mut broken, seed);
            assert_eq!(seen(&mut broken), seen(&mut whole), "seed {seed}, tick {tick}");
        }
        assert_eq!(broken.save(SaveFormat::Binary).unwrap(), whole.save(SaveFormat::Binary).unwrap());
    }
}

#[test]
fn freed_ids_are_reused_in_the_same_order_after_a_load() {
    for format in FORMATS {
        let (mut sim, mut loaded) = (new_game(0), new_game(0));
        let [a, b, _] = [(); 3].map(|()| sim.spawn(Badge(sim.state().entity_count() as u32)));
        for entity in [b, a] {
            sim.destroy(entity);
            sim.tick().unwrap();
        }
        loaded.load(&sim.save(format).unwrap()).unwrap();

        let [ours, theirs] = [&mut sim, &mut loaded].map(|sim| ([sim.spawn(()), sim.spawn(())], sim.state_hash()));
        assert_eq!(ours, theirs);
        assert_eq!(theirs.0.map(Entity::slot), [a.slot(), b.slot()]);
        assert!(!loaded.is_alive(a) && !loaded.is_alive(b));
    }
}

#[test]
fn a_loaded_game_saves_to_the_same_bytes() {
    for format in FORMATS {
        let (save, mut loaded) = (played(3, 30).save(format).unwrap(), new_game(0));
        loaded.load(&save).unwrap();
        assert_eq!(loaded.save(format).unwrap(), save);
    }
}

#[test]
fn a_load_rebuilds_the_indexes() {
    let (mut sim, mut loaded) = (new_game(0), new_game(0));
    let holder = sim.spawn(Badge(7));
    loaded.spawn(Badge(8));
    loaded.spawn(Badge(7));
    loaded.load(&sim.save(SaveFormat::Binary).unwrap()).unwrap();
    let badges = loaded.state().index(Badge::BY_VALUE);
    assert_eq!((badges.get(&7), badges.get(&8)), (Some(holder), None));
}

#[test]
fn a_subscription_is_taken_to_the_loaded_state() {
    let mut sim = new_game(0);
    let [_, hurt, killed] = [60; 3].map(|health| sim.spawn(Health(health)));
    [hurt, killed].into_iter().for_each(|entity| sim.set_relevance(entity, cascade::Relevance::Dormant));
    sim.tick_with(&TickOptions::new().on_failure(cascade::OnFailure::Isolate)).unwrap();
    let save = sim.save(SaveFormat::Binary).unwrap();
    sim.emit(hurt, Damage(5));
    sim.destroy(killed);
    let born = sim.spawn(Health(1));
    sim.set_relevance(born, cascade::Relevance::Dormant);
    sim.tick_with(&TickOptions::new().on_failure(cascade::OnFailure::Isolate)).unwrap();

    let subscription = sim.subscribe::<Health>();
    sim.load(&save).unwrap();

    let mut changes =
        Vec::from_iter(subscription.read().into_iter().map(|change| (change.entity(), change.into_values())));
    changes.sort_by_key(|&(entity, _)| entity);
    let health = |health| Some(Health(health));
    assert_eq!(changes, [(hurt, (health(55), health(60))), (killed, (None, health(60))), (born, (health(1), None))]);
    assert_eq!(sim.mutations::<Health>().count(), 0);
}

#[test]
fn a_load_keeps_resources_and_makes_snapshots_stale() {
    let mut sim = Simulation::builder(Game).resource("the map").build().unwrap();
    let snapshot = sim.snapshot().unwrap();
    sim.load(&played(1, 3).save(SaveFormat::Json).unwrap()).unwrap();
    assert_eq!(sim.resource(), Some(&"the map"));
    assert_eq!(sim.restore(&snapshot), Err(Refusal::StaleSnapshot));
}

#[test]
fn a_tick_that_has_begun_refuses_a_save_and_is_dropped_by_a_load() {
    let (mut sim, mut fresh) = (played(1, 20), played(2, 10));
    sim.tick_with(&TickOptions::new().work_budget(1)).unwrap();
    assert!(matches!(sim.save(SaveFormat::Binary), Err(SaveError::Refused(Refusal::Unfinished))));

    sim.load(&fresh.save(SaveFormat::Binary).unwrap()).unwrap();
    finish_tick(&mut sim, 2);
    finish_tick(&mut fresh, 2);
    assert_eq!(seen(&mut sim), seen(&mut fresh));
}

#[test]
fn a_slot_that_has_run_out_of_generations_stays_retired() {
    let mut sim = new_game(0);
    sim.load(crate::files::JSON.replace("#3v1", "#3v2147483647").as_bytes()).unwrap();
    let last = sim.spawn(());
    sim.destroy(last);
    sim.tick().unwrap();
    for format in FORMATS {
        let mut loaded = new_game(0);
        loaded.load(&sim.save(format).unwrap()).unwrap();
        assert_eq!(loaded.state_hash(), sim.state_hash());
        assert_eq!((last.slot(), loaded.spawn(()).slot()), (3, 5));
    }
}
