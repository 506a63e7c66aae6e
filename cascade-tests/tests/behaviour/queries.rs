//! Queries over committed state, on the host and in rules.

use cascade::{prelude::*, query::NotSingle};
use cascade_tests::{Note, notes, schema, simulation};

#[fact]
struct Arm(Option<u32>);

#[output]
#[derive(Debug, PartialEq)]
struct Weapon(u32);

#[output]
#[derive(Debug, PartialEq)]
struct Health(u32);

#[output]
struct Orc;

#[output]
struct Troll;

#[committer]
fn arm(arm: &Arm) -> Commit<Weapon> {
    arm.0.map_or(Commit::Remove, |power| Commit::Set(Weapon(power)))
}

fn camp() -> (Simulation, [Entity; 4]) {
    let mut sim = simulation!(arm, Health, Orc, Troll);
    let entities =
        [sim.spawn((Health(1), Orc, Weapon(5))), sim.spawn(()), sim.spawn((Health(2), Troll)), sim.spawn(Health(3))];
    (sim, entities)
}

#[test]
fn a_query_requires_its_references_and_fills_its_options() {
    let (sim, [orc, _, troll, elf]) = camp();
    let found = Vec::from_iter(sim.state().query::<(Entity, &Health, Option<&Weapon>)>());
    assert_eq!(found, [(orc, &Health(1), Some(&Weapon(5))), (troll, &Health(2), None), (elf, &Health(3), None)]);
    assert!(sim.state().query::<(&Weapon, &Health)>().iter().eq([(&Weapon(5), &Health(1))]));
}

#[test]
fn filters_narrow_a_query() {
    let (sim, [orc, rock, troll, elf]) = camp();
    let all = sim.state().query::<Entity>();
    assert_eq!(Vec::from_iter(all), [orc, rock, troll, elf]);
    assert_eq!(Vec::from_iter(all.with::<Troll>()), [troll]);
    assert_eq!(Vec::from_iter(all.without::<Orc>().without::<Troll>()), [rock, elf]);
    assert_eq!(Vec::from_iter(all.any_of::<(Orc, Troll)>()), [orc, troll]);
    assert_eq!(Vec::from_iter(all.any_of::<(Orc, Troll)>().without::<Weapon>()), [troll]);
}

#[test]
fn single_tells_none_from_several() {
    let (sim, _) = camp();
    let health = sim.state().query::<&Health>();
    assert_eq!(health.with::<Troll>().single(), Ok(&Health(2)));
    assert_eq!(health.with::<Troll>().with::<Orc>().single(), Err(NotSingle::None));
    assert_eq!(health.single(), Err(NotSingle::Several));
}

#[test]
fn get_applies_the_filter_and_refuses_a_dead_handle() {
    let (mut sim, [orc, rock, troll, _]) = camp();
    sim.destroy(troll);
    sim.tick().unwrap();
    let heir = sim.spawn(Health(9));
    let unarmed = sim.state().query::<&Health>().without::<Weapon>();
    assert_eq!([orc, rock, troll, heir].map(|entity| unarmed.get(entity)), [None, None, None, Some(&Health(9))]);
}

#[test]
fn the_global_entity_matches_only_by_an_output() {
    let sim = Simulation::builder(schema!(Health)).global(Health(1)).build().unwrap();
    assert_eq!(sim.state().query::<Option<&Health>>().count(), 0);
    assert_eq!(sim.state().query::<(Entity, &Health)>().single(), Ok((Entity::GLOBAL, &Health(1))));
}

#[test]
fn nobody_has_an_output_that_the_schema_does_not_know() {
    let mut sim = simulation!(Health);
    sim.spawn(Health(1));
    let all = sim.state().query::<Option<&Weapon>>();
    assert_eq!((all.with::<Orc>().count(), all.any_of::<(Orc, Health)>().count()), (0, 1));
    assert_eq!(all.without::<Orc>().single(), Ok(None));
}

