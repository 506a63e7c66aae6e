//! Finds the outputs that loaded entities require and lack, and fills them in.

use super::{Catalog, SaveError, catalog::number_of};
use crate::{
    Entity, State,
    schema::TypeInfo,
    storage::{Owned, Rows},
    world::World,
};

/// `entity` has `output`, and lacks `required`.
struct Gap {
    entity: Entity,
    output: &'static TypeInfo,
    required: &'static TypeInfo,
}

/// Fills in the outputs that these entities require and lack, passing each value to `give`. Returns an entity and an
/// output for each value that was filled in.
pub(crate) fn complete(
    catalog: &Catalog,
    world: &mut World,
    entities: &[Entity],
    mut give: impl FnMut(&mut World, u32, Entity, Owned<'_>) -> Result<(), SaveError>,
) -> Result<Vec<(Entity, u32)>, SaveError> {
    let mut filled = Vec::new();
    // A filled-in output may require more. Each round gives an entity one more output, so the loop ends.
    while let Some((fill, mut lacking)) = catalog.fills.iter().find_map(|fill| {
        let gaps = gaps(world, entities, |required| required.shape.id() == fill.info.shape.id());
        let lacking = Vec::from_iter(gaps.map(|gap| gap.entity));
        (!lacking.is_empty()).then_some((fill, lacking))
    }) {
        let output = store_of(world, fill.info)?;
        lacking.sort_unstable_by_key(|entity| entity.slot());
        lacking.dedup();
        let mut scratch = Rows::new(&fill.info.shape);
        for entity in lacking {
            (fill.make)(entity, State { world }, &mut scratch);
            give(world, output, entity, scratch.pop().expect("a fill makes a value").1)?;
            filled.push((entity, output));
        }
    }
    let first = gaps(world, entities, |_| true).next();
    first.map_or(Ok(filled), |Gap { entity, output, required }| {
        Err(SaveError::Incomplete { entity, output: output.name.to_string(), required: required.name.to_string() })
    })
}

pub(super) fn store_of(world: &World, output: &TypeInfo) -> Result<u32, SaveError> {
    let number = number_of(&world.schema, output).ok_or_else(|| SaveError::NotInSchema(output.name.to_string()))?;
    Ok(number - world.schema.fact_count as u32)
}

fn gaps(world: &World, entities: &[Entity], is_wanted: impl Fn(&TypeInfo) -> bool) -> impl Iterator<Item = Gap> {
    let outputs = world.schema.outputs().iter().map(|output| output.info).enumerate();
    let pairs = outputs.flat_map(|(store, output)| output.required().map(move |required| (store, output, required)));
    pairs.filter(move |(_, _, required)| is_wanted(required)).flat_map(move |(store, output, required)| {
        let has = |store: usize, entity: Entity| world.stores[store].table.contains(entity.slot());
        let required_store = store_of(world, required).ok();
        let holders = entities.iter().filter(move |&&entity| world.entities.is_alive(entity) && has(store, entity));
        let lacking = holders.filter(move |&&entity| !required_store.is_some_and(|store| has(store as usize, entity)));
        lacking.map(move |&entity| Gap { entity, output, required })
    })
}
