//! `overwrite`.

use std::io::Cursor;

use cascade::{
    Admission, Blamed, Cause, Guardrail, Guardrails, OnFailure, Reason, Refusal, SaveFormat, TickOptions, TickStatus,
    What,
    explain::Source,
    hierarchy::{self, Parent},
    history::{History, HistoryError, Level},
    prelude::*,
};
use cascade_tests::{Note, assert_mentions, changes, notes, simulation, subjects};

use crate::game::*;

fn blamed(error: &TickError) -> Vec<String> {
    error.blamed().iter().map(Blamed::to_string).collect()
}

#[test]
fn it_waits_for_the_tick_and_comes_before_its_rules() {
    let (mut sim, [ada, bob]) = duel();
    sim.emit(ada, Hit(30));
    sim.overwrite(ada, Health(50));
    sim.overwrite(bob, Poison(3));
    assert_eq!(health(&sim, ada), Some(20));
    sim.tick().unwrap();
    assert_eq!(changes(&sim), [(bob, Some(Health(20)), Some(Health(19)))]);
    assert_eq!(changes(&sim), [(bob, None, Some(Poison(2)))]);
}

#[test]
fn the_newest_counts_once_and_is_a_mutation_like_any_other() {
    let (mut sim, [ada, bob]) = duel();
    [500, 7].into_iter().for_each(|health| sim.overwrite(ada, Health(health)));
    sim.overwrite(bob, Health(20));
    assert_eq!(sim.tick().unwrap().mutations, 1);
    assert_eq!(changes(&sim), [(ada, Some(Health(20)), Some(Health(7)))]);
    assert_eq!([hit(&mut sim, ada, 1), hit(&mut sim, ada, 1)], [Some(6), Some(5)]);
    assert_eq!(subjects::<Flinched>(&sim), [ada]);
}

#[test]
fn a_game_without_rules_publishes_it_and_a_spawn_with_it_is_one_creation() {
    let mut sim = simulation!(Health);
    let ada = sim.spawn(Health(1));
    for (previous, next) in [(None, 2), (Some(Health(2)), 3)] {
        sim.overwrite(ada, Health(next));
        sim.tick().unwrap();
        assert_eq!(changes(&sim), [(ada, previous, Some(Health(next)))]);
    }
}

#[reducer(on_change = Health)]
fn notice(me: Entity, health: &Health, previous: Previous<Health>, notes: Publish<Note>) {
    assert_ne!(health.0, FATAL);
    notes.publish(me, Note(format!("{:?} {health:?}", previous.get())));
}

#[test]
fn it_is_a_change_in_the_first_step_unless_the_value_is_equal() {
    let mut sim = simulation!(notice);
    let [ada, bob] = [1, 2].map(|health| sim.spawn(Health(health)));
    sim.overwrite(bob, Health(3));
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["None Health(1)", "None Health(3)"]);

    sim.set_tracing(true);
    [ada, bob].into_iter().for_each(|entity| sim.overwrite(entity, Health(3)));
    assert_eq!((sim.tick().unwrap().steps, notes(&sim)), (1, vec!["Some(Health(1)) Health(3)"]));
    assert_mentions(sim.all_events().next().unwrap().why().unwrap(), &["the overwrite Health(3) on #1, from the host"]);
}

#[test]
fn it_is_blamed_for_what_its_change_leads_to() {
    let mut sim = simulation!(notice, Poison);
    let ada = sim.spawn(Health(1));
    sim.overwrite(ada, (Poison(1), Health(FATAL)));
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["the overwrite Health(13) on #1"]);
    sim.tick().unwrap();
    assert_eq!((notes(&sim), sim.get(ada)), (vec!["None Health(1)"], Some(&Poison(1))));
}

#[test]
fn it_is_rejected_for_the_dead_and_for_those_that_the_host_destroys() {
    let (mut sim, [ada, _]) = duel();
    sim.overwrite(ada, unit(1));
    sim.destroy(ada);
    assert_eq!(sim.tick().unwrap().rejected, 1);
    sim.tick().unwrap();
    let heir = sim.spawn(Health(1));
    sim.overwrite(ada, Health(9));
    assert_eq!((heir.slot(), sim.tick().unwrap().rejected, health(&sim, heir)), (ada.slot(), 1, Some(1)));
}

