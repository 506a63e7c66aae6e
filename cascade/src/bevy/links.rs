//! Which Bevy entity stands for which entity of the simulation.

use std::collections::BTreeMap;

use bevy_ecs::{entity::EntityHashMap, lifecycle::HookContext, prelude::*, world::DeferredWorld};

use crate::State;

/// Marks a Bevy entity that stands for an entity of the simulation.
///
/// When a tick destroys that entity, this one is despawned. Despawning this one, or removing the
/// component, queues [`Destroy`](crate::Destroy) for the next tick.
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
    if let Some(mut links) = world.get_resource_mut::<Links>() {
        links.abandon(context.entity);
    }
}

/// A link lasts until the simulation's entity is dead, even if Bevy's is despawned before. So the
/// last mutations and events still name the Bevy entity, and do not get a new one.
#[derive(Resource, Default)]
pub(super) struct Links {
    /// Ordered, so that entities are despawned in the same order in every run.
    entities: BTreeMap<crate::Entity, Entity>,
    handles: EntityHashMap<crate::Entity>,
    /// Those that Bevy has let go of, and that have yet to get their `Destroy`.
    pub abandoned: Vec<crate::Entity>,
    /// Those that this step's messages have linked. An event can name an entity that died long ago.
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
        // A restore undoes spawns, and their handles are then given out again.
        self.unlink(handle, commands);
        self.entities.insert(handle, entity);
        self.handles.insert(entity, handle);
        commands.queue(move |world: &mut World| match world.get_entity_mut(entity) {
            Ok(mut entity) => _ = entity.insert(Linked(handle)),
            Err(_) => world.resource_mut::<Self>().abandon(entity),
        });
    }

    /// Looks at the `destroyed`, or at every link if there is no telling who has died.
    pub fn despawn_dead(&mut self, destroyed: Option<&[crate::Entity]>, state: State<'_>, commands: &mut Commands) {
        let mut dead = std::mem::take(&mut self.newly_named);
        match destroyed {
            Some(destroyed) => dead.extend(destroyed),
            None => dead.extend(self.entities.keys()),
        }
        dead.retain(|&handle| !state.is_alive(handle));
        dead.into_iter().for_each(|handle| self.unlink(handle, commands));
    }

    fn abandon(&mut self, entity: Entity) {
        self.abandoned.extend(self.handle(entity));
    }

    fn unlink(&mut self, handle: crate::Entity, commands: &mut Commands) {
        let Some(entity) = self.entities.remove(&handle) else { return };
        self.handles.remove(&entity);
        self.abandoned.retain(|&abandoned| abandoned != handle);
        commands.queue(move |world: &mut World| {
            if world.get::<Linked>(entity).is_some() {
                world.despawn(entity);
            }
        });
    }
}
