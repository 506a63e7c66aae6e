//! Creatures that are hurt, summon others and cry out.

use bevy_ecs::component::Component;
use cascade::prelude::*;
use serde::{Deserialize, Serialize};

cascade::register!(wound, complain, last_words, summon, banish, poison, bleed, spare, explode);

/// All of the rules.
#[cascade::schema(crate::rules)]
pub struct Game;

/// It is removed at 0.
#[output]
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(immutable)]
pub struct Health(pub u32);

/// Its holder loses 1 health in every tick.
#[output]
#[derive(Serialize, Deserialize)]
pub struct Bleeding;

/// Its holder cannot be destroyed.
#[output]
#[derive(Serialize, Deserialize)]
pub struct Immortal;

/// Takes this much health.
#[fact(bag)]
pub struct Hurt(pub u32);

/// Takes 1 health, by way of another rule.
#[fact]
pub struct Poison;

/// Spawns a creature with this much health.
#[fact]
pub struct Summon(pub u32);

/// Destroys another entity.
#[fact]
pub struct Banish(pub Entity);

/// Makes a rule panic.
#[fact]
#[derive(Debug, PartialEq)]
pub struct Explode;

/// What a creature says.
#[event]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cry {
    /// It lost this much health.
    Ouch(u32),
    /// It is being destroyed.
    Farewell,
    /// It has summoned this creature.
    Arise(Entity),
}

#[committer]
fn wound(health: &Health, hurts: Facts<Hurt>) -> Commit<Health> {
    match health.0.saturating_sub(hurts.iter().map(|hurt| hurt.0).sum()) {
        0 => Commit::Remove,
        left => Commit::Set(Health(left)),
    }
}

#[reducer(on = Hurt)]
fn complain(entity: Entity, hurt: &Hurt, cries: Publish<Cry>) {
    cries.publish(entity, Cry::Ouch(hurt.0));
}

#[reducer(on = Destroy)]
fn last_words(entity: Entity, cries: Publish<Cry>) {
    cries.publish(entity, Cry::Farewell);
}

#[reducer(on = Summon)]
fn summon(entity: Entity, summon: &Summon, creatures: Spawn<Health>, cries: Publish<Cry>) {
    cries.publish(entity, Cry::Arise(creatures.spawn(Health(summon.0))));
}

#[reducer(on = Banish)]
fn banish(banish: &Banish, destroy: Emit<Destroy>) {
    destroy.emit(banish.0, Destroy);
}

#[reducer(on = Poison)]
fn poison() -> Hurt {
    Hurt(1)
}

#[reducer(each_tick)]
fn bleed(_: &Bleeding) -> Hurt {
    Hurt(1)
}

#[veto(Destroy)]
fn spare(_: &Immortal) -> bool {
    true
}

#[reducer(on = Explode)]
fn explode() {
    panic!("boom");
}