#[test]
fn indexes_follow_it_and_two_can_swap_keys() {
    let (mut sim, [ada, bob]) = duel();
    sim.overwrite(ada, unit(1));
    sim.overwrite(bob, unit(0));
    sim.tick().unwrap();
    let state = sim.state();
    assert_eq!([0, 1].map(|name| state.index(Unit::BY_NAME).get(&name)), [Some(bob), Some(ada)]);
    assert!(state.index(Unit::BY_TEAM).get(&1).eq([ada]) && state.index(Unit::NEAR_AT).at(&[0, 0]).eq([bob]));
}

#[test]
fn a_clash_blames_those_that_would_take_the_key() {
    let (mut sim, [ada, bob]) = duel();
    sim.overwrite(ada, unit(1));
    sim.overwrite(bob, Unit { team: 9, ..unit(1) });
    let error = sim.tick().unwrap_err();
    assert!(matches!(error.cause(), Cause::Clash { entities, .. } if *entities == [bob, ada]));
    assert_eq!(blamed(&error), ["the overwrite Unit { name: 1, team: 1, at: [1, 0] } on #1"]);
    assert_eq!([0, 1].map(|name| sim.state().index(Unit::BY_NAME).get(&name)), [Some(ada), Some(bob)]);
    sim.tick().unwrap();
    assert!(sim.state().index(Unit::BY_TEAM).get(&9).eq([bob]));

    [ada, bob].into_iter().for_each(|entity| sim.overwrite(entity, unit(5)));
    assert_eq!(sim.tick().unwrap_err().blamed().len(), 1);
    assert_eq!(sim.tick().unwrap().mutations, 1);
}

#[test]
fn an_invariant_hands_it_back_and_the_retry_has_the_rest() {
    let (mut sim, [ada, bob]) = duel();
    sim.overwrite(ada, (Health(500), Poison(2)));
    sim.overwrite(bob, Health(50));
    let error = sim.tick().unwrap_err();
    assert_mentions(&error, &["at_most_100", "the overwrite Health(500) on #1"]);
    let [Blamed::Overwrite { entity, output }] = error.blamed() else { panic!("{error}") };
    assert_eq!((*entity, output.get()), (ada, Some(&Health(500))));
    assert_eq!((health(&sim, ada), health(&sim, bob), sim.get::<Poison>(ada)), (Some(20), Some(20), None));
    sim.tick().unwrap();
    assert_eq!([ada, bob].map(|entity| health(&sim, entity)), [Some(19), Some(50)]);
}

#[test]
fn it_is_blamed_without_the_inputs_timers_and_spawns_around_it() {
    let (mut sim, [ada, _]) = duel();
    let newborn = sim.spawn(Health(1));
    sim.after(1, ada, Hit(2));
    sim.emit(ada, Hit(1));
    [ada, newborn].into_iter().for_each(|entity| sim.overwrite(entity, Health(500)));
    let report = sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap();
    assert_eq!(
        Vec::from_iter(report.failures.iter().flat_map(blamed)),
        ["the overwrite Health(500) on #1", "the overwrite Health(500) on #3"]
    );
    assert_eq!([ada, newborn].map(|entity| health(&sim, entity)), [Some(17), Some(1)]);
}

#[test]
fn many_bad_ones_are_each_handed_back_once() {
    let mut sim = builder().build().unwrap();
    let crowd = Vec::from_iter((0..200).map(|name| sim.spawn(fighter(name))));
    crowd[100..].iter().for_each(|&entity| sim.overwrite(entity, unit(0)));
    (0..).zip(&crowd).for_each(|(extra, &entity)| sim.overwrite(entity, Health(51 + extra)));
    let report = sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap();
    assert!(report.failures.len() == 250 && report.failures.iter().all(|error| error.blamed().len() == 1));
    assert_eq!([49, 50].map(|position| health(&sim, crowd[position])), [Some(100), Some(20)]);
}

#[reducer(each_tick)]
fn climb(me: Entity, state: State) {
    assert!(hierarchy::ancestors(state, me).take(100).count() < 100);
}

