//! What a failed tick leaves out of its retry, so that nothing is lost and no failure repeats.

use cascade::{Blamed, Cause, OnFailure, TickOptions, prelude::*};
use cascade_tests::{Calls, assert_mentions, blamed, schema, simulation};

#[fact]
struct Move(i32);

#[fact]
struct Shove(Entity, i32);

#[output(affected_by = Move, policy = priority)]
#[derive(Debug, PartialEq)]
struct Position(i32);

#[output]
struct Monster;

#[output]
struct Scared;

#[committer]
fn place(at: &Position, step: &Move) -> Position {
    Position(at.0 + step.0)
}

#[reducer(on = Shove)]
fn shove(shove: &Shove, out: Emit<Move>) {
    out.emit(shove.0, Move(shove.1));
}

#[reducer(each_tick)]
fn advance(_: &Monster) -> Move {
    Move(1)
}

#[reducer(each_tick)]
fn retreat(_: &Monster) -> Move {
    Move(-1)
}

#[reducer(on = Mutation<Scared>)]
fn flee() -> Move {
    Move(-9)
}

fn isolate() -> TickOptions {
    TickOptions::new().on_failure(OnFailure::Isolate)
}

#[test]
fn calls_give_way_first_then_reactions_and_inputs_last() {
    let mut sim = simulation!(place, advance, retreat, flee);
    let monster = sim.spawn((Position(0), Monster, Scared));
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["retreat"]);
    sim.tick().unwrap();
    sim.emit(monster, Move(5));
    let error = sim.tick().unwrap_err();
    assert!(matches!(error.blamed(), [Blamed::Timer(_), Blamed::Call { .. }, Blamed::Call { .. }]), "{error}");
    assert_eq!((sim.tick().unwrap().tick, sim.get(monster)), (1, Some(&Position(6))));
}

#[test]
fn of_the_parties_to_a_conflict_the_oldest_stays() {
    #[reduce_when(Move)]
    fn watch(_: &Move) {}

    for mut sim in [simulation!(place), simulation!(watch, place)] {
        let pawn = sim.spawn(Position(0));
        sim.emit_all([1, 2, 3].map(|by| (pawn, Move(by))));
        assert_eq!(blamed(&sim.tick().unwrap_err()), ["Move(2)", "Move(3)"]);
    }
}

#[test]
fn a_blamed_call_is_skipped_for_one_entity_and_one_tick() {
    #[reducer(each_tick)]
    fn walk(at: &Position, tick: Tick) -> Move {
        assert!(at.0 != 0 || tick.0 > 0, "not yet");
        Move(1)
    }

    let mut sim = simulation!(place, walk);
    let [late, early] = [0, 10].map(|at| sim.spawn(Position(at)));
    let error = sim.tick().unwrap_err();
    assert!(matches!(error.blamed(), &[Blamed::Call { entity, .. }] if entity == late), "{error}");
    for _ in 0..2 {
        sim.tick().unwrap();
    }
    assert_eq!([sim.get(late), sim.get(early)], [Some(&Position(1)), Some(&Position(12))]);
}

#[test]
fn the_inputs_behind_a_fault_are_blamed_wherever_they_were_given() {
    let mut sim = simulation!(place, shove);
    let [left, victim, right] = [0; 3].map(|at| sim.spawn(Position(at)));
    sim.emit_all([(left, Shove(victim, 1)), (left, Shove(right, 7)), (right, Shove(victim, -1))]);
    let error = sim.tick().unwrap_err();
    assert!(matches!(error.cause(), Cause::Tie { .. }), "{error}");
    assert_eq!(blamed(&error), ["Shove(#2, -1)"]);
    sim.tick().unwrap();
    assert_eq!([sim.get(victim), sim.get(right)], [Some(&Position(1)), Some(&Position(7))]);
}

#[reducer(on = Move)]
fn stumble(step: &Move, calls: Res<Calls>) {
    calls.count();
    assert!(step.0 != 0, "stumbled");
}

#[test]
fn the_duplicates_of_a_faulty_fact_are_blamed_with_it() {
    let mut sim = Simulation::builder(schema!(shove, stumble)).resource(Calls::default()).build().unwrap();
    let (victim, bully) = (sim.spawn(()), sim.spawn(()));
    sim.emit_all([(victim, Move(0)), (victim, Move(0)), (victim, Move(1))]);
    sim.emit(bully, Shove(victim, 0));
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["Move(0)", "Move(0)", "Shove(#1, 0)"]);
    assert_eq!(sim.tick().unwrap().accepted, 1);
}

