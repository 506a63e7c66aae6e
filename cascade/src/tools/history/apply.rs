//! Makes recorded edits again. Nothing in them is trusted.

use std::mem::MaybeUninit;

use super::{Effect, Fills, HistoryError, RecordedTick};
use crate::{
    Entity, Relevance, SaveError,
    schema::Data,
    storage::Owned,
    tools::save::{Catalog, Game, invalid},
    world::{Action, Change, Pending, Track, Transaction, World},
};

/// Makes a track's edits. With a `transaction` they are a tick's edits, and without one they are the host's.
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
            // An error has undone one of the host's spawns.
            (Action::Destroy, ..) if is_newborn && entity != Entity::GLOBAL => _ = world.take_back(entity),
            (Action::Reseed(seed), ..) => world.set_seed(seed),
            (Action::SetRelevance(relevance), .., transaction) if is_alive => match world.relevance_output() {
                None => world.set_relevance(entity, relevance),
                // The game has made `Relevance` an output since the recording.
                Some(output) => {
                    if let Some(transaction) = transaction.filter(|_| !world.schema.is_derived(output)) {
                        let place = &mut MaybeUninit::uninit();
                        transaction.set(
                            world,
                            output,
                            entity,
                            Some(Owned::new(place, relevance, &Relevance::INFO.shape)),
                        );
                    }
                }
            },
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

fn sets_relevance(change: &Change<usize>) -> bool {
    matches!(change.action, Action::SetRelevance(_))
}

/// Checks that `record` is for the world's next tick.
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
    /// Decodes the edits. Clears `is_verbatim` unless the values hash as they did when they were recorded.
    pub fn decode(effect: &Effect, game: Game<'_>, is_verbatim: &mut bool) -> Result<Self, SaveError> {
        let tracks = [effect.by_host.decode(game, is_verbatim)?, effect.by_tick.decode(game, is_verbatim)?];
        *is_verbatim &=
            game.schema.number_of(Relevance::INFO).is_none() || !tracks[0].changes.iter().any(sets_relevance);
        Ok(Self(tracks))
    }

    /// Makes the edits, and leaves the transaction ready to commit. Tells whether an output was filled in.
    pub fn write(
        self,
        world: &mut World,
        transaction: &mut Transaction,
        catalog: &Catalog,
        fills: &mut Fills,
    ) -> Result<bool, SaveError> {
        let [by_host, mut by_tick] = self.0;
        let is_output = world.relevance_output().is_some();
        let relevances = Vec::from_iter(by_host.changes.iter().copied().filter(|it| is_output && sets_relevance(it)));
        apply(by_host, world, None)?;
        // Only a tick writes an output.
        by_tick.changes.splice(..0, relevances.into_iter().filter(|change| world.entities.is_alive(change.entity)));
        transaction.allow_repeats();
        let changes = by_tick.changes.clone();
        let filled =
            apply(by_tick, world, Some(transaction)).and_then(|()| fills.update(&changes, world, transaction, catalog));
        let has_filled = filled.inspect_err(|_| transaction.roll_back(world))?;
        transaction.settle(world);
        world.timers.has_late |= world.timers.any_due(world.tick);
        Ok(has_filled)
    }
}
