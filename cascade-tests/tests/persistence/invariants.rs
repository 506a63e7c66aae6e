//! Saves that break an invariant which the game has gained.

use cascade::{
    Builder, Cause, SaveError, SaveFormat, TickOptions, TickStatus,
    failure::Violation,
    history::{History, Level},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use crate::{FORMATS, assert_says};

#[output]
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Gold(i32);

#[output]
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Debt(#[index(unique)] i32);

#[output]
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Patron(Entity);

#[fact]
#[derive(Serialize, Deserialize)]
struct Earn(i32);

#[committer]
fn earn(gold: &Gold, earn: &Earn) -> Gold {
    Gold(gold.0 + earn.0)
}

#[invariant]
fn is_solvent(gold: &Gold, _: Option<&Debt>) -> Result<(), String> {
    if gold.0 < 0 { Err(format!("{} short", -gold.0)) } else { Ok(()) }
}

#[cascade::schema(earn, Debt, Patron)]
struct LastYear;

#[cascade::schema(earn, is_solvent, Patron)]
struct Today;

const RICH: Entity = Entity::from_bits(1).unwrap();
const POOR: Entity = Entity::from_bits(2).unwrap();
const RUINED: Entity = Entity::from_bits(3).unwrap();

/// The poor and the ruined are each other's patrons.
fn last_years_game() -> Simulation {
    let mut sim = Simulation::new(LastYear);
    sim.spawn(Gold(5));
    sim.spawn((Gold(-2), Patron(RUINED)));
    sim.spawn((Gold(-9), Patron(POOR)));
    sim.tick().unwrap();
    sim
}

fn load(builder: Builder) -> Result<Simulation, SaveError> {
    let mut sim = builder.build().unwrap();
    sim.load(&last_years_game().save(SaveFormat::Binary)?).map(|()| sim)
}

fn entities(violations: &[Violation]) -> Vec<Entity> {
    violations.iter().map(|violation| violation.entity).collect()
}

#[test]
fn a_load_names_each_entity_that_breaks_an_invariant_and_changes_nothing() {
    let mut sim = Simulation::new(Today);
    let trader = sim.spawn(Gold(1));
    sim.emit_all([(trader, Earn(3)), (Entity::GLOBAL, Earn(1))]);
    assert_eq!(sim.tick_with(&TickOptions::new().work_budget(1)).unwrap().status, TickStatus::Suspended);
    for format in FORMATS {
        let error = sim.load(&last_years_game().save(format).unwrap()).unwrap_err();
        assert!(matches!(&error, SaveError::Violations(all) if entities(all) == [POOR, RUINED]));
        assert_says(Err::<(), _>(error), &[".mend(", "is_solvent", "on #2", "2 short", "on #3", "9 short"]);
    }
    sim.tick().unwrap();
    assert_eq!((sim.get(trader), sim.is_alive(POOR)), (Some(&Gold(4)), false));
}

#[test]
fn a_mended_entity_takes_changes_again() {
    let mut sim = load(Simulation::builder(Today).mend(|_, _| Commit::Set(Gold(0)))).unwrap();
    sim.emit(RUINED, Earn(1));
    sim.tick().unwrap();
    assert_eq!([RICH, POOR, RUINED].map(|entity| sim.get::<Gold>(entity).unwrap().0), [5, 0, 1]);
    assert_eq!(sim.mutations::<Gold>().count(), 1);
}

#[test]
fn mends_run_in_order_and_can_add_and_remove_outputs() {
    let borrow = |broken: &Violation, state: State| Commit::Set(Debt(-state.get::<Gold>(broken.entity).unwrap().0));
    let mut sim = load(Simulation::builder(Today).mend(borrow).mend::<Gold>(|_, _| Commit::Remove)).unwrap();
    assert_eq!([RICH, POOR, RUINED].map(|entity| sim.get(entity)), [None, Some(&Debt(2)), Some(&Debt(9))]);
    assert_eq!([RICH, POOR, RUINED].map(|entity| sim.get(entity)), [Some(&Gold(5)), None, None]);
    assert_eq!(sim.tick().unwrap().mutations, 0);
}

#[test]
fn what_a_mend_leaves_is_checked() {
    let forgive_little =
        |broken: &Violation, _: State| if broken.entity == POOR { Commit::Set(Gold(0)) } else { Commit::Keep };
    let outcome = load(Simulation::builder(Today).mend(forgive_little));
    assert!(matches!(outcome, Err(SaveError::Violations(all)) if entities(&all) == [RUINED]));
    assert_says(load(Simulation::builder(Today).mend(|_, _| Commit::Set(Debt(1)))), &["is unique, and both #2 and #3"]);

    #[output(requires = Patron)]
    struct Loan;
    #[invariant]
    fn is_funded(gold: &Gold, loan: Option<&Loan>) -> bool {
        gold.0 < 0 || loan.is_some()
    }
    #[cascade::schema(is_funded, Patron)]
    struct Lending;
    let lending = || Simulation::builder(Lending).mend(|_, _| Commit::Set(Loan));
    assert_says(load(lending()), &["#1 has `Loan` without `Patron`"]);
    assert_eq!(load(lending().fill(|_, _| Patron(POOR))).unwrap().get(RICH), Some(&Patron(POOR)));
    assert_says(load(Simulation::builder(Today).mend(|_, _| Commit::Set(Loan))), &["`Loan`", "does not know"]);
}

#[test]
fn an_invariant_that_panics_is_broken() {
    #[invariant]
    fn has_a_root(gold: &Gold) -> bool {
        gold.0.isqrt() < 100
    }
    #[cascade::schema(has_a_root, Patron)]
    struct Game;

    let Err(SaveError::Violations(all)) = load(Simulation::builder(Game)) else { panic!("it has loaded") };
    assert!(entities(&all) == [POOR, RUINED] && matches!(all[0].cause, Cause::Panic(_)));
}

/// Each can stop holding in a game that has it, so that the game's own save breaks it.
#[cascade::feature]
mod worldly {
    use super::*;

    #[invariant]
    fn is_not_mutual(entity: Entity, patron: &Patron, state: State) -> bool {
        state.get(patron.0) != Some(&Patron(entity))
    }

    #[invariant]
    fn is_backed(patron: &Patron, gold: StateOf<Gold>) -> bool {
        gold.get(patron.0).is_none_or(|gold| gold.0 > -5)
    }

    #[invariant]
    fn is_in_credit(gold: &Gold, limit: Res<i32>) -> bool {
        gold.0 >= *limit
    }

    #[invariant]
    fn is_modest(gold: &Gold, tick: Tick) -> bool {
        gold.0 < tick.0 as i32
    }

    #[invariant]
    fn has_changed(gold: &Gold, previous: Previous<Gold>) -> bool {
        previous.get() != Some(gold)
    }

    #[output(unsaved)]
    struct Purse;

    #[invariant]
    fn is_carried(gold: &Gold, purse: Option<&Purse>) -> bool {
        gold.0 <= 0 || purse.is_some()
    }
}

#[cascade::schema(worldly)]
struct Worldly;

fn named(sim: &Simulation) -> Vec<String> {
    sim.violations().iter().map(|broken| format!("{} {}", broken.rule.name(), broken.entity)).collect()
}

#[test]
fn an_invariant_that_reads_more_than_its_subject_refuses_no_load_but_is_named_and_mended() {
    let builder = || Simulation::builder(Worldly).resource(-5);
    let others = ["is_carried #1", "is_in_credit #3", "is_modest #1"];
    assert_eq!(
        named(&load(builder()).unwrap()),
        [&["is_backed #2"][..], &others, &["is_not_mutual #2", "is_not_mutual #3"]].concat()
    );

    // Once the first has no patron, the second is in order.
    let sim = load(builder().mend::<Patron>(|broken, _| match broken.rule.name() {
        "is_not_mutual" => Commit::Remove,
        _ => Commit::Keep,
    }));
    let sim = sim.unwrap();
    assert_eq!(named(&sim), others);
    assert_eq!([POOR, RUINED].map(|entity| sim.get(entity)), [None, Some(&Patron(POOR))]);
}

#[test]
fn a_mend_that_panics_leaves_the_simulation_its_resources() {
    let mut sim = Simulation::builder(Worldly).resource(-5).mend::<Gold>(|_, _| panic!()).build().unwrap();
    let save = last_years_game().save(SaveFormat::Binary).unwrap();
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| sim.load(&save))).unwrap_err();
    sim.spawn(Gold(-6));
    assert_eq!(named(&sim), ["is_in_credit #1"]);
}

#[test]
fn an_unpublished_spawn_is_mended_or_left_to_the_next_tick() {
    let mut sim = Simulation::new(Today);
    let newcomer = sim.spawn(Gold(-1));
    let save = sim.save(SaveFormat::Binary).unwrap();
    sim.load(&save).unwrap();
    assert_says(sim.tick(), &["1 short", "the spawn of #1"]);

    let mut sim = Simulation::builder(Today).mend(|_, _| Commit::Set(Gold(0))).build().unwrap();
    sim.load(&save).unwrap();
    assert_eq!((sim.tick().unwrap().mutations, sim.get(newcomer)), (1, Some(&Gold(0))));
}

#[test]
fn a_recording_is_rebuilt_as_it_was() {
    let recording = last_years_game().record(Vec::new(), Level::Rebuild).unwrap().finish().unwrap();
    let mut sim = Simulation::builder(Today).mend(|_, _| Commit::Set(Gold(0))).build().unwrap();
    History::open(&recording[..]).unwrap().rebuild(&mut sim).unwrap();
    assert_eq!(entities(&sim.violations()), [POOR, RUINED]);
}
