//! What a rule can take and return.

use cascade::prelude::*;
use cascade_tests::{Note, notes, schema, simulation};

#[fact]
struct Go(u32);

#[fact(set)]
struct Boost(u32);

#[fact]
struct Look(Entity);

#[output]
#[derive(Debug, PartialEq)]
struct Level(u32);

#[test]
fn a_reducer_runs_once_for_each_trigger_with_its_subject_and_the_tick() {
    #[reducer(on = Go)]
    fn tell(me: Entity, go: &Go, tick: Tick, out: Publish<Note>) {
        out.publish(me, Note(format!("{me} got {} in {}", go.0, tick.0)));
    }

    let mut sim = simulation!(tell);
    let hero = sim.spawn(());
    sim.tick().unwrap();
    sim.emit_all([(hero, Go(4)), (hero, Go(5))]);
    let report = sim.tick().unwrap();
    assert_eq!((report.tick, report.calls, sim.tick_number()), (1, 2, 2));
    assert_eq!(notes(&sim), [format!("{hero} got 4 in 1"), format!("{hero} got 5 in 1")]);
}

/// The notes after `Go` on three entities: one with `Boost(1)`, one with `Level(2)` and one with both.
fn with_boost_level_and_both(mut sim: Simulation) -> Vec<String> {
    let [boosted, levelled, both] = [sim.spawn(()), sim.spawn(Level(2)), sim.spawn(Level(2))];
    sim.emit_all([(boosted, Boost(1)), (both, Boost(1))]);
    sim.emit_all([boosted, levelled, both].map(|entity| (entity, Go(0))));
    sim.tick().unwrap();
    notes(&sim).into_iter().map(String::from).collect()
}

#[test]
fn a_reference_skips_an_entity_that_lacks_it() {
    #[reducer(on = Go)]
    fn tell(me: Entity, boost: &Boost, level: &Level, out: Publish<Note>) {
        out.publish(me, Note(format!("{} {}", boost.0, level.0)));
    }

    assert_eq!(with_boost_level_and_both(simulation!(tell)), ["1 2"]);
}

#[test]
fn an_option_skips_nobody() {
    #[reducer(on = Go)]
    fn tell(me: Entity, boost: Option<&Boost>, level: Option<&Level>, out: Publish<Note>) {
        out.publish(me, Note(format!("{} {}", boost.map_or(0, |it| it.0), level.map_or(0, |it| it.0))));
    }

    assert_eq!(with_boost_level_and_both(simulation!(tell)), ["1 0", "0 2", "1 2"]);
}

#[test]
fn type_aliases_work_everywhere() {
    type Trigger = Go;
    type Boosts<'a> = Facts<'a, Boost>;
    type Rank<'a> = Option<&'a Level>;
    type Out<'a> = Publish<'a, Note>;
    type Answer = Option<Look>;

    #[reducer(on = Trigger)]
    fn tell(me: Entity, _: &Go, boosts: Boosts<'_>, rank: Rank, out: Out) -> Answer {
        out.publish(me, Note(format!("{} {}", boosts.len(), rank.is_some())));
        boosts.is_empty().then_some(Look(me))
    }

    #[reducer(on = Look)]
    fn look(me: Entity, out: Out) {
        out.publish(me, Note("look".into()));
    }

    assert_eq!(with_boost_level_and_both(simulation!(tell, look)), ["1 false", "0 true", "look", "1 true"]);
}

#[test]
fn facts_reach_other_entities_and_the_global_one() {
    #[reducer(on = Look)]
    fn survey(me: Entity, look: &Look, boosts: Facts<Boost>, out: Publish<Note>) {
        let counts = [boosts.len(), boosts.of(look.0).len(), boosts.of(Entity::GLOBAL).len()];
        out.publish(me, Note(format!("{counts:?} among {}", boosts.entities().count())));
    }

    let mut sim = simulation!(survey);
    let (scout, other) = (sim.spawn(()), sim.spawn(()));
    sim.emit(scout, Look(other));
    sim.emit_all([(other, Boost(1)), (Entity::GLOBAL, Boost(1)), (other, Boost(2))]);
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["[0, 2, 1] among 2"]);
}

#[test]
fn state_shows_the_previous_commit() {
    #[reducer(on = Look)]
    fn inspect(me: Entity, look: &Look, state: State, levels: StateOf<Level>, out: Publish<Note>) {
        assert_eq!((levels.get(look.0), levels.has(look.0)), (state.get(look.0), state.has::<Level>(look.0)));
        out.publish(me, Note(format!("{} {:?}", state.is_alive(look.0), state.get::<Level>(look.0))));
    }

    #[committer]
    fn promote(go: &Go) -> Level {
        Level(go.0)
    }

    let mut sim = simulation!(inspect, promote);
    let dead = sim.spawn(Level(1));
    sim.destroy(dead);
    sim.tick().unwrap();
    let (ranked, plain) = (sim.spawn(Level(2)), sim.spawn(()));
    sim.emit(ranked, Go(3));
    sim.emit_all([ranked, plain, dead].map(|entity| (Entity::GLOBAL, Look(entity))));
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["true Some(Level(2))", "true None", "false None"]);
    assert_eq!(sim.get(ranked), Some(&Level(3)));
}

