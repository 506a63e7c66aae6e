//! Invariants judge the state that is about to be committed.

use cascade::{Blamed, Cause, OnFailure, TickOptions, TickStatus, prelude::*};
use cascade_tests::{Calls, Note, assert_mentions, blamed, changes, notes, schema, simulation};

#[fact(bag)]
struct Add(i32);

#[fact]
struct Close;

#[output]
#[derive(Clone, Debug, PartialEq)]
struct Gold(#[index] i32);

#[output]
struct Miner;

#[committer]
fn count(gold: Option<&Gold>, adds: Facts<Add>, close: Option<&Close>) -> Commit<Gold> {
    let sum = gold.map_or(0, |gold| gold.0) + adds.iter().map(|add| add.0).sum::<i32>();
    if close.is_some() { Commit::Remove } else { Commit::Set(Gold(sum)) }
}

#[invariant]
fn is_solvent(gold: &Gold) -> Result<(), String> {
    if gold.0 < 0 { Err(format!("{} short", -gold.0)) } else { Ok(()) }
}

/// A simulation with one published account for each sum.
fn bank<const N: usize>(mut sim: Simulation, sums: [i32; N]) -> (Simulation, [Entity; N]) {
    let accounts = sums.map(|sum| sim.spawn(Gold(sum)));
    sim.tick().unwrap();
    (sim, accounts)
}

fn isolate() -> TickOptions {
    TickOptions::new().on_failure(OnFailure::Isolate)
}

#[test]
fn only_living_entities_whose_named_outputs_change_are_judged_and_each_once() {
    #[invariant]
    fn watch(_: &Gold, _: Option<&Miner>, calls: Res<Calls>) -> bool {
        calls.count();
        true
    }

    let mut sim = Simulation::builder(schema!(count, watch)).resource(Calls::default()).build().unwrap();
    sim.spawn((Gold(0), Miner));
    let (mut sim, [changed, unchanged, closed, destroyed, _idle]) = bank(sim, [5; 5]);
    assert_eq!(Calls::of(&sim), 6);

    sim.emit_all([(changed, Add(1)), (unchanged, Add(1)), (unchanged, Add(-1))]);
    sim.emit(closed, Close);
    sim.destroy(destroyed);
    sim.tick().unwrap();
    assert_eq!(Calls::of(&sim), 7);
    assert_eq!(sim.tick().unwrap().calls, 0);
}

#[test]
fn previous_is_the_last_published_value_and_all_else_is_the_next() {
    #[invariant]
    fn tell(gold: Option<&Gold>, previous: Previous<Gold>, state: State) -> Result<(), String> {
        let Some(other) = state.index(Gold::BY_VALUE).get(&100).next() else { return Ok(()) };
        if gold == Some(&Gold(100)) {
            return Ok(());
        }
        Err(format!("{:?} to {gold:?}, beside {:?}", previous.get(), previous.of(other)))
    }

    let (mut sim, [raised, closed, other]) = bank(simulation!(count, tell), [1, 2, 99]);
    let born = sim.spawn(Gold(3));
    sim.emit_all([(raised, Add(1)), (born, Add(1)), (other, Add(1))]);
    sim.emit(closed, Close);
    let failures = sim.tick_with(&isolate()).unwrap().failures;
    let expected = ["Some(Gold(1)) to Some(Gold(2))", "Some(Gold(2)) to None", "None to Some(Gold(3))"];
    assert_eq!(failures.len(), expected.len());
    for (failure, change) in failures.iter().zip(expected) {
        assert_mentions(failure, &[change, "beside Some(Gold(99))"]);
    }
}

#[test]
fn a_failure_names_the_invariant_the_entity_and_the_reason() {
    let (mut sim, [account]) = bank(simulation!(count, is_solvent), [5]);
    sim.emit(account, Add(-7));
    let error = sim.tick().unwrap_err();
    assert!(matches!(error.cause(), Cause::Invariant(reason) if reason.to_string() == "2 short"));
    assert_eq!((error.rule().unwrap().name(), error.entity()), ("is_solvent", Some(account)));
    assert_mentions(error, &["is_solvent", "2 short", "Add(-7)"]);
}

#[test]
fn a_failure_publishes_nothing_and_wakes_no_reaction() {
    #[reducer(on = Add)]
    fn announce(me: Entity, add: &Add, out: Publish<Note>) {
        out.publish(me, Note(format!("add {}", add.0)));
    }

    #[reducer(on = Mutation<Gold>)]
    fn react(me: Entity, change: &Mutation<Gold>, out: Publish<Note>) {
        change.previous().into_iter().for_each(|_| out.publish(me, Note(format!("{:?}", change.next()))));
    }

    let (mut sim, [poor, rich]) = bank(simulation!(count, is_solvent, announce, react), [5, 50]);
    let (view, log, published) = (sim.subscribe::<Gold>(), sim.subscribe_events::<Note>(), changes::<Gold>(&sim));
    sim.emit_all([(poor, Add(-7)), (rich, Add(1))]);
    sim.tick().unwrap_err();
    assert!(view.read().is_empty() && log.read().is_empty() && notes(&sim).is_empty());
    assert_eq!(changes(&sim), published);
    assert_eq!([5, 50, -2, 51].map(|sum| sim.state().index(Gold::BY_VALUE).get(&sum).len()), [1, 1, 0, 0]);

    sim.tick().unwrap();
    assert_eq!((changes(&sim), notes(&sim)), (vec![(rich, Some(Gold(50)), Some(Gold(51)))], vec!["add 1"]));
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["Some(Gold(51))"]);
}

