//! Which Bevy entity stands for which entity of the simulation.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

use bevy_ecs::{entity::EntityHashMap, lifecycle::HookContext, prelude::*, world::DeferredWorld};

use super::bridge::Bridge;
use crate::{Simulation, State, simulation::Jump};

/// Marks a Bevy entity that stands for an entity of the simulation.
///
/// The Bevy entity is despawned when a tick destroys the simulation's entity, or when a load, a restore or a new game
/// removes it. Despawning the Bevy entity, or removing this component, queues [`Destroy`](crate::Destroy) for the next
/// tick.
// Not `Clone`, so that Bevy leaves it out when it clones an entity.
#[derive(Component, Debug)]
#[component(immutable, on_remove = on_remove)]
pub struct Linked(crate::Entity);

impl Linked {
    /// The entity as rules know it.
    pub fn handle(&self) -> crate::Entity {
        self.0
    }
}

fn on_remove(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut bridge) = world.get_resource_mut::<Bridge>() {
        bridge.release(context.entity);
    }
}

/// A link lasts until the simulation's entity is dead, even if Bevy's is despawned before. So the
/// last mutations and events still name the Bevy entity, and do not get a new one.
#[derive(Default)]
pub(super) struct Links {
    /// Ordered, so that entities are despawned in the same order in every run.
    entities: BTreeMap<crate::Entity, Entity>,
    handles: EntityHashMap<crate::Entity>,
    /// The links that Bevy has let go of, each with the simulation's next tick number at that time.
    released: BTreeMap<crate::Entity, u64>,
    /// The released entities whose `Destroy` a full queue has refused. Each fixed step tries again.
    pub refused: Vec<crate::Entity>,
    /// The links that a jump has ended. They are kept until the relays have reported their end.
    retired: BTreeMap<crate::Entity, Entity>,
    /// The Bevy entities of ended links. After two jumps, one handle may have had several.
    leaving: Vec<Entity>,
    /// The handles that the relays have linked in this fixed step. They may be dead already: an event can name an
    /// entity that died long ago.
    newly_named: Vec<crate::Entity>,
}

impl Links {
    pub fn entity(&self, handle: crate::Entity) -> Option<Entity> {
        self.entities.get(&handle).copied()
    }

    pub fn handle(&self, entity: Entity) -> Option<crate::Entity> {
        self.handles.get(&entity).copied()
    }

    pub fn entity_or_spawn(&mut self, handle: crate::Entity, commands: &mut Commands) -> Entity {
        self.entity(handle).unwrap_or_else(|| {
            let entity = commands.spawn_empty().id();
            self.link(handle, entity, commands);
            self.newly_named.push(handle);
            entity
        })
    }

    pub fn link(&mut self, handle: crate::Entity, entity: Entity, commands: &mut Commands) {
        self.entities.insert(handle, entity);
        self.handles.insert(entity, handle);
        commands.queue(move |world: &mut World| match world.get_entity_mut(entity) {
            Ok(mut entity) => _ = entity.insert(Linked(handle)),
            Err(_) => world.resource_mut::<Bridge>().release(entity),
        });
    }

    /// Notes that Bevy has let go of `entity`, and gives its handle if it is linked.
    pub fn release(&mut self, entity: Entity, tick: u64) -> Option<crate::Entity> {
        let handle = self.handle(entity)?;
        self.released.insert(handle, tick);
        Some(handle)
    }

    /// Ends the links that are wrong after `jump`. If the entity is still alive, the relays give it a new link.
    pub fn retire(&mut self, jump: &Jump, simulation: &Simulation) {
        let ended: Vec<_> = match jump {
            Jump::Restored { tick, undone } => {
                // The restore has dropped the `Destroy` of each despawn that came after the snapshot.
                let queued = BTreeSet::from_iter(simulation.queued_destroys());
                let revived = self.released.iter().filter(|&(handle, at)| at >= tick && !queued.contains(handle));
                revived.map(|(handle, _)| handle).chain(undone).copied().collect()
            }
            _ => self.entities.keys().copied().collect(),
        };
        for handle in ended {
            if let Some(entity) = self.unlink(handle) {
                self.retired.entry(handle).or_insert(entity);
            }
        }
    }

    pub fn retired(&self) -> &BTreeMap<crate::Entity, Entity> {
        &self.retired
    }

    /// Despawns the Bevy entities of retired links and of dead entities. It checks the entities in `destroyed`, or
    /// every link if that is `None` because the deaths are not known.
    pub fn despawn_dead(&mut self, destroyed: Option<&[crate::Entity]>, state: State<'_>, commands: &mut Commands) {
        let mut dead = mem::take(&mut self.newly_named);
        match destroyed {
            Some(destroyed) => dead.extend(destroyed),
            None => dead.extend(self.entities.keys()),
        }
        dead.retain(|&handle| !state.is_alive(handle));
        dead.into_iter().for_each(|handle| _ = self.unlink(handle));
        self.retired.clear();
        for entity in self.leaving.drain(..) {
            commands.queue(move |world: &mut World| {
                let is_linked_again = world.resource::<Bridge>().handle(entity).is_ok();
                if world.get::<Linked>(entity).is_some() && !is_linked_again {
                    world.despawn(entity);
                }
            });
        }
    }

    fn unlink(&mut self, handle: crate::Entity) -> Option<Entity> {
        let entity = self.entities.remove(&handle)?;
        self.handles.remove(&entity);
        if self.released.remove(&handle).is_some() {
            self.refused.retain(|&refused| refused != handle);
        }
        self.leaving.push(entity);
        Some(entity)
    }
}
