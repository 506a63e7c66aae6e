//! The card battler with the relic on its hero.

use cards::{
    data::{Anim, Content, Piles},
    rules::{
        actions::{Action, start},
        health::Health,
        statuses::{charm::Charm, strength::Strength},
        units::roster,
    },
};
use cards_relic::Relic;
use cascade::prelude::*;

#[cascade::schema(cards::rules, cards_relic)]
struct WithRelic;

/// A hero with the relic, this much health and three strikes, and its foe.
fn fight(health: i32, foe: &str) -> (Simulation, [Entity; 2]) {
    let content = Content::load();
    let piles = Piles { hand: vec![content.card("strike"); 3], ..Piles::default() };
    let (mut sim, hero) = start(WithRelic, &content, piles, &[foe]);
    sim.overwrite(hero, (Relic::default(), Health { now: health, most: 60 }));
    let foe = roster(sim.state())[1].unit;
    (sim, [hero, foe])
}

/// What a strike shows after its card.
fn strike(sim: &mut Simulation, [hero, foe]: [Entity; 2]) -> Vec<(Entity, Anim)> {
    sim.emit(hero, Action::Play(0, foe));
    sim.tick().unwrap();
    sim.events::<Anim>().skip(1).map(|(unit, anim)| (unit, anim.clone())).collect()
}

#[test]
fn a_strike_hits_twice_and_each_thorn_takes_one_less() {
    let (mut sim, units @ [hero, spiker]) = fight(60, "spiker");
    sim.overwrite(hero, Strength(1));
    let hit = [(spiker, Anim::Lost(7)), (hero, Anim::Lost(2))];
    assert_eq!(strike(&mut sim, units), [hit.clone(), hit].concat());
}

#[test]
fn only_the_first_death_is_a_healing_and_it_spares_a_charm() {
    let (mut sim, units @ [hero, spiker]) = fight(1, "spiker");
    sim.overwrite(spiker, Health { now: 99, most: 99 });
    sim.overwrite(hero, Charm(1));
    for (health, charms) in [(15 - 2, Some(1)), (18 - 2, None)] {
        assert!(strike(&mut sim, units).contains(&(hero, Anim::Rescued)));
        assert_eq!((sim.get::<Health>(hero).unwrap().now, sim.get::<Charm>(hero).map(|held| held.0)), (health, charms));
        sim.overwrite(hero, Health { now: 1, most: 60 });
    }
    assert_eq!(strike(&mut sim, units), [(spiker, Anim::Lost(6)), (hero, Anim::Lost(1)), (hero, Anim::Died)]);
}

#[test]
fn it_draws_no_lint() {
    assert_eq!(Vec::from_iter(WithRelic::SCHEMA.lints().into_iter().map(|lint| lint.to_string())), [""; 0]);
}