#[test]
fn one_that_closes_a_loop_of_parents_is_handed_back() {
    let mut sim = simulation!(hierarchy, climb);
    let root = sim.spawn(());
    let child = sim.spawn(Parent(root));
    sim.tick().unwrap();
    sim.overwrite(root, Parent(child));
    assert_mentions(sim.tick().unwrap_err(), &["would form a loop", "the overwrite Parent(#2) on #1"]);
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Brittle;

impl Clone for Brittle {
    fn clone(&self) -> Self {
        panic!("shattered")
    }
}

#[output]
struct Vase(Brittle);

#[test]
fn one_whose_field_panics_is_blamed_alone() {
    let mut sim = simulation!(Vase, Health, Roll);
    let shelf = sim.spawn(());
    sim.overwrite(shelf, (Vase(Brittle), Health(1)));
    sim.emit(shelf, Roll);
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["the overwrite Vase(Brittle) on #1"]);
    assert_eq!((sim.tick().unwrap().accepted, health(&sim, shelf)), (1, Some(1)));
}

#[test]
fn it_survives_a_failure_and_a_suspension_and_a_late_one_waits() {
    let (mut sim, [ada, bob]) = duel();
    sim.overwrite(ada, Health(50));
    sim.emit(ada, Hit(1));
    sim.emit(bob, Jam);
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["the input Jam on #2"]);
    sim.overwrite(ada, Health(70));
    while sim.tick_with(&TickOptions::new().work_budget(1)).unwrap().status == TickStatus::Suspended {
        assert_eq!(health(&sim, ada), Some(20));
    }
    assert_eq!([health(&sim, ada), hit(&mut sim, ada, 1)], [Some(49), Some(69)]);
}

#[test]
fn no_middleware_or_input_budget_holds_it_back() {
    let (mut sim, [ada, bob]) = duel_in(builder().middleware(|_, _| {}));
    [ada, bob].into_iter().for_each(|entity| sim.overwrite(entity, Health(1)));
    assert_eq!(sim.tick_with(&TickOptions::new().input_budget(1, Admission::Fifo)).unwrap().mutations, 2);
}

#[output(requires = Shield)]
struct Knight;

#[output(requires = Knight)]
struct Shield;

#[test]
fn an_unknown_or_incomplete_one_is_refused_whole() {
    let mut sim = simulation!(Knight, Shield, Health);
    let squire = sim.spawn(());
    assert_eq!(sim.try_overwrite(squire, (Health(1), Poison(1))), Err(Refusal::UnknownType("Poison".into())));
    let incomplete = Refusal::Incomplete { output: "Knight".into(), required: "Shield".into() };
    assert_eq!(sim.try_overwrite(squire, (Health(1), Knight)), Err(incomplete));
    sim.overwrite(squire, (Knight, Shield));
    sim.overwrite(squire, Knight);
    assert_eq!(sim.tick().unwrap().mutations, 2);
    assert_eq!(sim.try_overwrite(squire, Shield), Ok(()));
}

#[test]
fn it_counts_among_the_queued_inputs() {
    let (mut sim, [ada, _]) = duel_in(builder().guardrails(Guardrails { queued_inputs: 2, ..Guardrails::default() }));
    let full = Err(Refusal::Guardrail { guardrail: Guardrail::QueuedInputs, limit: 2 });
    for _ in 0..2 {
        sim.overwrite(ada, Health(5));
        assert_eq!(sim.try_overwrite(ada, (Health(6), unit(0))), full);
        sim.emit(ada, Hit(1));
        assert_eq!(sim.try_emit(ada, Hit(1)), full);
        sim.tick().unwrap();
        assert_eq!(health(&sim, ada), Some(4));
    }
}

#[test]
fn snapshots_saves_forks_and_the_hash_keep_a_waiting_one() {
    let (mut sim, [ada, _]) = duel();
    let (before, hash) = (sim.snapshot().unwrap(), sim.state_hash());
    [9, 7].into_iter().for_each(|health| sim.overwrite(ada, Health(health)));
    let (waiting, mut copies) = (sim.snapshot().unwrap(), vec![sim.fork()]);
    for format in [SaveFormat::Binary, SaveFormat::Json] {
        copies.push(builder().build().unwrap());
        copies.last_mut().unwrap().load(&sim.save(format).unwrap()).unwrap();
    }
    sim.tick().unwrap();
    sim.restore(&waiting).unwrap();
    assert_ne!(sim.state_hash(), hash);
    for mut copy in copies {
        assert_eq!((copy.state_hash(), hit(&mut copy, ada, 1)), (sim.state_hash(), Some(6)));
    }
    sim.restore(&before).unwrap();
    assert_eq!(hit(&mut sim, ada, 1), Some(19));
}