#[test]
fn a_rules_query_sees_the_previous_commit() {
    #[reducer(on = Arm)]
    fn muster(me: Entity, state: State, weapons: StateOf<Weapon>, spawn: Spawn<Weapon>, out: Publish<Note>) {
        spawn.spawn(Weapon(0));
        let armed = Vec::from_iter(state.query::<(Entity, &Weapon)>());
        assert_eq!(armed, Vec::from_iter(weapons.iter()));
        out.publish(me, Note(format!("{armed:?}")));
    }

    let mut sim = simulation!(arm, muster);
    let orc = sim.spawn(Weapon(5));
    let seen = [None, Some(1)].map(|power| {
        sim.emit(orc, Arm(power));
        sim.tick().unwrap();
        notes(&sim).concat()
    });
    assert_eq!(seen, ["[(#1, Weapon(5))]", "[(#2, Weapon(0))]"]);
}

#[test]
fn queries_equal_a_full_scan_after_random_ticks() {
    let mut rng = fastrand::Rng::with_seed(2);
    let (mut sim, entities) = camp();
    let mut entities = entities.to_vec();
    for tick in 0..30 {
        entities.extend((0..if tick < 10 { 400 } else { 5 }).map(|_| match rng.u32(..200) {
            0 => sim.spawn(Troll),
            1..10 => sim.spawn((Orc, Health(1))),
            10..100 => sim.spawn(Health(2)),
            _ => sim.spawn(()),
        }));
        for _ in 0..300 {
            let entity = *rng.choice(&entities).unwrap();
            if rng.bool() { sim.destroy(entity) } else { sim.emit(entity, Arm((tick % 3 > 0).then_some(tick))) }
        }
        sim.tick().unwrap();
        entities.retain(|&entity| sim.is_alive(entity));
        entities.sort();

        let (state, all) = (sim.state(), sim.state().query::<Entity>());
        let check = |found: Vec<Entity>, count: usize, matches: &dyn Fn(Entity) -> bool| {
            assert_eq!(found, Vec::from_iter(entities.iter().copied().filter(|&entity| matches(entity))));
            assert_eq!(found.len(), count);
        };
        let query = all.without::<Health>();
        check(query.iter().collect(), query.count(), &|it| !state.has::<Health>(it));
        let query = all.with::<Health>().with::<Weapon>().without::<Orc>();
        let matches = |it| state.has::<Health>(it) && state.has::<Weapon>(it) && !state.has::<Orc>(it);
        check(query.iter().collect(), query.count(), &matches);
        let query = all.any_of::<(Troll, Orc)>().any_of::<(Weapon, Troll)>();
        let matches = |it| state.has::<Troll>(it) || state.has::<Orc>(it) && state.has::<Weapon>(it);
        check(query.iter().collect(), query.count(), &matches);
    }
}

#[test]
fn folding_a_query_gives_what_stepping_does_however_dense_its_outputs_are() {
    let mut rng = fastrand::Rng::with_seed(6);
    for armed_in_100 in [1, 50, 100] {
        let mut sim = simulation!(arm, Health);
        let soldiers = Vec::from_iter((0..5_000).map(|number| {
            let weapon = (rng.u32(..100) < armed_in_100).then_some(number + 1);
            (sim.spawn((Health(number), weapon.map(Weapon))), number, weapon)
        }));
        let query = sim.state().query::<(Entity, &Health, Option<&Weapon>)>();
        for stepped in [0, 7, 32, soldiers.len()] {
            let mut matches = query.iter().map(|(entity, health, weapon)| (entity, health.0, weapon.map(|it| it.0)));
            let mut found = Vec::from_iter((0..stepped).map_while(|_| matches.next()));
            matches.for_each(|soldier| found.push(soldier));
            assert_eq!(found, soldiers);
        }
        let power: u32 = sim.state().query::<(&Health, &Weapon)>().iter().map(|(_, weapon)| weapon.0).sum();
        assert_eq!(power, soldiers.iter().filter_map(|soldier| soldier.2).sum::<u32>());
    }
}
