//! The feature that has moved to cascade.

use bevy_ecs::component::Component;
use cascade::prelude::*;

// No signature names `Thorns`, so it is listed.
cascade::register!(Thorns, strike, prick, wound, die);

#[cascade::schema(crate::combat)]
pub struct Combat;

/// Still a component, so the systems that read it have not changed. One that writes it no longer
/// compiles, and emits a fact instead.
#[output]
#[derive(Component, Clone, Debug)]
#[component(immutable)]
pub struct Health(pub u32);

#[output]
pub struct Strength(pub u32);

/// The damage that an attacker takes.
#[output]
pub struct Thorns(pub u32);

#[fact(bag)]
pub struct Attack {
    pub target: Entity,
}

#[fact(bag)]
pub struct Damage(pub u32);

#[event]
pub struct Slain;

#[reducer(on = Attack)]
fn strike(attack: &Attack, strength: &Strength, damage: Emit<Damage>) {
    damage.emit(attack.target, Damage(strength.0));
}

#[reducer(on = Attack)]
fn prick(attack: &Attack, state: State) -> Option<Damage> {
    state.get::<Thorns>(attack.target).map(|thorns| Damage(thorns.0))
}

#[committer(on = Damage)]
fn wound(health: &mut Health, damage: &Damage) {
    health.0 = health.0.saturating_sub(damage.0);
}

#[reducer(on_change = Health)]
fn die(entity: Entity, health: &Health, slain: Publish<Slain>) -> Option<Destroy> {
    (health.0 == 0).then(|| {
        slain.publish(entity, Slain);
        Destroy
    })
}