struct Bonus(u32);

#[committer]
fn add_bonus(level: &Level, go: &Go, bonus: Res<Bonus>) -> Level {
    Level(level.0 + go.0 + bonus.0)
}

#[test]
fn the_host_changes_a_resource_between_ticks() {
    let builder = Simulation::builder(schema!(add_bonus)).resource(Bonus(999)).resource(Bonus(10));
    let mut sim = builder.global(Level(0)).build().unwrap();
    sim.emit(Entity::GLOBAL, Go(1));
    sim.tick().unwrap();
    sim.resource_mut::<Bonus>().0 = 100;
    sim.emit(Entity::GLOBAL, Go(1));
    sim.tick().unwrap();
    assert_eq!(sim.get(Entity::GLOBAL), Some(&Level(112)));
}

#[test]
fn a_rule_is_still_a_function() {
    assert_eq!(add_bonus(&Level(1), &Go(2), Res::new(&Bonus(3))), Level(6));
}

#[test]
fn rules_gather_into_a_global_output() {
    #[reducer(on = Go)]
    fn score(go: &Go, out: Emit<Boost>) {
        out.emit(Entity::GLOBAL, Boost(go.0));
    }

    #[committer]
    fn total(boosts: Facts<Boost>) -> Level {
        Level(boosts.iter().map(|boost| boost.0).sum())
    }

    let mut sim = simulation!(score, total);
    let (a, b) = (sim.spawn(()), sim.spawn(()));
    sim.emit_all([(a, Go(3)), (b, Go(4))]);
    sim.tick().unwrap();
    assert_eq!((sim.get(Entity::GLOBAL), sim.get::<Level>(a)), (Some(&Level(7)), None));
}

#[fact(set)]
#[derive(Debug)]
struct Yes(u32);

#[fact(set)]
#[derive(Debug)]
struct No;

#[reduce_when(Go)]
fn list(me: Entity, yes: Facts<Yes>, no: Facts<No>, out: Publish<Note>) {
    out.publish(me, Note(format!("{yes:?} {no:?}")));
}

/// What lands on one subject for `Go(0)`, and on another for `Go(2)`.
fn landed(mut sim: Simulation) -> Vec<String> {
    let (a, b) = (sim.spawn(()), sim.spawn(()));
    sim.emit_all([(a, Go(0)), (b, Go(2))]);
    sim.tick().unwrap();
    notes(&sim).into_iter().map(String::from).collect()
}

#[test]
fn a_returned_option_lands_if_it_is_some() {
    #[reducer(on = Go)]
    fn answer(go: &Go) -> Option<Yes> {
        go.0.checked_sub(1).map(Yes)
    }

    assert_eq!(landed(simulation!(answer, list)), ["[] []", "[Yes(1)] []"]);
}

#[test]
fn both_sides_of_a_returned_result_are_facts() {
    #[reducer(on = Go)]
    fn answer(go: &Go) -> Result<Yes, No> {
        go.0.checked_sub(1).map(Yes).ok_or(No)
    }

    assert_eq!(landed(simulation!(answer, list)), ["[] [No]", "[Yes(1)] []"]);
}

#[test]
fn a_returned_tuple_lands_in_order_and_as_a_set() {
    #[reducer(on = Go)]
    fn answer(go: &Go) -> (Yes, No, Yes) {
        (Yes(go.0), No, Yes(0))
    }

    assert_eq!(landed(simulation!(answer, list)), ["[Yes(0)] [No]", "[Yes(2), Yes(0)] [No]"]);
}

#[test]
fn a_returned_array_lands_in_order_and_as_a_set() {
    #[reducer(on = Go)]
    fn answer(go: &Go) -> [Yes; 2] {
        [Yes(go.0), Yes(0)]
    }

    assert_eq!(landed(simulation!(answer, list)), ["[Yes(0)] []", "[Yes(2), Yes(0)] []"]);
}

#[test]
fn return_forms_nest() {
    #[reducer(on = Go)]
    fn answer(go: &Go) -> Result<ArrayVec<Option<Yes>, 4>, ((), [No; 2])> {
        if go.0 == 0 { Err(((), [No, No])) } else { Ok((0..=go.0).map(|n| (n != 1).then_some(Yes(n))).collect()) }
    }

    assert_eq!(landed(simulation!(answer, list)), ["[] [No]", "[Yes(0), Yes(2)] []"]);
}

#[test]
fn a_rule_may_emit_and_return_one_type() {
    #[reducer(on = Go)]
    fn answer(me: Entity, Go(number): &Go, first: Emit<Yes>, second: Emit<Yes>) -> Yes {
        second.emit(me, Yes(7));
        first.emit(me, Yes(*number));
        Yes(0)
    }

    assert_eq!(landed(simulation!(answer, list)), ["[Yes(7), Yes(0)] []", "[Yes(7), Yes(2), Yes(0)] []"]);
}
