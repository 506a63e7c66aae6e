//! Makes recorded edits again. Nothing in them is trusted.

use super::{Effect, Fills, HistoryError, RecordedTick};
use crate::{
    Entity, SaveError,
    tools::save::{Catalog, Game, invalid},
    world::{Action, Change, Pending, Track, Transaction, World},
};

/// Makes a track's edits: those of a tick in its `transaction`, and without one the host's.
pub(crate) fn apply(
    Track { changes, mut values }: Track,
    world: &mut World,
    mut transaction: Option<&mut Transaction>,
) -> Result<(), SaveError> {
    let facts = world.schema.fact_count as u32;
    for Change { action, entity, of, value } in changes {
        let value = of.zip(value).map(|(number, row)| values.rows(number).duplicate(row));
        let is_alive = world.entities.is_alive(entity);
        let is_newborn = is_alive && world.newborn.contains(entity.slot());
        // An error has handed a stack back.
        let is_stack = transaction.is_none() && is_alive && of == world.schema.waiting_output().map(|it| facts + it);
        match (action, of, value, transaction.as_deref_mut()) {
            (Action::Spawn, ..) if world.entities.upcoming(0) == entity => _ = world.spawn(),
            (Action::Destroy, .., Some(transaction)) if is_alive && entity != Entity::GLOBAL => {
                transaction.destroy(world, entity);
                world.panics.raise();
            }
            // An error has undone a spawn of the host's.
            (Action::Destroy, ..) if is_newborn && entity != Entity::GLOBAL => _ = world.take_back(entity),
            (Action::Reseed(seed), ..) => world.set_seed(seed),
            (Action::SetRelevance(relevance), ..) if is_alive => world.set_relevance(entity, relevance),
            (Action::SetOutput, Some(number), value, _) if (is_newborn || is_stack) && number >= facts => match value {
                Some(value) => world.give(number - facts, entity, value),
                None => world.revoke(number - facts, entity),
            },
            (Action::SetOutput, Some(number), value, Some(transaction)) if is_alive && number >= facts => {
                transaction.set(world, number - facts, entity, value);
                world.panics.raise();
            }
            (Action::SetTimer { due, sequence }, Some(fact), Some(value), _) if fact < facts && due >= world.tick => {
                world.add_timer(fact, entity, (due, sequence), value);
            }
            (Action::ResumeTimer { number, due, sequence, failures }, Some(fact), Some(value), _)
                if fact < facts && due > world.tick && world.timers.get((fact, number)).is_none() =>
            {
                world.resume_timer(Pending { key: (fact, number), entity, due, sequence, failures }, value);
            }
            (Action::PostponeTimer { number }, Some(fact), ..) if world.postpone_timer((fact, number)).is_some() => {}
            (Action::EndTimer { number }, Some(fact), ..) if world.timers.get((fact, number)).is_some() => {
                world.end_timer((fact, number));
            }
            _ => return invalid!("`{action:?}` on {entity} is impossible in tick {}", world.tick),
        }
    }
    Ok(())
}

/// Checks that `record` is of the world's next tick.
pub(crate) fn check_follows(record: &RecordedTick, world: &World) -> Result<(), HistoryError> {
    if record.tick == world.tick {
        Ok(())
    } else {
        Err(HistoryError::OutOfStep { recorded: record.tick, simulated: world.tick })
    }
}

/// All of a tick's edits, in order.
pub(crate) struct Edits([Track; 2]);

impl Edits {
    /// Clears `is_verbatim` unless the values hash as they did.
    pub fn decode(effect: &Effect, game: Game<'_>, is_verbatim: &mut bool) -> Result<Self, SaveError> {
        Ok(Self([effect.by_host.decode(game, is_verbatim)?, effect.by_tick.decode(game, is_verbatim)?]))
    }

    /// Makes the edits, and leaves the transaction ready to commit. Tells whether an output was filled in.
    pub fn write(
        self,
        world: &mut World,
        transaction: &mut Transaction,
        catalog: &Catalog,
        fills: &mut Fills,
    ) -> Result<bool, SaveError> {
        let [by_host, by_tick] = self.0;
        apply(by_host, world, None)?;
        transaction.allow_repeats();
        let changes = by_tick.changes.clone();
        let filled =
            apply(by_tick, world, Some(transaction)).and_then(|()| fills.update(&changes, world, transaction, catalog));
        let has_filled = filled.inspect_err(|_| transaction.roll_back(world))?;
        transaction.settle(world);
        Ok(has_filled)
    }
}