#[test]
fn one_error_stands_for_all_the_faults_and_the_next_call_commits() {
    let mut sim = simulation!(place);
    let pawns = [0; 3].map(|at| sim.spawn(Position(at)));
    sim.emit_all(pawns.map(|pawn| (pawn, Move(1))));
    sim.emit_all([(pawns[0], Move(2)), (pawns[2], Move(2))]);
    let error = sim.tick().unwrap_err();
    assert_eq!((error.entity(), error.blamed().len()), (Some(pawns[0]), 2));
    assert_mentions(&error, &["other faults:", "on #3"]);
    let parts = Vec::from_iter(error.split().iter().map(|error| (error.entity(), error.blamed().len())));
    assert_eq!(parts, [(Some(pawns[0]), 1), (Some(pawns[2]), 1)]);
    sim.tick().unwrap();
    assert_eq!(pawns.map(|pawn| sim.get::<Position>(pawn).unwrap().0), [1, 1, 1]);
}

#[test]
fn in_isolation_a_monster_that_always_ties_costs_no_player_an_input() {
    let mut sim = simulation!(place, advance, retreat);
    let monster = sim.spawn((Position(0), Monster));
    let players = [0; 10].map(|at| sim.spawn(Position(at)));
    for tick in 0..20 {
        sim.emit_all(players.map(|player| (player, Move(1))));
        let report = sim.tick_with(&isolate()).unwrap();
        assert_eq!((report.tick, report.backlog), (tick, 0));
        assert_eq!(Vec::from_iter(report.failures.iter().map(|error| error.entity())), [Some(monster)]);
    }
    assert_eq!(players.map(|player| sim.get::<Position>(player).unwrap().0), [20; 10]);
    assert_eq!(sim.get(monster), Some(&Position(20)));
}

#[test]
fn in_isolation_a_thousand_bad_inputs_cost_a_few_tries() {
    const INPUTS: usize = 100_000;
    let mut sim = Simulation::builder(schema!(place, stumble)).resource(Calls::default()).build().unwrap();
    for number in 0..INPUTS {
        let pawn = sim.spawn(Position(0));
        // One in 200 panics in a reducer, and one in 200 ties in the committer.
        sim.emit(pawn, Move((number % 200 != 0).into()));
        if number % 200 == 100 {
            sim.emit(pawn, Move(2));
        }
    }
    let report = sim.tick_with(&isolate()).unwrap();
    let moved = sim.state().query::<&Position>().iter().filter(|at| at.0 == 1).count();
    assert_eq!((report.failures.len(), moved), (1_000, INPUTS - 500));
    assert!(Calls::of(&sim) <= 6 * INPUTS, "{} calls", Calls::of(&sim));
}

#[test]
fn in_isolation_a_fault_that_only_a_retry_reveals_is_listed_too() {
    #[fact]
    struct Guard(bool);

    #[reducer(on = Guard)]
    fn inspect(guard: &Guard) {
        assert!(guard.0, "asleep");
    }

    #[reducer(on = Shove, unless = Guard)]
    fn intrude() {
        panic!("nobody on guard");
    }

    let mut sim = simulation!(inspect, intrude);
    sim.emit(Entity::GLOBAL, Shove(Entity::GLOBAL, 1));
    sim.emit(Entity::GLOBAL, Guard(false));
    let failures = sim.tick_with(&isolate()).unwrap().failures;
    assert_eq!(Vec::from_iter(failures.iter().flat_map(blamed)), ["Shove(#global, 1)", "Guard(false)"]);
    assert!(sim.tick_with(&isolate()).unwrap().failures.is_empty());
}

#[test]
fn in_isolation_a_fault_that_goes_with_an_earlier_one_blames_nobody() {
    #[fact(set)]
    struct Alarm;

    #[fact]
    struct Calm;

    #[fact]
    struct Panicked;

    #[reducer(on = Alarm)]
    fn ring() {
        panic!("cracked");
    }

    #[reducer(on = Calm)]
    fn listen(me: Entity, alarms: Facts<Alarm>) -> Option<Panicked> {
        alarms.entities().any(|other| other != me).then_some(Panicked)
    }

    #[reducer(on = Panicked)]
    fn bolt() {
        panic!("trampled");
    }

    let mut sim = simulation!(ring, listen, bolt);
    let (bell, horse) = (sim.spawn(()), sim.spawn(()));
    sim.emit(bell, Alarm);
    sim.emit(horse, Calm);
    let failures = sim.tick_with(&isolate()).unwrap().failures;
    assert_eq!(Vec::from_iter(failures.iter().flat_map(blamed)), ["Alarm"]);
}
