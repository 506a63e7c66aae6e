//! One value panics every time.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cascade::{Blamed, Cause, OnFailure, TickError, TickOptions, history::Level, prelude::*};
use cascade_tests::{assert_mentions, blamed};

use crate::{
    fragile::{Fragile, METHODS, Method, POISON, Trap, assert_each_was_dropped_once, with_trap},
    game::*,
    rig::{Rig, WATCHERS, Watcher, bundle},
};

const PLACES: [fn(u32) -> Put; 12] = {
    use Put::*;
    [Plain, Team, Name, Spot, Reacted, Watched, Edited, Twice, Event, Timer, Stack, Newborn]
};

/// Ticks until the tick commits, and gives the error that came first.
fn commit(sim: &mut Simulation, on_failure: OnFailure) -> Option<TickError> {
    match sim.tick_with(&TickOptions::new().on_failure(on_failure)) {
        Ok(mut report) => {
            assert!(report.failures.len() <= 1, "{:?}", report.failures);
            report.failures.pop()
        }
        Err(error) => sim.tick().map(|_| Some(error)).unwrap(),
    }
}

/// Plays a tick in which the second entity's input may be bad, after `prepare`. Tells whether it was.
fn check(method: Method, watchers: &[Watcher], prepare: Option<Put>, suspect: Put, good: fn(u32) -> Put) -> bool {
    let case = (method, watchers, prepare, suspect);
    let start = |has_suspect: bool| {
        let mut rig = Rig::after(watchers, |sim, [_, second, _]| sim.emit_all(prepare.map(|put| (second, put))));
        let [first, second, third] = rig.entities;
        rig.sim.emit(first, good(11));
        rig.sim.emit_all(has_suspect.then_some((second, suspect)));
        rig.sim.emit(third, good(13));
        rig
    };
    let outcomes = [OnFailure::Return, OnFailure::Isolate].map(|on_failure| {
        let mut rig = start(true);
        let (error, has_sprung) = with_trap(Trap::Poison(method), || commit(&mut rig.sim, on_failure));
        assert_eq!(error.as_ref().map(blamed), has_sprung.then(|| vec![format!("{suspect:?}")]), "{case:?}");
        error.inspect(|error| assert_mentions(error, &["it broke"]));

        let mut twin = start(!has_sprung);
        twin.sim.tick().unwrap();
        assert_eq!(rig.finish(), twin.finish(), "{case:?}");
        has_sprung
    });
    assert_each_was_dropped_once(case);
    outcomes == [true; 2]
}

/// Whether an index compares a new key with another depends on its random seed, so `Eq` leaves the newborn out.
/// A recording compares a timer or a stack only after the commit.
fn places(method: Method) -> impl Iterator<Item = fn(u32) -> Put> {
    PLACES.into_iter().filter(move |place| {
        method != Method::Eq || !matches!(place(0), Put::Newborn(_) | Put::Timer(_) | Put::Stack(_))
    })
}

/// The names of the places in which a poisoned value fails its tick.
fn failing(method: Method, watchers: &[Watcher]) -> String {
    let failing = places(method).filter(|&place| check(method, watchers, None, place(POISON), place));
    Vec::from_iter(failing.map(|place| format!("{:?}", place(0)).replace("(0)", ""))).join(" ")
}

#[test]
fn the_input_behind_a_new_value_is_blamed() {
    let failed = METHODS.map(|method| WATCHERS.map(|watchers| failing(method, watchers)));
    assert_eq!(
        failed.map(|[unwatched, .., all]| [unwatched, all]),
        [
            ["Team Name Spot Reacted Newborn", "Plain Team Name Spot Reacted Watched Edited Twice Event Timer Newborn"],
            ["Team Name Newborn", "Plain Team Name Spot Reacted Watched Edited Twice Timer Stack Newborn"],
            ["Plain Team Name Spot Reacted Watched Edited Twice"; 2],
            ["Spot Newborn"; 2],
        ]
    );
}

