//! Derived outputs among a tick's steps.

use cascade::{Feature, TickOptions, TickStatus, feature_of, prelude::*};
use cascade_tests::{Note, assert_mentions, link, notes, schema};

use crate::game::*;

#[fact]
struct Report;

#[reducer(on = Report)]
fn report(me: Entity, max: &MaxHealth, notes: Publish<Note>) {
    notes.publish(me, Note(format!("max {}", max.0)));
}

fn build(schema: cascade::Schema) -> Simulation {
    Simulation::builder(schema).resource(Difficulty(10)).build().unwrap()
}

#[test]
fn the_first_step_sees_the_hosts_spawn_and_each_later_one_the_step_before() {
    #[fact]
    struct Drill;

    #[reducer(on = Drill)]
    fn drill(me: Entity, train: Then<Train>, report: Then<Report>) {
        train.emit(me, Train(7));
        report.emit(me, Report);
    }

    let mut sim = build(schema!(stats, report, drill));
    let hero = sim.spawn(Base(5));
    sim.emit(hero, Report);
    sim.emit(hero, Drill);
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["max 5", "max 7"]);
}

#[test]
fn a_fact_for_a_newborn_waits_a_step_with_those_that_it_is_joined_with() {
    #[fact]
    struct Summon;

    #[fact]
    struct Greet;

    #[reducer(on = Summon)]
    fn summon(spawn: Spawn<(Base,)>, report: Emit<Report>, greet: Emit<Greet>) {
        let imp = spawn.spawn((Base(9),));
        report.emit(imp, Report);
        greet.emit(imp, Greet);
    }

    #[reduce_when(Report, Greet)]
    fn both(me: Entity, notes: Publish<Note>) {
        notes.publish(me, Note("both".into()));
    }

    let mut sim = build(schema!(stats, report, summon, both));
    sim.emit(Entity::GLOBAL, Summon);
    assert_eq!(sim.tick().unwrap().steps, 2);
    assert_eq!(notes(&sim), ["both", "max 9"]);
}

#[reducer(on_change = Tier)]
fn promoted(me: Entity, tier: Option<&Tier>, before: Previous<Tier>, notes: Publish<Note>) {
    notes.publish(me, Note(format!("{:?} to {tier:?}", before.get())));
}

#[test]
fn a_derived_change_wakes_on_change_under_the_newest_root_behind_it() {
    let mut sim = build(schema!(stats, promoted));
    let [first, second] = [10, 20].map(|base| sim.spawn(Base(base)));
    assert_eq!(sim.tick().unwrap().steps, 1);
    assert_eq!(notes(&sim), ["None to Some(Tier(1))", "None to Some(Tier(2))"]);
    sim.emit(second, Train(-1));
    sim.emit(first, Train(30));
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["Some(Tier(2)) to None", "Some(Tier(1)) to Some(Tier(3))"]);
}

#[test]
fn a_budget_can_stop_a_tick_among_derived_calls() {
    let mut sim = build(schema!(stats, promoted));
    let all = [(); 50].map(|()| sim.spawn(Base(10)));
    let mut slices = 1;
    while sim.tick_with(&TickOptions::new().work_budget(10)).unwrap().status == TickStatus::Suspended {
        assert!(all.iter().all(|&it| sim.get::<MaxHealth>(it).is_none()));
        slices += 1;
    }
    assert!(slices >= 15 && notes(&sim).len() == 50, "{slices} slices");
}

#[derived]
fn base(tier: &Tier) -> Base {
    Base(tier.0)
}

#[committer(on = Train)]
fn force(max: &mut MaxHealth, train: &Train) {
    max.0 = train.0;
}

#[reducer(on = Report)]
fn clone(spawn: Spawn<(MaxHealth,)>) {
    spawn.spawn((MaxHealth(1),));
}

#[cascade::feature(include = [max_health, tier, base])]
mod cycle {
    use super::*;
}

#[cascade::feature(include = [max_health, force])]
mod rival {
    use super::*;
}

#[cascade::feature(include = [max_health, clone])]
mod spawner {
    use super::*;
}

#[test]
fn the_linker_refuses_a_cycle_a_second_writer_and_a_spawn() {
    let error = |feature: &'static Feature<'static>| link(&[feature]).unwrap_err();
    assert_mentions(error(feature_of!(cycle)), &["in a cycle", "reads `Tier`", "reads `Base`", "reads `MaxHealth`"]);
    assert_mentions(error(feature_of!(rival)), &["`MaxHealth` is derived, but has two writers", "force"]);
    assert_mentions(error(feature_of!(spawner)), &["spawns `MaxHealth`", "derives"]);
}

#[test]
fn only_a_derived_output_may_require_a_derived_one() {
    #[output(requires = MaxHealth)]
    struct Health;

    #[derived]
    fn health(_: &MaxHealth) -> Health {
        Health
    }

    let error = Simulation::builder(schema!(max_health, Health)).build().map(drop).unwrap_err();
    assert_mentions(error, &["::Health`", "::MaxHealth`", "which is derived"]);

    let mut sim = build(schema!(max_health, health));
    let hero = sim.spawn(Base(1));
    sim.tick().unwrap();
    assert!(sim.get::<Health>(hero).is_some());
}

#[test]
fn a_budget_does_not_change_the_order_in_which_derived_outputs_are_removed() {
    #[fact]
    struct Wear(u32);
    #[output]
    struct Coat(u32);
    #[output]
    struct Warmth(u32);

    #[committer]
    fn wear(wear: &Wear) -> Commit<Coat> {
        if wear.0 == 0 { Commit::Remove } else { Commit::Set(Coat(wear.0)) }
    }

    #[derived]
    fn warmth(coat: &Coat) -> Warmth {
        Warmth(2 * coat.0)
    }

    for work in [1, 2, u64::MAX] {
        let mut sim = cascade_tests::simulation!(wear, warmth);
        let [first, second, third] = [(); 3].map(|()| sim.spawn(Coat(1)));
        sim.tick().unwrap();
        sim.emit_all([(first, Wear(0)), (second, Wear(0)), (third, Wear(2))]);
        while sim.tick_with(&TickOptions::new().work_budget(work)).unwrap().status == TickStatus::Suspended {}
        let changed = Vec::from_iter(sim.mutations::<Warmth>().map(|change| change.entity()));
        assert_eq!(changed, [third, first, second], "a budget of {work}");
    }
}
