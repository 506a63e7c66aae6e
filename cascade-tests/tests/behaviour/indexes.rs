//! Unique and multi-valued indexes, which the commit keeps.

use cascade::{Cause, OnFailure, Refusal, TickOptions, prelude::*};
use cascade_tests::{Note, assert_mentions, blamed, notes, simulation};

#[fact(set)]
struct Go(Option<u8>);

#[fact]
struct Summon(u8);

#[output]
#[derive(Debug, PartialEq)]
struct Seat {
    #[index(unique)]
    number: u8,
    #[index]
    table: u8,
}

fn seat(number: u8) -> Seat {
    Seat { number, table: number / 4 }
}

#[committer]
fn sit(go: Facts<Go>) -> Commit<Seat> {
    go.latest().and_then(|go| go.0).map_or(Commit::Remove, |number| Commit::Set(seat(number)))
}

#[reducer(on = Summon)]
fn summon(summon: &Summon, spawn: Spawn<Seat>) {
    spawn.spawn(seat(summon.0));
}

fn seated<const N: usize>(numbers: [u8; N]) -> (Simulation, [Entity; N]) {
    let mut sim = simulation!(sit, summon);
    let guests = numbers.map(|number| sim.spawn(seat(number)));
    (sim, guests)
}

fn holder(sim: &Simulation, number: u8) -> Option<Entity> {
    sim.state().index(Seat::BY_NUMBER).get(&number)
}

#[test]
fn a_destroyed_entitys_key_is_free() {
    let (mut sim, [first]) = seated([0]);
    sim.destroy(first);
    for _ in 0..11 {
        sim.tick().unwrap();
        assert_eq!(holder(&sim, 0), None);
    }
    let second = sim.spawn(seat(0));
    assert_eq!(holder(&sim, 0), Some(second));
    assert!(sim.state().index(Seat::BY_TABLE).get(&0).eq([second]));
}

#[test]
fn two_entities_can_swap_keys_but_not_take_the_same() {
    let (mut sim, [a, b]) = seated([1, 2]);
    sim.emit_all([(a, Go(Some(2))), (b, Go(Some(1)))]);
    sim.tick().unwrap();
    assert_eq!([1, 2, 3].map(|number| holder(&sim, number)), [Some(b), Some(a), None]);

    sim.emit_all([(a, Go(Some(3))), (b, Go(Some(3)))]);
    let error = sim.tick().unwrap_err();
    assert!(matches!(error.cause(), Cause::Clash { entities, .. } if *entities == [a, b]), "{error}");
    assert_mentions(&error, &["Seat.number = 3", "#1 and #2", "::sit`"]);
    assert_eq!((error.blamed().len(), sim.tick().unwrap().mutations), (1, 1));
    assert_eq!([1, 2, 3].map(|number| holder(&sim, number)), [Some(b), None, Some(a)]);
}

#[test]
fn a_clash_with_the_holder_blames_only_the_newcomer() {
    let (mut sim, [holder, newcomer]) = seated([1, 2]);
    sim.emit_all([(newcomer, Go(Some(1))), (holder, Go(Some(1)))]);
    let error = sim.tick().unwrap_err();
    assert!(matches!(error.cause(), Cause::Clash { entities, .. } if *entities == [holder, newcomer]), "{error}");
    assert_eq!(Vec::from_iter(error.blamed().iter().map(|root| root.fact().unwrap().entity())), [newcomer]);
}

#[test]
fn a_key_can_be_taken_in_the_tick_that_frees_it() {
    let (mut sim, [destroyed, leaving, heir]) = seated([1, 2, 3]);
    sim.emit(heir, Go(Some(1)));
    sim.emit_all([2, 3].map(|number| (heir, Summon(number))));
    sim.emit(leaving, Go(None));
    sim.destroy(destroyed);
    sim.tick().unwrap();
    let holders = [1, 2, 3].map(|number| holder(&sim, number).unwrap());
    assert_eq!((holders[0], holders.map(|entity| sim.get::<Seat>(entity).unwrap().number)), (heir, [1, 2, 3]));
}

#[test]
fn a_spawn_with_a_taken_key_is_refused_or_fails_its_tick() {
    let (mut sim, [holder]) = seated([1]);
    assert_eq!(sim.try_spawn(seat(1)), Err(Refusal::KeyTaken { key: "Seat.number = 1".into(), holder }));
    sim.emit_all([(holder, Summon(1)), (holder, Summon(2))]);
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["Summon(1)"]);
    sim.tick().unwrap();
    assert_eq!(sim.state().entity_count(), 2);
}

