//! What every entry does on the host's side.

use cascade::{Bundle, Entity, Output, Simulation};

/// Entities are spawned in a row, so a handle is arithmetic, as it is for the peers.
#[inline]
pub fn handle(index: u32) -> Entity {
    Entity::from_bits(u64::from(index + 1)).expect("the index is small")
}

#[inline]
pub fn index(entity: Entity) -> u32 {
    entity.slot() - 1
}

/// Spawns the entities and publishes them, since the initial outputs do not count as changes.
pub fn populate<B: Bundle>(mut sim: Simulation, bundles: impl Iterator<Item = B>) -> Simulation {
    for (index, bundle) in (0..).zip(bundles) {
        assert_eq!(sim.spawn(bundle), handle(index));
    }
    sim.tick().expect("an idle tick commits");
    sim
}

/// The new values of `S`, each with its entity's index.
#[inline]
pub fn changes<S: Output>(sim: &Simulation) -> impl Iterator<Item = (u32, &S)> {
    sim.mutations::<S>().filter_map(|change| Some((index(change.entity()), change.next()?)))
}
