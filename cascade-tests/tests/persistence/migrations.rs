//! Saves outlive the types that wrote them.

use cascade::{Bundle, SaveFormat, Schema, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{FORMATS, assert_says};

/// Declares a game of one output.
macro_rules! games {
    ($($game:ident: ($($options:tt)*) $keyword:ident $name:ident { $($body:tt)* })*) => {$(
        mod $game {
            #[cascade::output($($options)*)]
            #[derive(serde::Serialize, serde::Deserialize)]
            pub $keyword $name { $($body)* }

            #[cascade::schema($name)]
            pub struct Game;
        }
    )*};
}

games! {
    first: () struct Stats { pub hp: u32, pub mana: u32 }
    renamed: (name = "Stats") struct Vitals { pub hp: u32, pub mana: u32 }
    shorter: () struct Stats { pub hp: u32 }
    second: (version = 2) struct Stats { pub total: u32 }
    two_moods: () enum Mood { Calm, Angry }
}

const HERO: Entity = Entity::from_bits(1).unwrap();
const STATS: first::Stats = first::Stats { hp: 7, mana: 2 };

fn save(game: impl Into<Schema>, bundle: impl Bundle, format: SaveFormat) -> Vec<u8> {
    let mut sim = Simulation::new(game);
    sim.spawn(bundle);
    sim.save(format).unwrap()
}

fn load(game: impl Into<Schema>, save: &[u8]) -> Result<Simulation, cascade::SaveError> {
    let mut sim = Simulation::new(game);
    sim.load(save).map(|()| sim)
}

#[test]
fn a_pinned_name_keeps_saves_and_the_hash_through_a_renaming() {
    for save in FORMATS.map(|format| save(first::Game, STATS, format)) {
        let mut sim = load(renamed::Game, &save).unwrap();
        assert_eq!(sim.get::<renamed::Vitals>(HERO).unwrap().hp, 7);
        assert_eq!(sim.state_hash(), load(first::Game, &save).unwrap().state_hash());
    }
}

#[test]
fn another_version_needs_a_migration() {
    for format in FORMATS {
        let old = save(first::Game, STATS, format);
        assert_says(load(second::Game, &old), &["version 1 of `Stats`", r#".migrate("Stats", 1, ..)"#]);
        let convert = |old: first::Stats| second::Stats { total: old.hp + old.mana };
        let mut sim = Simulation::builder(second::Game).migrate("Stats", 1, convert).build().unwrap();
        sim.load(&old).unwrap();
        assert_eq!(sim.get::<second::Stats>(HERO).unwrap().total, 9);
        assert_says(load(first::Game, &sim.save(format).unwrap()), &["version 2 of `Stats`", "newer build"]);
    }
}

#[test]
fn a_migration_is_checked_like_any_type() {
    let old = save(first::Game, STATS, SaveFormat::Binary);
    let builder =
        Simulation::builder(second::Game).migrate("Stats", 1, |old: shorter::Stats| second::Stats { total: old.hp });
    assert_says(builder.build().unwrap().load(&old), &["on #1, in `mana`: unknown field"]);
    let builder = Simulation::builder(second::Game).migrate("Stats", 1, |_: first::Stats| two_moods::Mood::Calm);
    assert_says(builder.build().unwrap().load(&old), &["`Mood`, which the schema does not know"]);
}

#[test]
fn a_save_that_loading_would_migrate_or_discard_is_not_written() {
    let builder = || Simulation::builder(first::Game).global(STATS);
    for builder in [builder().discard("Stats"), builder().migrate("Stats", 1, |old: first::Stats| old)] {
        assert_says(builder.build().unwrap().save(SaveFormat::Json), &["version 1 of `Stats` is in use"]);
    }
}

#[cascade::feature]
mod last_year {
    use super::*;

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Hp(pub u32);

    #[fact]
    #[derive(Serialize, Deserialize)]
    pub struct Hurt(pub u32);

    #[reducer(on = Mutation<Hp>)]
    fn watch(_: &Mutation<Hp>) {}
}

#[cascade::feature]
mod today {
    use super::*;

    #[output]
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    pub struct Health {
        pub now: u32,
        pub most: u32,
    }

    #[fact(bag)]
    #[derive(Serialize, Deserialize)]
    pub struct Damage(pub u32);

    #[event]
    pub struct Appeared(pub u32);

    #[committer]
    fn wound(health: &Health, hits: Facts<Damage>) -> Health {
        Health { now: health.now - hits.iter().map(|hit| hit.0).sum::<u32>(), ..*health }
    }

    #[reducer(on = Mutation<Health>)]
    fn greet(entity: Entity, change: &Mutation<Health>, appeared: Publish<Appeared>) {
        if let (None, Some(health)) = (change.previous(), change.next()) {
            appeared.publish(entity, Appeared(health.most));
        }
    }
}

#[cascade::schema(last_year, first::Stats)]
struct LastYear;

#[cascade::schema(first::Stats, today)]
struct Today;

#[cascade::schema(last_year::Hp, last_year::Hurt, first::Stats)]
struct WithoutReaction;

/// It has `Hp(7)` with a reaction to it, a timer and an input.
fn last_years_save(format: SaveFormat) -> Vec<u8> {
    let mut sim = Simulation::new(LastYear);
    sim.spawn((last_year::Hp(7), STATS));
    sim.tick().unwrap();
    sim.after(2, HERO, last_year::Hurt(2));
    sim.emit(HERO, last_year::Hurt(1));
    sim.save(format).unwrap()
}

#[test]
fn a_renamed_moved_and_grown_type_loads_through_its_migration() {
    for save in FORMATS.map(last_years_save) {
        let mut sim = Simulation::builder(Today)
            .migrate("Hp", 1, |last_year::Hp(now)| today::Health { now, most: 10 })
            .migrate("Hurt", 1, |last_year::Hurt(amount)| today::Damage(amount))
            .build()
            .unwrap();
        sim.load(&save).unwrap();
        assert_eq!(sim.get(HERO), Some(&today::Health { now: 7, most: 10 }));

        sim.tick().unwrap();
        assert!(sim.events::<today::Appeared>().map(|(_, appeared)| appeared.0).eq([10]));
        sim.tick().unwrap();
        assert_eq!(sim.get(HERO), Some(&today::Health { now: 4, most: 10 }));
    }
}

#[test]
fn a_missing_migration_names_the_type_and_leaves_the_world_untouched() {
    for save in FORMATS.map(last_years_save) {
        let mut sim = Simulation::new(Today);
        let entity = sim.spawn(today::Health { now: 3, most: 3 });
        sim.emit(entity, today::Damage(1));
        let before = sim.save(SaveFormat::Json).unwrap();
        assert_says(sim.load(&save), &[r#".migrate("Hp", 1, ..)"#, r#".discard("Hp")"#]);
        assert_eq!(sim.save(SaveFormat::Json).unwrap(), before);
    }
}

#[test]
fn a_discarded_type_takes_its_values_timers_and_reactions_with_it() {
    for save in FORMATS.map(last_years_save) {
        let mut sim = Simulation::builder(Today).discard("Hp").discard("Hurt").build().unwrap();
        sim.load(&save).unwrap();
        sim.tick().unwrap();
        assert_eq!((sim.get::<first::Stats>(HERO).unwrap().hp, sim.get::<today::Health>(HERO)), (7, None));
        assert_eq!((sim.timer_count(), sim.events::<today::Appeared>().count()), (0, 0));
    }
}

#[test]
fn a_reaction_that_no_rule_wants_any_more_is_dropped() {
    for save in FORMATS.map(last_years_save) {
        assert_eq!(load(WithoutReaction, &save).unwrap().get::<last_year::Hp>(HERO).unwrap().0, 7);
    }
}
