//! Parents and children.

use std::{error::Error, thread};

use cascade::{
    OnFailure, TickOptions,
    hierarchy::{self, Loop, Parent, Reparent, ancestors},
    prelude::*,
};
use cascade_tests::{assert_mentions, changes, permutations, simulation};

const DEEP: usize = 100_000;

/// `length` entities, each born as the child of the one before.
fn chain(length: usize) -> (Simulation, Vec<Entity>) {
    let mut sim = simulation!(hierarchy);
    let mut chain = vec![sim.spawn(())];
    while chain.len() < length {
        chain.push(sim.spawn(Parent(chain[chain.len() - 1])));
    }
    sim.tick().unwrap();
    (sim, chain)
}

#[track_caller]
fn loop_of(error: &TickError) -> Vec<Entity> {
    let mut entities = error.source().and_then(|it| it.downcast_ref::<Loop>()).expect("a loop").entities.clone();
    entities.sort();
    entities
}

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    thread::Builder::new().stack_size(256 << 10).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_move_reaches_every_descendant_in_its_tick() {
    #[fact]
    struct Shift(i32);

    #[output]
    #[derive(Clone, Debug, PartialEq)]
    struct X(i32);

    #[reducer(on = Shift)]
    fn carry(me: Entity, shift: &Shift, parents: StateOf<Parent>, out: Emit<Shift>) {
        parents.index(Parent::CHILDREN).get(&me).for_each(|child| out.emit(child, Shift(shift.0)));
    }

    #[committer]
    fn slide(x: &X, shift: &Shift) -> X {
        X(x.0 + shift.0)
    }

    for mut sim in [simulation!(slide, carry, hierarchy), simulation!(hierarchy, carry, slide)] {
        let mut parts = vec![sim.spawn(X(0))];
        for x in 1..4 {
            parts.push(sim.spawn((X(x), Parent(parts[parts.len() - 1]))));
        }
        sim.tick().unwrap();
        sim.emit(parts[0], Shift(3));
        sim.tick().unwrap();
        assert_eq!(changes(&sim), Vec::from_iter((0..).zip(parts).map(|(x, part)| (part, Some(X(x)), Some(X(x + 3))))));
        assert_eq!(sim.tick().unwrap().mutations, 0);
    }
}

#[test]
fn a_child_that_is_detached_as_its_parent_dies_lives() {
    let (detach, destroy) = (0, 1);
    for order in permutations(&[detach, destroy]) {
        let mut sim = simulation!(hierarchy);
        let ship = sim.spawn(());
        let (engine, debris) = (sim.spawn(Parent(ship)), sim.spawn(Parent(ship)));
        sim.tick().unwrap();
        for step in order {
            if step == detach { sim.emit(debris, Reparent(None)) } else { sim.destroy(ship) }
        }
        sim.tick().unwrap();
        assert_eq!(changes(&sim), [engine, debris].map(|part| (part, Some(Parent(ship)), None)));
        sim.tick().unwrap();
        assert_eq!([ship, engine, debris].map(|part| sim.is_alive(part)), [false, false, true]);
    }
}

#[test]
fn the_fact_that_leads_to_a_death_can_hand_the_children_to_their_grandparent() {
    #[fact]
    struct Dissolve;

    #[reducer(on = Dissolve)]
    fn bequeath(me: Entity, parent: &Parent, parents: StateOf<Parent>, out: Emit<Reparent>) -> Destroy {
        parents.index(Parent::CHILDREN).get(&me).for_each(|child| out.emit(child, Reparent(Some(parent.0))));
        Destroy
    }

    let mut sim = simulation!(hierarchy, bequeath);
    let army = sim.spawn(());
    let squad = sim.spawn(Parent(army));
    let soldier = sim.spawn(Parent(squad));
    sim.emit(squad, Dissolve);
    sim.tick().unwrap();
    assert_eq!((sim.destroyed(), sim.get(soldier)), (&[squad][..], Some(&Parent(army))));
}

#[test]
fn a_modifier_that_puts_a_death_off_can_detach_the_children_first() {
    #[output]
    struct Squad;

    #[modifier(Destroy)]
    fn disband(
        _: Destroy,
        me: Entity,
        _: &Squad,
        state: State,
        moves: Then<Reparent>,
        then: Then<Destroy>,
    ) -> Option<Destroy> {
        let children = state.index(Parent::CHILDREN).get(&me);
        if children.len() == 0 {
            return Some(Destroy);
        }
        children.for_each(|child| moves.emit(child, Reparent(None)));
        then.emit(me, Destroy);
        None
    }

    for kills_army in [false, true] {
        let mut sim = simulation!(hierarchy, disband);
        let army = sim.spawn(());
        let squad = sim.spawn((Squad, Parent(army)));
        let soldiers = [(); 2].map(|()| sim.spawn(Parent(squad)));
        sim.tick().unwrap();
        sim.destroy(if kills_army { army } else { squad });
        sim.tick().unwrap();
        assert_eq!([army, squad].map(|entity| sim.is_alive(entity)), [!kills_army, false]);
        assert!(soldiers.iter().all(|&soldier| sim.is_alive(soldier) && sim.get::<Parent>(soldier).is_none()));
    }
}

