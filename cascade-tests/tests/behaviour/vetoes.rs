//! A veto drops a fact before anything reads it.

use cascade::{TickOptions, TickStatus, prelude::*};
use cascade_tests::{Note, notes, simulation};

#[fact(set)]
#[derive(Debug)]
struct Step(u32);

#[fact]
struct Flying;

#[veto(Step)]
fn no_odd(step: &Step) -> bool {
    step.0 % 2 == 1
}

#[veto(Step, unless = Flying)]
fn no_far(step: &Step) -> bool {
    step.0 > 4
}

#[reduce_when(Step)]
fn list(me: Entity, steps: Facts<Step>, out: Publish<Note>) {
    out.publish(me, Note(format!("{steps:?}")));
}

#[test]
fn one_veto_is_enough_and_each_sees_every_fact() {
    let mut sim = simulation!(list, no_odd, no_far);
    sim.emit_all((1..=6).map(|n| (Entity::GLOBAL, Step(n))));
    let report = sim.tick().unwrap();
    assert_eq!((report.accepted, report.vetoed, report.calls), (2, 4, 6 + 6 + 1));
    assert_eq!(notes(&sim), ["[Step(2), Step(4)]"]);
}

#[test]
fn a_veto_can_stand_back() {
    let mut sim = simulation!(list, no_far);
    let (bird, worm) = (sim.spawn(()), sim.spawn(()));
    sim.emit_all([(bird, Step(8)), (worm, Step(9))]);
    sim.emit(bird, Flying);
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["[Step(8)]"]);
}

#[test]
fn a_vetoed_fact_triggers_nothing_commits_nothing_and_stops_nothing() {
    #[output]
    struct At(u32);

    #[reducer(on = Step)]
    fn stepped(me: Entity, out: Publish<Note>) {
        out.publish(me, Note("stepped".into()));
    }

    #[reducer(on = Flying, unless = Step)]
    fn hover(me: Entity, steps: Facts<Step>, out: Publish<Note>) {
        out.publish(me, Note(format!("hover, {} step", steps.entities().count())));
    }

    #[committer]
    fn place(step: &Step) -> At {
        At(step.0)
    }

    let mut sim = simulation!(no_odd, stepped, hover, place);
    sim.emit(Entity::GLOBAL, Step(1));
    sim.emit(Entity::GLOBAL, Flying);
    assert_eq!(sim.tick().unwrap().mutations, 0);
    assert_eq!(notes(&sim), ["hover, 0 step"]);
}

#[test]
fn a_veto_saves_an_entity_from_destruction_and_emits_another_fact() {
    #[output]
    struct Immortal;

    #[veto(Destroy)]
    fn cheat_death(me: Entity, _: &Immortal, out: Emit<Step>) -> bool {
        out.emit(me, Step(0));
        true
    }

    #[reducer(on = Flying)]
    fn crash() -> Destroy {
        Destroy
    }

    let mut sim = simulation!(cheat_death, crash, list);
    let (god, man) = (sim.spawn(Immortal), sim.spawn(()));
    sim.emit_all([(god, Flying), (man, Flying)]);
    sim.tick().unwrap();
    assert_eq!((sim.is_alive(god), sim.is_alive(man)), (true, false));
    assert_eq!(notes(&sim), ["[Step(0)]"]);
}

#[test]
fn a_veto_ends_recursion() {
    #[reducer(on = Step)]
    fn go_on(step: &Step) -> Step {
        Step(step.0 + 1)
    }

    let mut sim = simulation!(go_on, no_far, list);
    sim.emit(Entity::GLOBAL, Step(3));
    assert_eq!(sim.tick().unwrap().vetoed, 1);
    assert_eq!(notes(&sim), ["[Step(3), Step(4)]"]);
}

#[test]
fn a_veto_in_every_pass_keeps_the_work_linear() {
    #[fact(bag)]
    struct Spark(bool);

    #[output]
    struct Fuse(Entity);

    #[veto(Spark)]
    fn fizzle(spark: &Spark) -> bool {
        spark.0
    }

    #[reduce_when(Spark, each_pass)]
    fn burn(fuse: &Fuse, out: Emit<Spark>) {
        [true, false].into_iter().for_each(|is_damp| out.emit(fuse.0, Spark(is_damp)));
    }

    let [short, long] = [50, 200].map(|length| {
        let mut sim = simulation!(burn, fizzle, again = [Spark]);
        let first = (0..length).fold(Entity::GLOBAL, |next, _| sim.spawn(Fuse(next)));
        sim.emit(first, Spark(false));
        let one_unit = TickOptions::new().work_budget(1);
        std::iter::repeat_with(|| sim.tick_with(&one_unit).unwrap().status)
            .take_while(|&status| status == TickStatus::Suspended)
            .count()
    });
    assert!(long < 5 * short, "four times the passes took {long} units of work against {short}");
}
