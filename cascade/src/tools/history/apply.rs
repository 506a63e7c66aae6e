//! Makes recorded edits again. Nothing in them is trusted.

use super::{Effect, HistoryError, RecordedTick};
use crate::{
    Entity, SaveError,
    engine::tick::{Published, publish_creations},
    storage::Owned,
    tools::save::{Game, invalid},
    world::{Action, Change, Track, World},
};

/// Makes a track's edits, and adds to `published` the changes, removals and deaths that a commit would.
pub(crate) fn apply(
    Track { changes, mut values }: Track,
    world: &mut World,
    published: &mut Published,
) -> Result<(), SaveError> {
    let facts = world.schema.fact_count as u32;
    for Change { action, entity, of, value } in changes {
        let value = of.zip(value).map(|(number, row)| values.rows(number).duplicate(row));
        let is_alive = world.entities.is_alive(entity);
        match (action, of, value) {
            (Action::Spawn, ..) if world.entities.upcoming(0) == entity => _ = world.spawn(),
            (Action::Destroy, ..) if is_alive && entity != Entity::GLOBAL => {
                world.destroy(entity, |_, _| {});
                published.destroyed.push(entity);
            }
            (Action::SetRelevance(relevance), ..) if is_alive => world.set_relevance(entity, relevance),
            (Action::SetOutput, Some(number), value) if is_alive && number >= facts => {
                set_output(world, published, number - facts, entity, value);
            }
            (Action::SetTimer { due, sequence }, Some(fact), Some(value)) if fact < facts && due >= world.tick => {
                world.set_timer(fact, entity, (due, sequence), value);
            }
            (Action::EndTimer { number }, Some(fact), _) if world.timers.get((fact, number)).is_some() => {
                world.end_timer((fact, number));
            }
            _ => return invalid!("`{action:?}` on {entity} is impossible in tick {}", world.tick),
        }
    }
    Ok(())
}

fn set_output(world: &mut World, published: &mut Published, output: u32, entity: Entity, value: Option<Owned<'_>>) {
    let previous = world.stores[output as usize].table.get(entity.slot());
    if let Some(previous) = previous.filter(|_| !world.newborn.contains(entity.slot())) {
        let changes = &mut published.changes[output as usize];
        if value.is_some() { &mut changes.updated } else { &mut changes.removed }.push_clone(entity, previous);
        published.changed.insert(output);
    }
    match value {
        Some(value) => world.give(output, entity, value),
        None => _ = world.take(output, entity),
    }
}

impl RecordedTick {
    /// Checks that this is the world's next tick.
    pub(crate) fn check_follows(&self, world: &World) -> Result<(), HistoryError> {
        if self.tick == world.tick {
            Ok(())
        } else {
            Err(HistoryError::OutOfStep { recorded: self.tick, simulated: world.tick })
        }
    }
}

impl Effect {
    /// All of the tick's edits, in order. Clears `is_verbatim` if a type is migrated or discarded.
    pub fn edits(&self, game: Game<'_>, is_verbatim: &mut bool) -> Result<Edits, SaveError> {
        Ok(Edits([self.by_host.decode(game, is_verbatim)?, self.by_tick.decode(game, is_verbatim)?]))
    }
}

pub(crate) struct Edits([Track; 2]);

impl Edits {
    /// Does to `world` and `published` what the recorded commit did.
    pub fn commit(self, world: &mut World, published: &mut Published) -> Result<(), SaveError> {
        published.clear();
        let [by_host, by_tick] = self.0;
        apply(by_host, world, published)?;
        // Those were spawns that a failure undid.
        published.destroyed.clear();
        apply(by_tick, world, published)?;
        publish_creations(world, published, true);
        world.tick += 1;
        Ok(())
    }
}
