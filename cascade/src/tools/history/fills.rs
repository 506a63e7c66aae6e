//! Keeps a rebuild's filled-in outputs up to date, since the recording knows nothing of them.

use hashbrown::HashMap;

use crate::{
    Entity, SaveError,
    storage::Owned,
    tools::save::{Catalog, check_unique, complete, give},
    world::{Action, Change, Transaction, World},
};

/// The outputs that were filled in, for each entity.
#[derive(Default)]
pub(crate) struct Fills(HashMap<Entity, Vec<u32>>);

impl Fills {
    pub fn new(filled: &[(Entity, u32)]) -> Self {
        let mut fills = Self::default();
        fills.add(filled);
        fills
    }

    fn add(&mut self, filled: &[(Entity, u32)]) {
        filled.iter().for_each(|&(entity, output)| self.0.entry(entity).or_default().push(output));
    }

    /// Updates the fills after a tick's `changes` have been made. Tells whether anything was filled in.
    pub(super) fn update(
        &mut self,
        changes: &[Change<usize>],
        world: &mut World,
        transaction: &mut Transaction,
        catalog: &Catalog,
    ) -> Result<bool, SaveError> {
        let mut touched = world.births.clone();
        for &Change { action, entity, of, .. } in changes {
            match action {
                Action::Destroy => _ = self.0.remove(&entity),
                Action::SetOutput => {
                    // From here on the recording sets this output, so it no longer counts as filled in.
                    let is_other = |&output: &u32| Some(world.schema.fact_count as u32 + output) != of;
                    self.0.get_mut(&entity).into_iter().for_each(|outputs| outputs.retain(is_other));
                    touched.push(entity);
                }
                _ => {}
            }
        }
        touched.iter().for_each(|&entity| self.remove_needless(entity, world, transaction));
        let filled = complete(catalog, world, &touched, |world, output, entity, value| {
            fill_in(world, transaction, output, entity, value)
        })?;
        self.add(&filled);
        Ok(!filled.is_empty())
    }

    /// Removes the entity's filled-in outputs that no recorded output requires any more, directly or indirectly.
    fn remove_needless(&mut self, entity: Entity, world: &mut World, transaction: &mut Transaction) {
        let Some(filled) = self.0.get_mut(&entity).filter(|_| world.entities.is_alive(entity)) else { return };
        let mut unvisited = Vec::from_iter(world.outputs_of(entity).filter(|output| !filled.contains(output)));
        let mut needless = std::mem::take(filled);
        while let Some(output) = unvisited.pop() {
            for required in world.schema.outputs()[output as usize].info.required() {
                let is_required = |output: &mut u32| Some(*output as usize) == world.schema.number_of(required);
                for output in needless.extract_if(.., is_required) {
                    filled.push(output);
                    unvisited.push(output);
                }
            }
        }
        for output in needless {
            if world.newborn.contains(entity.slot()) {
                world.revoke(output, entity);
            } else {
                transaction.remove(world, output, entity);
            }
        }
    }
}

fn fill_in(
    world: &mut World,
    transaction: &mut Transaction,
    output: u32,
    entity: Entity,
    value: Owned<'_>,
) -> Result<(), SaveError> {
    if world.newborn.contains(entity.slot()) {
        return give(world, output, entity, value);
    }
    check_unique(world, output, entity, value.borrow()).map(|()| transaction.create(world, output, entity, value))
}