#[test]
fn a_spawn_that_nothing_mends_is_undone_and_takes_no_input_with_it() {
    #[reducer(each_tick)]
    fn upkeep(_: &Gold) -> Add {
        Add(-3)
    }

    let mut sim = simulation!(count, is_solvent, upkeep);
    let account = sim.spawn(Gold(-4));
    sim.after(1, account, Add(-2));
    sim.emit(account, Add(-1));
    let mut blamed = sim.tick().unwrap_err().into_blamed();
    assert!(blamed.iter().all(|root| root.fact().is_none()), "{blamed:?}");
    let Some(Blamed::Spawn { entity, outputs }) = blamed.pop() else { panic!("{blamed:?}") };
    assert_eq!(entity, account);
    assert!(!sim.is_alive(account) && sim.state().index(Gold::BY_VALUE).get(&-4).len() == 0);
    assert_eq!(sim.tick().unwrap().mutations, 0);
    let again = sim.spawn_prefab(outputs).unwrap();
    assert_eq!([account, again].map(|entity| sim.get(entity)), [None, Some(&Gold(-4))]);
}

#[test]
fn a_rules_unsound_spawn_blames_its_root() {
    #[fact]
    struct Open(i32);

    #[reducer(on = Open)]
    fn open(sum: &Open, accounts: Spawn<Gold>) {
        accounts.spawn(Gold(sum.0));
    }

    let mut sim = simulation!(open, is_solvent);
    sim.emit_all([1, -1, 2].map(|sum| (Entity::GLOBAL, Open(sum))));
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["Open(-1)"]);
    assert_eq!(sim.state().entity_count(), 0);
    assert_eq!(sim.tick().unwrap().mutations, 2);
}

#[test]
fn unsound_global_outputs_fail_once_and_the_global_entity_lives() {
    let mut sim = Simulation::builder(schema!(count, is_solvent)).global(Gold(-1)).build().unwrap();
    sim.tick().unwrap_err();
    sim.emit(Entity::GLOBAL, Add(2));
    sim.tick().unwrap();
    sim.tick().unwrap();
    assert_eq!(sim.get(Entity::GLOBAL), Some(&Gold(2)));
}

#[test]
fn a_panic_in_an_invariant_fails_the_tick_like_any_other() {
    #[invariant]
    fn is_not_thirteen(gold: &Gold) -> bool {
        assert_ne!(gold.0, 13);
        true
    }

    let (mut sim, [account]) = bank(simulation!(count, is_not_thirteen), [12]);
    sim.emit(account, Add(1));
    assert!(matches!(sim.tick().unwrap_err().cause(), Cause::Panic(_)));
    assert_eq!((sim.tick().unwrap().mutations, sim.get(account)), (0, Some(&Gold(12))));
}

#[test]
fn isolation_leaves_out_each_unsound_change_and_commits_the_rest() {
    let (mut sim, accounts) = bank(simulation!(count, is_solvent), [0, 9, 1, 9]);
    sim.spawn(Gold(-1));
    sim.emit_all(accounts.map(|account| (account, Add(-2))));
    let report = sim.tick_with(&isolate()).unwrap();
    assert_eq!((report.failures.len(), report.mutations, sim.state().entity_count()), (3, 2, 4));
    assert_eq!(accounts.map(|account| sim.get::<Gold>(account).unwrap().0), [0, 7, 1, 7]);
}

#[test]
fn a_suspended_tick_never_shows_the_state_that_it_is_judging() {
    let (mut sim, accounts) = bank(simulation!(count, is_solvent), [0, 9]);
    sim.emit_all(accounts.map(|account| (account, Add(-2))));
    let sums = |sim: &Simulation| accounts.map(|account| sim.get::<Gold>(account).unwrap().0);
    while sim.tick_with(&isolate().work_budget(1)).unwrap().status == TickStatus::Suspended {
        assert_eq!(sums(&sim), [0, 9]);
    }
    assert_eq!(sums(&sim), [0, 7]);
}
