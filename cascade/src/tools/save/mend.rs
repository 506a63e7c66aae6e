//! Judges a loaded world by the game's invariants, and has the builder mend it.

use super::{Catalog, SaveError, catalog::Mend, complete, complete::store_of, read::give, saveable::is_unsaved};
use crate::{
    Commit, State,
    engine::{Engine, Invariant, Violation},
    storage::Rows,
    world::World,
};

/// Works out the derived values, runs the mends, and refuses a world that the game's ticks could not have made.
pub(crate) fn mend(catalog: &Catalog, engine: &Engine, world: &mut World) -> Result<(), SaveError> {
    engine.derive_all(world).map_err(SaveError::Underivable)?;
    let invariants = Invariant::all(&world.schema);
    let mends = catalog.mends.iter().map(|mend| Ok((store_of(world, mend.info)?, mend)));
    let mends: Vec<_> = mends.collect::<Result<_, SaveError>>()?;
    if invariants.is_empty() {
        return Ok(());
    }
    let (mut judge, mut mended) = (engine.judge(&world.schema), Vec::new());
    for invariant in &invariants {
        for &(output, mend) in mends.iter().filter(|(output, _)| invariant.outputs.contains(output)) {
            // Judge one entity at a time, since mending an entity may also mend the next.
            for entity in invariant.subjects(world) {
                if let Some(violation) = judge.violation(world, invariant, entity) {
                    apply(mend, world, output, &violation)?;
                    mended.push(entity);
                }
            }
        }
    }
    complete(catalog, world, &mended, give)?;
    world.set_births(&world.births.clone());
    if !mended.is_empty() {
        engine.derive_all(world).map_err(SaveError::Underivable)?;
    }

    // Check only local invariants on saved outputs. The game itself can save a state that breaks any other invariant,
    // and such a save must load.
    let is_saved = |&output: &u32| !is_unsaved(world.schema.outputs()[output as usize].info);
    let mut violations = Vec::new();
    for invariant in invariants.iter().filter(|invariant| invariant.is_local && invariant.outputs.iter().all(is_saved))
    {
        // The next tick judges the host's new spawns.
        violations.extend(judge.violations(world, invariant).filter(|it| !world.newborn.contains(it.entity.slot())));
    }
    if violations.is_empty() { Ok(()) } else { Err(SaveError::Violations(violations)) }
}

fn apply(mend: &Mend, world: &mut World, output: u32, violation: &Violation) -> Result<(), SaveError> {
    let mut scratch = Rows::new(&mend.info.shape);
    if (mend.decide)(violation, State { world }, &mut scratch) != Commit::Keep {
        world.revoke(output, violation.entity);
    }
    scratch.pop().map_or(Ok(()), |(_, value)| give(world, output, violation.entity, value))
}
