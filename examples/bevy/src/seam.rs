//! All that joins the two: entities and facts go in, a component and a message come out.

use bevy_app::{App, FixedUpdate, Startup};
use bevy_ecs::prelude::*;
use cascade::{
    Simulation,
    bevy::{Cascade, CascadeApp, CascadePlugin, CascadeSystems, Published},
};

use crate::{
    arena::{Hero, Journal, Monster, Position, walk},
    combat::{Attack, Combat, Health, Slain, Strength, Thorns},
};

pub fn plugin(app: &mut App) {
    app.add_plugins(CascadePlugin::new(Simulation::new(Combat)))
        .mirror::<Health>()
        .relay_events::<Slain>()
        .add_systems(Startup, populate)
        .add_systems(FixedUpdate, (attack.after(walk).before(CascadeSystems), announce.after(CascadeSystems)));
}

fn populate(mut cascade: Cascade) -> Result {
    cascade.spawn((Health(20), Strength(4)))?.insert((Name::new("hero"), Hero, Position(0)));
    cascade.spawn((Health(7), Strength(2)))?.insert((Name::new("wolf"), Monster, Position(3)));
    cascade.spawn((Health(6), Thorns(3)))?.insert((Name::new("bramble"), Monster, Position(6)));
    Ok(())
}

/// Bevy knows who stands where, and the rules know what a blow does.
fn attack(
    hero: Single<(Entity, &Position), With<Hero>>,
    monsters: Query<(Entity, &Position), With<Monster>>,
    mut cascade: Cascade,
) -> Result {
    let (hero, at) = *hero;
    for (monster, _) in monsters.iter().filter(|(_, position)| position.0 == at.0 + 1) {
        for (attacker, target) in [(hero, monster), (monster, hero)] {
            let target = cascade.handle(target)?;
            cascade.emit(attacker, Attack { target })?;
        }
    }
    Ok(())
}

fn announce(mut slain: MessageReader<Published<Slain>>, heroes: Query<(), With<Hero>>, mut journal: ResMut<Journal>) {
    let line = if heroes.is_empty() { "the hero falls" } else { "a monster falls" };
    journal.0.extend(slain.read().map(|_| line.to_owned()));
}