#[test]
fn the_input_that_displaces_a_value_which_cannot_be_cloned_is_blamed() {
    for place in [Put::Plain, Put::Reacted, Put::Watched, Put::Edited] {
        let failed = WATCHERS.map(|watchers| check(Method::Clone, watchers, Some(place(POISON)), place(12), place));
        assert!(failed[1] && failed[6], "{:?}", place(0));
    }
}

#[test]
fn the_error_names_the_output_and_the_entity() {
    let mut rig = Rig::new(&[Watcher::Hash]);
    rig.sim.emit(rig.entities[1], Put::Plain(POISON));
    let error = with_trap(Trap::Poison(Method::Hash), || rig.sim.tick()).0.unwrap_err();
    assert!(matches!(error.cause(), Cause::Panic(message) if message == "it broke (in a field of `Plain`)"), "{error}");
    assert_eq!(error.entity(), Some(rig.entities[1]));
}

#[test]
fn a_speculation_blames_the_input_and_leaves_nothing() {
    for (method, place) in METHODS.into_iter().flat_map(|method| places(method).map(move |place| (method, place))) {
        let (mut rig, twin) = (Rig::new(WATCHERS[6]), Rig::new(WATCHERS[6]));
        let [first, second, _] = rig.entities;
        let (error, has_sprung) = with_trap(Trap::Poison(method), || {
            rig.sim.speculate(|sim| {
                sim.emit_all([(first, place(11)), (second, place(POISON))]);
                commit(sim, OnFailure::Return)
            })
        });
        assert!(error.is_none_or(|error| has_sprung && blamed(&error) == [format!("{:?}", place(POISON))]));
        assert_eq!(rig.finish(), twin.finish());
        assert_each_was_dropped_once((method, place(0)));
    }
}

#[test]
fn an_overwrite_is_blamed() {
    for method in [Method::Clone, Method::Hash] {
        let [mut rig, mut twin] = [(); 2].map(|()| Rig::new(WATCHERS[6]));
        rig.sim.overwrite(rig.entities[1], Team(Fragile::new(POISON)));
        let error = with_trap(Trap::Poison(method), || commit(&mut rig.sim, OnFailure::Return)).0.unwrap();
        assert!(matches!(error.blamed(), [Blamed::Overwrite { .. }]), "{error}");
        twin.sim.tick().unwrap();
        assert_eq!(rig.finish(), twin.finish());
    }
    assert_each_was_dropped_once(());
}

#[test]
fn a_timer_is_blamed() {
    let [mut rig, mut twin] = [(); 2].map(|()| Rig::new(WATCHERS[6]));
    let timers = [&mut rig, &mut twin].map(|rig| rig.sim.after(1, rig.entities[0], Put::Plain(POISON)));
    let error = with_trap(Trap::Poison(Method::Hash), || commit(&mut rig.sim, OnFailure::Return)).0.unwrap();
    assert!(matches!(error.blamed(), [Blamed::Timer(_)]), "{error}");
    assert!(rig.sim.cancel(timers[0]) && twin.sim.cancel(timers[1]));
    twin.sim.tick().unwrap();
    assert_eq!(rig.finish(), twin.finish());
}

#[test]
fn a_call_is_blamed() {
    #[reducer(each_tick)]
    fn follow(heard: &Heard) -> Put {
        Put::Spot(heard.0)
    }

    let mut sim = cascade_tests::simulation!(crate::game::rules, follow);
    let entities = [5, POISON].map(|number| sim.spawn(Heard(number)));
    let error = with_trap(Trap::Poison(Method::Coordinates), || commit(&mut sim, OnFailure::Return)).0.unwrap();
    assert_eq!((blamed(&error), error.entity()), (vec!["follow".into()], Some(entities[1])));
    assert_eq!(entities.map(|entity| sim.state().has::<Spot>(entity)), [true, false]);
}