#[test]
fn a_save_that_queues_a_fact_as_one_is_refused() {
    let (mut sim, [ada, _]) = duel();
    sim.emit(ada, Hit(1));
    let save = String::from_utf8(sim.save(SaveFormat::Json).unwrap()).unwrap().replace("\"input\"", "\"overwrite\"");
    assert_mentions(sim.load(save.as_bytes()).unwrap_err(), &["`Hit` is queued as an overwrite"]);
}

#[output]
#[derive(serde::Serialize, serde::Deserialize)]
struct Stats(u32, Option<u32>);

#[test]
fn a_saved_or_recorded_one_is_migrated() {
    let mut old = simulation!(Stats);
    let (recording, ada) = (old.record(Vec::new(), Level::Replay).unwrap(), old.spawn(()));
    old.overwrite(ada, Stats(5, None));
    let save = old.save(SaveFormat::Binary).unwrap();
    old.tick().unwrap();

    let split = |Stats(health, poison)| (Health(health), poison.map(Poison));
    let mut loaded = builder().split("Stats", 1, split).build().unwrap();
    let mut replayed = loaded.fork();
    loaded.load(&save).unwrap();
    loaded.tick().unwrap();
    // The recorded hash is of the old type.
    let outcome = History::open(&recording.finish().unwrap()[..]).unwrap().replay(&mut replayed);
    assert!(matches!(outcome, Err(HistoryError::Diverged(0))));
    assert_eq!((health(&loaded, ada), loaded.state_hash()), (Some(5), replayed.state_hash()));
}

#[test]
fn a_recording_lists_replays_and_compares_it() {
    let [(mut sim, ours), (_, theirs)] = [50, 60].map(|health| {
        let (mut sim, [ada, bob]) = duel();
        sim.overwrite(ada, Health(health));
        let recording = sim.record(Vec::new(), Level::Replay).unwrap();
        sim.overwrite(bob, Health(500));
        sim.emit(ada, Hit(1));
        sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap();
        (sim, recording.finish().unwrap())
    });
    let tick = History::open(&ours[..]).unwrap().next().unwrap().unwrap();
    assert_eq!(tick.to_string(), "tick 2\n  input Hit(1) on #1\n  input overwrite Health(50) on #1");
    let mut again = builder().build().unwrap();
    History::open(&ours[..]).unwrap().replay(&mut again).unwrap();
    assert_eq!(again.state_hash(), sim.state_hash());
    let difference = sim.compare(Cursor::new(ours), Cursor::new(theirs)).unwrap().unwrap();
    assert_mentions(difference, &["overwrite Health(50) on #1 against overwrite Health(60)"]);
}

#[test]
fn why_names_it_and_why_not_knows_what_it_gave() {
    let (mut sim, [ada, bob]) = duel_in(builder().tracing(true));
    sim.overwrite(ada, Health(50));
    sim.overwrite(bob, (Health(9), Poison(1)));
    sim.tick().unwrap();
    let why = sim.why::<Health>(ada).unwrap();
    assert_eq!(why.to_string(), "Health(20) -> Health(50) on #1\n└─ the overwrite Health(50) on #1, from the host");
    assert!(matches!((why.causes[0].what, why.causes[0].source), (What::Overwrite(_), Source::Host)));
    assert_mentions(
        sim.why::<Health>(bob).unwrap(),
        &["Health(20) -> Health(8)", "Wound(1)", "the overwrite Health(9)"],
    );

    sim.overwrite(ada, Poison(5));
    sim.set_relevance(ada, cascade::Relevance::Dormant);
    sim.tick().unwrap();
    assert!(matches!(sim.why_not("fester", ada).unwrap().reasons[..], [Reason::Dormant]));
}
