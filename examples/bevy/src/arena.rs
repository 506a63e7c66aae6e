//! The part of the game that stays plain Bevy. It does not mention cascade.

use bevy_app::{App, AppExit, FixedUpdate, Update};
use bevy_ecs::prelude::*;

use crate::combat::Health;

pub fn plugin(app: &mut App) {
    app.init_resource::<Journal>().add_systems(FixedUpdate, walk).add_systems(Update, (show_health, finish).chain());
}

/// Metres from the gate.
#[derive(Component)]
pub struct Position(pub i32);

#[derive(Component)]
pub struct Hero;

#[derive(Component)]
pub struct Monster;

/// What would be on the screen.
#[derive(Resource, Default)]
pub struct Journal(pub Vec<String>);

/// The hero goes on unless a monster is in the way.
pub fn walk(mut hero: Single<&mut Position, With<Hero>>, monsters: Query<&Position, (With<Monster>, Without<Hero>)>) {
    if monsters.iter().all(|monster| monster.0 != hero.0 + 1) {
        hero.0 += 1;
    }
}

fn show_health(changed: Query<(&Name, &Health), Changed<Health>>, mut journal: ResMut<Journal>) {
    let mut lines = Vec::from_iter(changed.iter().map(|(name, health)| format!("{name} has {} health", health.0)));
    lines.sort();
    journal.0.append(&mut lines);
}

fn finish(heroes: Query<(), With<Hero>>, monsters: Query<(), With<Monster>>, mut exit: MessageWriter<AppExit>) {
    if heroes.is_empty() || monsters.is_empty() {
        exit.write(AppExit::Success);
    }
}