#[test]
fn the_input_behind_a_derived_key_is_blamed() {
    #[output]
    struct Echo(#[index] Fragile);

    #[derived]
    fn echo(plain: &Plain) -> Echo {
        Echo(Fragile::new(plain.0.number))
    }

    let mut sim = cascade_tests::simulation!(crate::game::rules, echo);
    let [first, second] = [1, 2].map(|number| sim.spawn(Plain(Fragile::new(number))));
    sim.tick().unwrap();
    sim.emit_all([(first, Put::Plain(POISON)), (second, Put::Plain(1))]);
    let error = with_trap(Trap::Poison(Method::Hash), || commit(&mut sim, OnFailure::Return)).0.unwrap();
    assert_eq!(blamed(&error), ["Plain(666)"]);
    assert!(sim.state().index(Echo::BY_VALUE).get(&Fragile::new(1)).eq([first, second]));
}

#[test]
fn a_spawn_that_cannot_be_published_is_taken_back() {
    for watchers in [&[Watcher::Subscription][..], &[Watcher::Subscription, Watcher::Snapshot]] {
        let [mut rig, mut twin] = [(); 2].map(|()| Rig::new(watchers));
        let newborn = rig.sim.spawn((Plain(Fragile::new(POISON)), Heard(7)));
        let error = with_trap(Trap::Poison(Method::Clone), || commit(&mut rig.sim, OnFailure::Return)).0.unwrap();
        let [Blamed::Spawn { entity, outputs }] = error.blamed() else { panic!("{error}") };
        // A snapshot keeps the only copy.
        assert_eq!((*entity, outputs.get::<Plain>().is_some()), (newborn, watchers.len() == 1));
        assert_eq!(outputs.get::<Heard>().unwrap().0, 7);

        let short_lived = twin.sim.spawn(());
        twin.sim.destroy(short_lived);
        twin.sim.tick().unwrap();
        assert_eq!(rig.finish(), twin.finish());
    }
    assert_each_was_dropped_once(());
}

#[test]
fn an_answer_is_blamed_for_a_stack_that_cannot_resume() {
    let [mut rig, mut twin] = [(); 2].map(|()| {
        Rig::after(&[Watcher::Snapshot, Watcher::Hash], |sim, [first, ..]| sim.emit(first, Put::Stack(POISON)))
    });
    rig.sim.emit(rig.entities[0], Answer);
    let error = with_trap(Trap::Poison(Method::Clone), || commit(&mut rig.sim, OnFailure::Return)).0.unwrap();
    assert_eq!(blamed(&error), ["Answer"]);
    twin.sim.tick().unwrap();
    assert_eq!(rig.finish(), twin.finish());
}

#[test]
fn a_timer_that_a_snapshot_cannot_keep_is_blamed_and_comes_again() {
    for on_failure in [OnFailure::Return, OnFailure::Isolate] {
        let set = |sim: &mut Simulation, [first, ..]: [Entity; 3]| _ = sim.after(3, first, Ring(Fragile::new(POISON)));
        let [mut rig, mut twin] = [(); 2].map(|()| Rig::after(WATCHERS[6], set));
        let error = with_trap(Trap::Poison(Method::Clone), || commit(&mut rig.sim, on_failure)).0.unwrap();
        assert!(matches!(error.blamed(), [Blamed::Timer(_)]), "{error}");
        assert_eq!((blamed(&error), error.retries()[0].due()), (vec!["Ring(666)".into()], rig.sim.tick_number()));
        twin.sim.tick().unwrap();
        assert_eq!(rig.finish()[1..], twin.finish()[1..]);
    }
    assert_each_was_dropped_once(());
}

#[test]
fn a_timer_that_cannot_be_cloned_is_cancelled_and_restored() {
    let mut sim = Simulation::new(Game);
    let entity = sim.spawn(Heard(0));
    let timer = sim.after(1, entity, Ring(Fragile::new(POISON)));
    let start = sim.snapshot().unwrap();
    assert_eq!(with_trap(Trap::Poison(Method::Clone), || sim.cancel(timer)), (true, true));
    assert_eq!(sim.timer_count(), 0);
    sim.restore(&start).unwrap();
    sim.tick().unwrap();
    assert_eq!(sim.get::<Heard>(entity).unwrap().0, 1_000 + POISON);
}

#[test]
fn a_value_that_panics_while_it_is_encoded_ends_only_the_recording() {
    let [mut rig, mut twin] = [(); 2].map(|()| Rig::new(&[Watcher::Recording]));
    // In place of the rig's.
    let recording = rig.sim.record(Vec::new(), Level::Replay).unwrap();
    [&mut rig, &mut twin].into_iter().for_each(|rig| rig.sim.emit(rig.entities[0], Put::Timer(POISON)));
    with_trap(Trap::Poison(Method::Eq), || rig.sim.tick()).0.unwrap();
    twin.sim.tick().unwrap();
    assert_mentions(recording.finish().unwrap_err(), &["it broke"]);
    assert_eq!(rig.state(), twin.state());
}

#[test]
fn an_error_has_the_text_of_a_fact_that_it_cannot_clone() {
    let mut rig = Rig::new(&[]);
    rig.sim.emit_all([5, POISON].map(|number| (rig.entities[0], Claim(Fragile::new(number)))));
    let error = with_trap(Trap::Poison(Method::Clone), || commit(&mut rig.sim, OnFailure::Return)).0.unwrap();
    let Cause::Conflict { older, newer } = error.cause() else { panic!("{error}") };
    assert!(older.get::<Claim>().is_some() && newer.get::<Claim>().is_none());
    assert_eq!(newer.to_string(), format!("Claim(666) on {}", rig.entities[0]));
    assert_eq!(error.blamed()[0].fact().unwrap().get::<Claim>().unwrap().0.number, POISON);
}

#[test]
fn a_spawn_or_timer_that_panics_in_the_host_leaves_nothing() {
    let calls: [fn(&mut Simulation); 2] =
        [|sim| _ = sim.spawn(bundle(POISON)), |sim| _ = sim.after(2, Entity::GLOBAL, Ring(Fragile::new(POISON)))];
    let mut panics = 0;
    let methods = [Method::Clone, Method::Hash, Method::Coordinates];
    for (method, watchers) in methods.into_iter().flat_map(|method| WATCHERS.map(|watchers| (method, watchers))) {
        for call in calls {
            let [mut rig, mut twin] = [(); 2].map(|()| Rig::new(watchers));
            match with_trap(Trap::Poison(method), || catch_unwind(AssertUnwindSafe(|| call(&mut rig.sim)))).0 {
                Ok(()) => call(&mut twin.sim),
                Err(payload) => panics += usize::from(payload.downcast_ref() == Some(&"it broke")),
            }
            assert_eq!(rig.finish(), twin.finish());
            assert_each_was_dropped_once((method, watchers));
        }
    }
    // Indexes clone, hash and locate each spawn. Of the timers, a recording clones two, and a digest hashes three.
    assert_eq!(panics, 3 * WATCHERS.len() + 2 + 3);
}

#[test]
fn a_panic_in_an_index_of_a_load_reaches_the_host_and_changes_nothing() {
    #[output]
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Name(#[index] Fragile);
    #[output]
    struct Alias(#[index] Fragile);

    #[derived]
    fn alias(name: &Name) -> Alias {
        Alias(name.0.clone())
    }

    let mut sim = cascade_tests::simulation!(alias);
    sim.spawn(Name(Fragile::new(1)));
    sim.tick().unwrap();
    sim.spawn(Name(Fragile::new(2)));
    let save = sim.save(cascade::SaveFormat::Binary).unwrap();
    sim.tick().unwrap();
    for calls in 0.. {
        let load = || catch_unwind(AssertUnwindSafe(|| sim.load(&save).unwrap()));
        match with_trap(Trap::Countdown(Method::Hash, calls), load) {
            (Err(payload), _) => assert_eq!((payload.downcast_ref(), sim.tick_number()), (Some(&"it broke"), 2)),
            (Ok(()), has_sprung) => return assert!(!has_sprung && calls > 2, "call {calls} has panicked unseen"),
        }
    }
}
