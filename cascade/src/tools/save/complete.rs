//! Finds the outputs that loaded entities require and lack, and fills them in.

use super::{Catalog, SaveError, catalog::number_of, read::give};
use crate::{Entity, State, schema::TypeInfo, storage::Rows, world::World};

/// `entity` has `output`, and lacks `required`.
struct Gap {
    entity: Entity,
    output: &'static TypeInfo,
    required: &'static TypeInfo,
}

/// Gives these entities what their outputs require. Tells whether they lacked anything.
pub(crate) fn complete(catalog: &Catalog, world: &mut World, entities: &[Entity]) -> Result<bool, SaveError> {
    let mut has_filled = false;
    // What is filled in may require more. Each round gives an entity one more output, so it ends.
    while let Some((fill, mut lacking)) = catalog.fills.iter().find_map(|fill| {
        let gaps = gaps(world, entities, |required| required.shape.id() == fill.info.shape.id());
        let lacking = Vec::from_iter(gaps.map(|gap| gap.entity));
        (!lacking.is_empty()).then_some((fill, lacking))
    }) {
        let output = store_of(world, fill.info).ok_or_else(|| SaveError::NotInSchema(fill.info.name.to_string()))?;
        lacking.sort_unstable_by_key(|entity| entity.slot());
        lacking.dedup();
        let mut scratch = Rows::new(&fill.info.shape);
        for entity in lacking {
            (fill.make)(entity, State { world }, &mut scratch);
            give(world, output as u32, entity, scratch.pop().expect("a fill makes a value").1)?;
        }
        has_filled = true;
    }
    check_complete(catalog, world, entities).map(|()| has_filled)
}

/// Checks that these entities lack nothing that loading could not fill in.
pub(super) fn check_complete(catalog: &Catalog, world: &World, entities: &[Entity]) -> Result<(), SaveError> {
    let first = gaps(world, entities, |required| !catalog.can_fill(required)).next();
    first.map_or(Ok(()), |Gap { entity, output, required }| {
        Err(SaveError::Incomplete { entity, output: output.name.to_string(), required: required.name.to_string() })
    })
}

fn store_of(world: &World, output: &TypeInfo) -> Option<usize> {
    number_of(&world.schema, output).map(|number| number as usize - world.schema.fact_count)
}

fn gaps(world: &World, entities: &[Entity], is_wanted: impl Fn(&TypeInfo) -> bool) -> impl Iterator<Item = Gap> {
    let outputs = world.schema.outputs().iter().map(|output| output.info).enumerate();
    let pairs = outputs.flat_map(|(store, output)| output.required().map(move |required| (store, output, required)));
    pairs.filter(move |(_, _, required)| is_wanted(required)).flat_map(move |(store, output, required)| {
        let has = |store: usize, entity: Entity| world.stores[store].table.contains(entity.slot());
        let required_store = store_of(world, required);
        let holders = entities.iter().filter(move |&&entity| world.entities.is_alive(entity) && has(store, entity));
        let lacking = holders.filter(move |&&entity| !required_store.is_some_and(|store| has(store, entity)));
        lacking.map(move |&entity| Gap { entity, output, required })
    })
}
