//! What the player sees, kept up to date by mutations alone.

use std::collections::BTreeMap;

use cascade::{Entity, Output, Simulation, Subscription};

use crate::dungeon::{
    grid::Cell,
    rules::{
        combat::{Health, Species},
        inventory::{Inventory, Pile},
        movement::Position,
        physics::Velocity,
    },
};

/// A copy of one output.
pub struct Mirror<S> {
    subscription: Subscription<S>,
    pub values: BTreeMap<Entity, S>,
}

impl<S: Output + Send> Mirror<S> {
    fn new(sim: &mut Simulation) -> Self {
        Self { subscription: sim.subscribe_from_state(), values: BTreeMap::new() }
    }

    fn update(&mut self) {
        for mutation in self.subscription.read() {
            let entity = mutation.entity();
            match mutation.into_values() {
                (_, Some(next)) => self.values.insert(entity, next),
                (_, None) => self.values.remove(&entity),
            };
        }
    }

    pub fn get(&self, entity: Entity) -> Option<&S> {
        self.values.get(&entity)
    }
}

pub struct Scene {
    pub species: Mirror<Species>,
    pub positions: Mirror<Position>,
    pub healths: Mirror<Health>,
    pub inventories: Mirror<Inventory>,
    pub velocities: Mirror<Velocity>,
    pub piles: Mirror<Pile>,
}

impl Scene {
    pub fn new(sim: &mut Simulation) -> Self {
        Self {
            species: Mirror::new(sim),
            positions: Mirror::new(sim),
            healths: Mirror::new(sim),
            inventories: Mirror::new(sim),
            velocities: Mirror::new(sim),
            piles: Mirror::new(sim),
        }
    }

    pub fn update(&mut self) {
        self.species.update();
        self.positions.update();
        self.healths.update();
        self.inventories.update();
        self.velocities.update();
        self.piles.update();
    }

    /// Where a creature is, if it lives.
    pub fn cell(&self, creature: Entity) -> Option<Cell> {
        self.positions.get(creature).map(|position| position.0)
    }

    pub fn creature_at(&self, cell: Cell) -> Option<Entity> {
        self.positions.values.iter().find(|(_, position)| position.0 == cell).map(|(&creature, _)| creature)
    }
}
