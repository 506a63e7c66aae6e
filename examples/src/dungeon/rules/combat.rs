//! Blows, counter-blows and death, all in the tick of the attack.
//!
//! The blows of a tick land together in its first step, so two creatures can kill each other. They die
//! in the second, where [`inventory`](super::inventory) sees the `Destroy` and drops what they carry.

use cascade::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    inventory::{Inventory, Item},
    movement::Position,
};
use crate::dungeon::grid::Offset;

cascade::register!(aim, counter, land, wound, die);

const SWORD_BONUS: u32 = 3;

/// What a creature is.
#[output]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Species {
    /// The player, who strikes only when told to.
    Hero,
    /// A weak monster.
    Goblin,
    /// A strong one.
    Orc,
}

impl Species {
    /// What it is born with.
    pub fn health(self) -> Health {
        match self {
            Self::Hero => Health(20),
            Self::Goblin => Health(5),
            Self::Orc => Health(12),
        }
    }

    fn strength(self) -> u32 {
        match self {
            Self::Hero => 3,
            Self::Goblin => 2,
            Self::Orc => 4,
        }
    }
}

/// How much damage kills the creature.
#[output(affected_by = Damage)]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Health(pub u32);

/// Input: strike whoever stands one cell this way when the tick begins.
#[fact(set)]
#[derive(Serialize, Deserialize)]
pub struct Attack(pub Offset);

/// The creature strikes at this one. Equal facts collapse, and that is the rule of the game: one
/// blow for each foe in a tick, be it an attack, a counter or both.
#[fact(set)]
struct Strike(Entity);

/// A bag, or two goblins' equal blows would count as one.
#[fact(bag)]
struct Damage(u32);

/// The creature has died in this tick.
#[event]
#[derive(Serialize, Deserialize)]
pub struct Slain;

#[reducer(on = Attack)]
fn aim(attack: &Attack, at: &Position, state: State) -> Option<Strike> {
    state.index(Position::BY_VALUE).get(&(at.0 + attack.0)).map(Strike)
}

/// A monster strikes back. The rule feeds itself, and a brawl of two monsters still ends: the
/// answer to the counter is the first blow again, which is a duplicate.
#[reducer(on = Strike)]
fn counter(attacker: Entity, &Strike(target): &Strike, state: State, strike: Emit<Strike>) {
    if state.get::<Species>(target) != Some(&Species::Hero) {
        strike.emit(target, Strike(attacker));
    }
}

#[reducer(on = Strike)]
fn land(&Strike(target): &Strike, species: &Species, inventory: &Inventory, damage: Emit<Damage>) {
    let is_armed = inventory.0[0].is_some_and(|stack| stack.item == Item::Sword);
    damage.emit(target, Damage(species.strength() + if is_armed { SWORD_BONUS } else { 0 }));
}

#[committer(on = Damage)]
fn wound(health: &mut Health, damage: &Damage) {
    health.0 = health.0.saturating_sub(damage.0);
}

#[reducer(on_change = Health)]
fn die(creature: Entity, health: &Health, slain: Publish<Slain>) -> Option<Destroy> {
    if health.0 > 0 {
        return None;
    }
    slain.publish(creature, Slain);
    Some(Destroy)
}