#[test]
fn a_child_that_is_adopted_by_a_dying_parent_dies_with_it() {
    let (mut sim, family) = chain(2);
    let stray = sim.spawn(());
    sim.emit(stray, Reparent(Some(family[1])));
    sim.destroy(family[0]);
    sim.tick().unwrap();
    assert_eq!(sim.state().entity_count(), 0);
}

#[test]
fn a_move_to_a_dead_parent_is_rejected() {
    let (mut sim, family) = chain(3);
    sim.destroy(family[2]);
    sim.tick().unwrap();
    sim.tick().unwrap();
    sim.emit(family[1], Reparent(Some(family[2])));
    assert_eq!(sim.tick().unwrap().rejected, 1);
    assert_eq!(sim.get(family[1]), Some(&Parent(family[0])));
}

#[test]
fn a_child_that_is_born_to_a_dead_parent_follows_it() {
    let (mut sim, family) = chain(1);
    sim.destroy(family[0]);
    sim.tick().unwrap();
    let orphan = sim.spawn(Parent(family[0]));
    sim.tick().unwrap();
    sim.tick().unwrap();
    assert!(!sim.is_alive(orphan));
}

#[test]
fn a_loop_is_an_error_that_names_it_and_commits_nothing() {
    for length in 1..=4 {
        let (mut sim, family) = chain(length);
        let bystander = sim.spawn(());
        sim.emit(bystander, Reparent(Some(family[0])));
        sim.emit(family[0], Reparent(Some(family[length - 1])));
        let error = sim.tick().unwrap_err();
        assert_eq!(loop_of(&error), family);
        family.iter().for_each(|member| assert_mentions(&error, &["loop", &member.to_string()]));
        assert_eq!([family[0], bystander].map(|entity| sim.get::<Parent>(entity)), [None, None]);

        sim.tick().unwrap();
        assert_eq!(changes(&sim), [(bystander, None, Some(Parent(family[0])))]);
    }
}

#[test]
fn a_parent_and_its_child_can_trade_places_in_one_tick() {
    let (mut sim, family) = chain(2);
    sim.emit(family[0], Reparent(Some(family[1])));
    sim.emit(family[1], Reparent(None));
    sim.tick().unwrap();
    assert!(ancestors(sim.state(), family[0]).eq([family[1]]));
}

#[test]
fn a_deep_hierarchy_is_destroyed_on_a_small_stack() {
    on_a_small_stack(|| {
        let (mut sim, family) = chain(DEEP);
        sim.destroy(family[0]);
        sim.tick().unwrap();
        assert_eq!(sim.state().entity_count(), 0);
    });
}

#[test]
fn a_deep_hierarchy_is_built_in_one_tick_and_its_loop_refused_on_a_small_stack() {
    on_a_small_stack(|| {
        let mut sim = simulation!(hierarchy);
        let family = Vec::from_iter((0..DEEP).map(|_| sim.spawn(())));
        sim.emit_all(family.windows(2).map(|pair| (pair[1], Reparent(Some(pair[0])))));
        sim.tick().unwrap();
        assert_eq!(ancestors(sim.state(), family[DEEP - 1]).count(), DEEP - 1);

        sim.emit(family[0], Reparent(Some(family[DEEP - 1])));
        let error = sim.tick().unwrap_err();
        assert_eq!(loop_of(&error), family);
        assert!(error.to_string().len() < 2_000);
        sim.tick().unwrap();

        sim.destroy(family[0]);
        sim.tick().unwrap();
        assert_eq!(sim.state().entity_count(), 0);
    });
}

/// If each climbed to the root, this would take a billion steps.
#[test]
fn many_small_families_are_hung_on_the_end_of_a_deep_hierarchy() {
    let (mut sim, family) = chain(DEEP);
    let parents = Vec::from_iter((0..DEEP / 10).map(|_| sim.spawn(Parent(family[DEEP - 1]))));
    let children = Vec::from_iter(parents.iter().map(|&parent| sim.spawn(Parent(parent))));
    sim.tick().unwrap();
    assert_eq!(ancestors(sim.state(), children[0]).count(), DEEP + 1);
}

#[test]
fn random_moves_and_deaths_leave_a_forest_of_the_living() {
    let (mut loops, mut deaths) = (0, 0);
    for seed in 0..40 {
        let (mut dice, mut sim) = (fastrand::Rng::with_seed(seed), simulation!(hierarchy));
        let mut entities = Vec::from_iter((0..12).map(|_| sim.spawn(())));
        for _ in 0..30 {
            entities.push(sim.spawn(()));
            let mut any = || entities[dice.usize(..entities.len())];
            (0..8).for_each(|_| sim.emit(any(), Reparent(Some(any()))));
            sim.emit(any(), Reparent(None));
            if sim.tick_number().is_multiple_of(3) {
                sim.destroy(any());
            }
            loops += sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap().failures.len();
            deaths += entities.extract_if(.., |entity| !sim.is_alive(*entity)).count();

            for &entity in &entities {
                let line = Vec::from_iter(ancestors(sim.state(), entity).take(entities.len()));
                assert!(line.len() < entities.len(), "seed {seed}: {entity} is in or under a loop");
                assert!(line.iter().all(|&ancestor| sim.is_alive(ancestor)), "seed {seed}: {entity} is an orphan");
            }
        }
    }
    assert!(loops > 100 && deaths > 100);
}
