//! Features from other crates.

use cascade::prelude::*;
use strict::archery::{Angle, Cheered, Score, Shot};

use crate::rule_names;

#[test]
fn every_macro_works_without_the_prelude_and_with_cascade_renamed() {
    let mut sim = Simulation::new(strict::Game);
    let archer = sim.spawn(Score(0));
    sim.emit(archer, Shot::Aimed { angle: Angle(0.5), power: 3 });
    sim.emit(archer, Shot::Aimed { angle: Angle(1.5), power: 4 });
    sim.emit(archer, Shot::Wild);
    sim.tick().unwrap();

    assert_eq!(sim.get::<Score>(archer).map(|score| score.0), Some(7));
    assert_eq!(sim.events::<Cheered>().map(|(entity, cheer)| (entity, cheer.0)).collect::<Vec<_>>(), [(archer, 7)]);
}

#[test]
fn the_macros_work_through_a_re_export() {
    use indirect::archery::range::{Angle, Shot, Shots};

    let mut sim = Simulation::new(indirect::Game);
    let archer = sim.spawn(Shots(0));
    sim.emit(archer, Shot(Angle(0.5)));
    sim.tick().unwrap();
    assert_eq!(sim.get::<Shots>(archer).map(|shots| shots.0), Some(1));
}

#[test]
fn each_half_of_a_cycle_links_alone() {
    #[cascade::schema(armour::rules)]
    struct Armour;

    #[cascade::schema(thorns::rules)]
    struct Thorns;

    assert_eq!(rule_names(Armour::SCHEMA), ["absorb"]);
    assert_eq!(rule_names(Thorns::SCHEMA), ["prick"]);
}