#[test]
fn a_key_that_the_host_takes_before_a_retry_is_still_unique() {
    let (mut sim, [a, b]) = seated([1, 2]);
    sim.emit(a, Go(Some(2)));
    sim.emit(a, Summon(5));
    sim.tick().unwrap_err();
    let latecomer = sim.spawn(seat(5));
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["Summon(5)"]);
    sim.tick().unwrap();
    assert_eq!([1, 2, 5].map(|number| holder(&sim, number)), [a, b, latecomer].map(Some));
}

#[test]
fn a_rule_looks_up_the_previous_commit() {
    #[reducer(on = Go)]
    fn look(me: Entity, state: State, seats: StateOf<Seat>, out: Publish<Note>) {
        let table = Vec::from_iter(seats.index(Seat::BY_TABLE).get(&0));
        out.publish(me, Note(format!("{:?} {table:?}", state.index(Seat::BY_NUMBER).get(&1))));
    }

    let mut sim = simulation!(sit, look);
    let [a, _] = [1, 2].map(|number| sim.spawn(seat(number)));
    sim.emit(a, Go(Some(9)));
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["Some(#1) [#1, #2]"]);
}

#[test]
fn a_string_key_is_found_by_a_slice_and_an_unknown_output_has_no_keys() {
    #[output]
    struct Name(#[index(unique)] String);

    let mut sim = simulation!(Name);
    let ada = sim.spawn(Name("Ada".into()));
    assert_eq!(["Ada", "ada"].map(|name| sim.state().index(Name::BY_VALUE).get(name)), [Some(ada), None]);
    assert_eq!((holder(&sim, 0), sim.state().index(Seat::BY_TABLE).get(&0).len()), (None, 0));
}

#[test]
fn the_indexes_equal_a_full_scan_after_random_ticks() {
    const SEATS: u8 = 48;
    let (mut rng, mut clashes) = (fastrand::Rng::with_seed(3), 0);
    let (mut sim, _) = seated([]);
    for _ in 0..300 {
        _ = sim.try_spawn(seat(rng.u8(..SEATS)));
        for guest in Vec::from_iter(sim.state().query::<Entity>()) {
            match rng.u8(..16) {
                0 | 1 => sim.destroy(guest),
                2 => sim.emit(guest, Go(None)),
                3 | 4 => sim.emit(guest, Summon(rng.u8(..SEATS))),
                5..10 => sim.emit(guest, Go(Some(rng.u8(..SEATS)))),
                _ => {}
            }
        }
        clashes += sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap().failures.len();

        let scan = |matches: &dyn Fn(&Seat) -> bool| {
            let seats = sim.state().query::<(Entity, &Seat)>().iter();
            Vec::from_iter(seats.filter(|(_, seat)| matches(seat)).map(|(guest, _)| guest))
        };
        for key in 0..SEATS {
            assert_eq!(Vec::from_iter(holder(&sim, key)), scan(&|seat| seat.number == key));
            assert_eq!(Vec::from_iter(sim.state().index(Seat::BY_TABLE).get(&key)), scan(&|seat| seat.table == key));
        }
    }
    assert!(clashes > 100, "only {clashes} clashes were tried");
}

#[test]
fn a_key_with_thousands_of_entities_stays_in_slot_order_as_it_fills_and_empties() {
    #[output]
    struct Team(#[index] u8);
    #[committer]
    fn enlist(go: &Go) -> Commit<Team> {
        go.0.map_or(Commit::Remove, |team| Commit::Set(Team(team)))
    }

    let (mut sim, mut rng) = (simulation!(enlist), fastrand::Rng::with_seed(5));
    let players = Vec::from_iter((0..2_000).map(|_| sim.spawn(())));
    for tick in 0..40 {
        let favourite = tick / 10 % 3;
        for &player in &players {
            match rng.u8(..100) {
                0 => sim.emit(player, Go(rng.bool().then(|| rng.u8(..3)))),
                1..50 => sim.emit(player, Go(Some(favourite))),
                _ => {}
            }
        }
        sim.tick().unwrap();
        for key in 0..3 {
            let is_member = |&player: &Entity| sim.state().get::<Team>(player).is_some_and(|team| team.0 == key);
            let expected = Vec::from_iter(players.iter().copied().filter(is_member));
            let members = sim.state().index(Team::BY_VALUE).get(&key);
            assert_eq!((members.len(), Vec::from_iter(members)), (expected.len(), expected));
        }
    }
}
