//! The world's slots, as a save lists them.

use std::mem;

use super::{Entities, World};
use crate::Entity;

/// The slots that have run out of generations.
pub(crate) fn retired_slots(entities: &Entities) -> impl Iterator<Item = u32> {
    (0..).zip(&entities.generations).filter(|&(_, &generation)| generation == 0).map(|(slot, _)| slot)
}

/// Gives a new world its entities, and the handles that its free slots will give.
///
/// Together the lists must name each slot exactly once, so their length bounds what is allocated.
pub(crate) fn set_slots(world: &mut World, living: &[Entity], free: &[Entity], retired: &[u32]) -> Result<(), String> {
    let count = living.len() + free.len() + retired.len();
    let mut is_named = vec![false; count];
    for slot in living.iter().chain(free).map(|entity| entity.slot()).chain(retired.iter().copied()) {
        match is_named.get_mut(slot as usize).map(|is_named| mem::replace(is_named, true)) {
            Some(false) => {}
            Some(true) => return Err(format!("slot {slot} is listed twice in `entities`, `free` and `retired`")),
            None => return Err(format!("a slot below {slot} is not in `entities`, `free` or `retired`")),
        }
    }
    if !living.contains(&Entity::GLOBAL) {
        return Err(format!("`entities` lacks {}", Entity::GLOBAL));
    }
    if let Some(unused) = free.iter().find(|next| next.generation() == 1) {
        return Err(format!("{unused} is in `free`, but a freed slot gives a later handle, such as {unused}v1"));
    }

    world.entities = Entities::new();
    (world.entities.generations, world.entities.alive) = (vec![0; count], living.len() as u32);
    for &entity in living {
        world.entities.generations[entity.slot() as usize] = entity.generation();
        if entity != Entity::GLOBAL {
            world.living.insert(entity.slot(), true);
        }
    }
    free.iter().for_each(|next| world.entities.release(next.slot(), next.generation() - 1));
    Ok(())
}
