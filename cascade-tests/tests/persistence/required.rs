//! Outputs that require others, and old files whose entities lack them.

use cascade::{
    Builder, Cause, OnFailure, Prefab, TickOptions,
    history::{History, HistoryError, Level},
    prelude::*,
};
use cascade_tests::blamed;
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
    // What was filled in goes with the health that required it.
    assert_eq!([KNIGHT, GHOST].map(|entity| sim.get(entity)), [Some(&Serial(1)), None]);
    assert_eq!((sim.get::<Armour>(GHOST), sim.mutations::<Armour>().count()), (None, 1));
}

#[test]
fn a_replay_fills_in_what_the_host_spawned_and_reports_the_difference() {
    let (recording, mut sim) = (last_years_game().1, filling().build().unwrap());
    assert!(matches!(History::open(&recording[..]).unwrap().replay(&mut sim), Err(HistoryError::Diverged(0))));
    assert_eq!(sim.get(WIZARD), Some(&Armour(1)));
}

#[test]
fn a_rebuild_fills_in_what_an_entity_comes_to_require_later() {
    let mut old = Simulation::new(LastYear);
    old.spawn(());
    old.tick().unwrap();
    let recording = old.record(Vec::new(), Level::Rebuild).unwrap();
    old.emit(KNIGHT, last_year::Become(Some((30, None))));
    old.tick().unwrap();
    let recording = recording.finish().unwrap();
    let rebuild = |mut sim: Simulation| History::open(&recording[..]).unwrap().rebuild(&mut sim).map(|()| sim);

    assert_says(rebuild(splitting().build().unwrap()), &["#1 has `Health` without `Armour`"]);
    let sim = rebuild(filling().build().unwrap()).unwrap();
    assert_eq!((sim.get(KNIGHT), sim.mutations::<Armour>().count()), (Some(&Armour(3)), 1));
}

#[test]
fn removing_a_required_output_fails_the_tick_and_blames_only_its_cause() {
    for is_published in [false, true] {
        let mut sim = Simulation::new(Today);
        sim.spawn((Health(9), Armour(1), Serial(1)));
        if is_published {
            sim.tick().unwrap();
        }
        sim.emit(KNIGHT, Strip);
        sim.emit(KNIGHT, Hit(3));
        let error = sim.tick().unwrap_err();
        assert!(
            matches!(error.cause(), Cause::Incomplete { output, required } if output == "Health" && required == "Armour")
        );
        assert_eq!((error.rule().unwrap().name(), error.entity()), ("strip", Some(KNIGHT)));
        assert_eq!(blamed(&error), ["Strip"]);
        sim.tick().unwrap();
        assert_eq!((sim.get(KNIGHT), sim.get(KNIGHT)), (Some(&Health(7)), Some(&Armour(1))));
    }
}

#[cascade::feature]
mod riding {
    use super::*;

    #[output(requires = Horse)]
    pub struct Saddle;

    #[output]
    pub struct Horse;

    /// The schema does not know `Mana`.
    #[output(requires = Mana)]
    pub struct Wings;

    #[fact(set)]
    pub struct Saddled(pub bool);

    #[fact]
    pub struct Mounted(pub bool);

    /// Saddles in one step, and mounts in the next.
    #[fact(set)]
    pub struct Prepare;

    #[fact]
    pub struct Fly;

    #[fact]
    pub struct Breed;

    #[committer(on = Prepare)]
    fn prepare(saddle: &mut Option<Saddle>) -> Mounted {
        *saddle = Some(Saddle);
        Mounted(true)
    }

    #[committer(on = Saddled)]
    fn saddle(saddle: &mut Option<Saddle>, saddled: &Saddled) {
        *saddle = saddled.0.then_some(Saddle);
    }

    #[committer]
    fn mount(mounted: &Mounted) -> Commit<Horse> {
        if mounted.0 { Commit::Set(Horse) } else { Commit::Remove }
    }

    #[committer]
    fn fly(_: &Fly) -> Wings {
        Wings
    }

    #[reducer(on = Breed)]
    fn breed(spawn: Spawn<(Saddle, Horse)>, mounted: Emit<Mounted>) {
        mounted.emit(spawn.spawn((Saddle, Horse)), Mounted(false));
    }
}

#[cascade::schema(riding)]
struct Riding;

#[test]
fn each_way_to_an_output_without_its_requirement_fails_the_tick() {
    use riding::*;

    let mut sim = Simulation::new(Riding);
    let [first, second, third] = [(); 3].map(|()| sim.spawn(()));
    sim.emit(first, Saddled(true));
    assert_says(sim.tick(), &["riding::saddle`", "on #1", "`Saddle` requires `Horse`"]);
    sim.tick().unwrap();

    sim.emit(first, Fly);
    sim.emit(second, Breed);
    sim.emit(third, Prepare);
    let report = sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap();
    let mut blamed = Vec::from_iter(report.failures.iter().flat_map(blamed));
    blamed.sort();
    assert_eq!(blamed, ["Breed", "Fly"]);
    assert_eq!(
        (sim.state().entity_count(), sim.state().has::<Wings>(first), sim.state().has::<Saddle>(third)),
        (3, false, true)
    );
}

#[test]
fn outputs_come_and_go_together_with_their_requirements() {
    use riding::*;

    let mut sim = Simulation::new(Riding);
    let rider = sim.spawn(());
    for is_on in [true, false, true] {
        sim.emit(rider, Saddled(is_on));
        sim.emit(rider, Mounted(is_on));
        sim.tick().unwrap();
        assert_eq!(sim.state().has::<Saddle>(rider), is_on);
    }
    sim.destroy(rider);
    sim.tick().unwrap();
    assert!(!sim.is_alive(rider));
}
