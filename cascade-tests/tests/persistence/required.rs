//! Outputs that require others, and old files whose entities lack them.

use cascade::{
    Builder, Prefab, SaveFormat,
    history::{History, HistoryError, Level},
    prelude::*,
};
use serde::{Deserialize, Serialize};
use today::*;

use crate::{FORMATS, assert_says};

#[cascade::feature]
mod last_year {
    use super::*;

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Stats {
        pub hp: u32,
        pub mana: Option<u32>,
    }

    #[fact]
    #[derive(Serialize, Deserialize)]
    pub struct Become(pub Option<(u32, Option<u32>)>);

    #[committer]
    fn change(next: &Become) -> Commit<Stats> {
        next.0.map_or(Commit::Remove, |(hp, mana)| Commit::Set(Stats { hp, mana }))
    }

    #[reducer(on = Mutation<Stats>)]
    fn watch(_: &Mutation<Stats>) {}
}

#[cascade::feature]
mod today {
    use super::*;

    #[output(requires = Armour)]
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    pub struct Health(pub u32);

    #[output(requires = [Health, Serial])]
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    pub struct Armour(pub u32);

    #[output]
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    pub struct Serial(#[index(unique)] pub u64);

    #[output]
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    pub struct Mana(pub u32);

    #[fact]
    pub struct Hit(pub u32);

    #[fact]
    pub struct Summon;

    #[fact]
    pub struct Strip;

    #[event]
    pub struct Noticed(pub String);

    #[committer]
    fn wound(health: &Health, armour: &Armour, hit: &Hit) -> Health {
        Health(health.0 - hit.0.saturating_sub(armour.0))
    }

    #[committer]
    fn strip(_: &Strip) -> Commit<Armour> {
        Commit::Remove
    }

    type MaybeFighter = (Serial, Option<(Health, Armour)>);

    #[reducer(on = Summon)]
    fn summon(spawn: Spawn<MaybeFighter>) {
        spawn.spawn((Serial(99), Some((Health(1), Armour(2)))));
    }

    #[reducer(on = Mutation<Health>)]
    fn notice_health(entity: Entity, change: &Mutation<Health>, noticed: Publish<Noticed>) {
        noticed.publish(entity, Noticed(format!("{:?} to {:?}", change.previous(), change.next())));
    }

    #[reducer(on = Mutation<Mana>)]
    fn notice_mana(entity: Entity, change: &Mutation<Mana>, noticed: Publish<Noticed>) {
        noticed.publish(entity, Noticed(format!("{:?} to {:?}", change.previous(), change.next())));
    }
}

#[cascade::schema(last_year)]
struct LastYear;

#[cascade::schema(today)]
struct Today;

const KNIGHT: Entity = Entity::from_bits(1).unwrap();
const WIZARD: Entity = Entity::from_bits(2).unwrap();
const GHOST: Entity = Entity::from_bits(3).unwrap();

/// The knight is there from the start. In the last tick he gains mana, the wizard loses hers, and
/// the ghost loses all. Gives the saves and the recording.
fn last_years_game() -> ([Vec<u8>; 2], Vec<u8>) {
    use last_year::{Become, Stats};

    let mut sim = Simulation::new(LastYear);
    sim.spawn(Stats { hp: 30, mana: None });
    let recording = sim.record(Vec::new(), Level::Replay).unwrap();
    sim.spawn(Stats { hp: 10, mana: Some(5) });
    sim.spawn(Stats { hp: 1, mana: Some(1) });
    sim.tick().unwrap();
    sim.emit(KNIGHT, Become(Some((30, Some(2)))));
    sim.emit(WIZARD, Become(Some((20, None))));
    sim.emit(GHOST, Become(None));
    sim.tick().unwrap();
    (FORMATS.map(|format| sim.save(format).unwrap()), recording.finish().unwrap())
}

fn splitting() -> Builder {
    let split = |old: last_year::Stats| (Health(old.hp), old.mana.map(Mana));
    Simulation::builder(Today).split("Stats", 1, split).discard("Become")
}

/// The serial is required only once the armour has been filled in.
fn filling() -> Builder {
    splitting()
        .fill(|entity, _| Serial(entity.to_bits()))
        .fill(|entity, state| Armour(state.get::<Health>(entity).unwrap().0 / 10))
}

#[test]
fn the_host_cannot_spawn_an_output_without_those_that_it_requires() {
    let mut sim = Simulation::new(Today);
    assert_says(sim.try_spawn(Health(1)), &["`Health` requires `Armour`"]);
    assert_says(sim.try_spawn((Health(1), Armour(1), None::<Serial>)), &["`Armour` requires `Serial`"]);
    let mut prefab = Prefab::new();
    prefab.insert(Health(1));
    assert_says(sim.spawn_prefab(prefab), &["`Health` requires `Armour`"]);
    assert_eq!(sim.state().entity_count(), 0);
    assert_eq!(sim.try_spawn((Armour(1), Some(Serial(1)), Health(1))), Ok(KNIGHT));
}

#[test]
fn the_global_entity_can_get_a_required_output_earlier() {
    assert_says(Simulation::builder(Today).global((Health(1), Armour(2))).build(), &["`Armour` requires `Serial`"]);
    let sim = Simulation::builder(Today).global(Serial(0)).global((Health(1), Armour(2))).build().unwrap();
    assert_eq!(sim.get(Entity::GLOBAL), Some(&Armour(2)));
}

#[test]
fn a_rule_spawns_outputs_whose_requirements_are_beside_or_around_them() {
    let mut sim = Simulation::new(Today);
    sim.emit(Entity::GLOBAL, Summon);
    sim.tick().unwrap();
    assert_eq!(sim.get(KNIGHT), Some(&Armour(2)));
}

#[test]
fn an_old_file_whose_entities_lack_a_required_output_is_refused() {
    let (saves, recording) = last_years_game();
    let (mut sim, reason) = (splitting().build().unwrap(), ["#1 has `Health` without `Armour`", ".fill::<Armour>("]);
    for save in saves {
        assert_says(sim.load(&save), &reason);
    }
    assert_says(History::open(&recording[..]).unwrap().rebuild(&mut sim), &reason);
    assert_eq!(sim.state().entity_count(), 0);
}

#[test]
fn filled_in_outputs_let_the_rules_run() {
    for save in last_years_game().0 {
        let mut sim = filling().build().unwrap();
        sim.load(&save).unwrap();
        assert_eq!((sim.get(WIZARD), sim.get(WIZARD)), (Some(&Armour(2)), Some(&Serial(2))));
        assert_eq!(sim.get::<Armour>(GHOST), None);
        sim.emit(KNIGHT, Hit(10));
        sim.tick().unwrap();
        assert_eq!(sim.get(KNIGHT), Some(&Health(23)));
    }
}

#[test]
fn a_fill_keeps_unique_indexes_unique() {
    let mut sim = filling().fill(|_, _| Serial(7)).build().unwrap();
    assert_says(sim.load(&last_years_game().0[0]), &["is unique, and both #1 and #2"]);
}

#[test]
fn a_split_reaches_outputs_and_the_reactions_to_the_parts_that_changed() {
    for save in last_years_game().0 {
        let mut sim = filling().build().unwrap();
        sim.load(&save).unwrap();
        assert_eq!((sim.get(KNIGHT), sim.get(KNIGHT)), (Some(&Health(30)), Some(&Mana(2))));
        assert_eq!((sim.get(WIZARD), sim.get::<Mana>(WIZARD)), (Some(&Health(20)), None));
        sim.tick().unwrap();
        let mut noticed = Vec::from_iter(sim.events::<Noticed>().map(|(entity, it)| format!("{entity}: {}", it.0)));
        noticed.sort();
        let expected = [
            "#1: None to Some(Mana(2))",
            "#2: Some(Health(10)) to Some(Health(20))",
            "#2: Some(Mana(5)) to None",
            "#3: Some(Health(1)) to None",
            "#3: Some(Mana(1)) to None",
        ];
        assert_eq!(noticed, expected);
    }
}

#[test]
fn a_rebuild_splits_each_change_and_fills_in_each_newborn() {
    let (recording, mut sim) = (last_years_game().1, filling().build().unwrap());
    let mut history = History::open(&recording[..]).unwrap();
    history.rebuild_tick(&mut sim).unwrap();
    assert_eq!((sim.get(WIZARD), sim.get(WIZARD)), (Some(&Armour(1)), Some(&Mana(5))));
    assert_eq!(sim.mutations::<Armour>().count(), 3);
    history.rebuild(&mut sim).unwrap();
    assert_eq!([KNIGHT, WIZARD, GHOST].map(|entity| sim.get(entity)), [Some(&Health(30)), Some(&Health(20)), None]);
    assert_eq!([KNIGHT, WIZARD, GHOST].map(|entity| sim.get(entity)), [Some(&Mana(2)), None, None]);
}

#[test]
fn a_replay_fills_in_what_the_host_spawned_and_reports_the_difference() {
    let (recording, mut sim) = (last_years_game().1, filling().build().unwrap());
    assert!(matches!(History::open(&recording[..]).unwrap().replay(&mut sim), Err(HistoryError::Diverged(0))));
    assert_eq!(sim.get(WIZARD), Some(&Armour(1)));
}

#[test]
fn a_save_that_would_be_refused_for_a_removed_output_is_not_written() {
    let mut sim = Simulation::new(Today);
    sim.spawn((Health(1), Armour(1), Serial(1)));
    sim.emit(KNIGHT, Strip);
    sim.tick().unwrap();
    assert_says(sim.save(SaveFormat::Binary), &["#1 has `Health` without `Armour`"]);
}
