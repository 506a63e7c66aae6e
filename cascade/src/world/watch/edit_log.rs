//! Keeps the edits of one tick, for a recording.

use serde::{Deserialize, Serialize};

use super::Edit;
use crate::{
    Entity, Relevance, Schema,
    storage::{Borrowed, Stacks},
    world::Pending,
};

/// The host's edits and the tick's are kept apart, since a replay applies the first and recomputes the second. The
/// host's edits can all go first: only the firing of timers comes between them, and it touches nothing that they do.
#[derive(Default)]
pub(crate) struct EditLog {
    pub by_host: Track,
    pub by_tick: Track,
    pub is_ticking: bool,
}

#[derive(Default)]
pub(crate) struct Track {
    /// A change names its type by the position among all of the schema's types, and its value by the row in `values`.
    pub changes: Vec<Change<usize>>,
    pub values: Stacks,
}

/// An edit or an input. It is part of the format of recordings.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Change<V> {
    pub action: Action,
    pub entity: Entity,
    /// The type of the output or fact.
    pub of: Option<u32>,
    pub value: Option<V>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Action {
    Spawn,
    Destroy,
    SetRelevance(Relevance),
    /// Without a value, it takes the output away.
    SetOutput,
    SetTimer {
        due: u64,
        sequence: u64,
    },
    EndTimer {
        number: u64,
    },
    Emit,
    Reseed(u64),
    Overwrite,
    /// Among a tick's inputs: the inputs after it belong to a later frame.
    EndFrame,
    /// Among a tick's inputs: the blamed timer or reaction at this position is set again.
    Retry {
        position: u32,
    },
    ResumeTimer {
        number: u64,
        due: u64,
        sequence: u64,
        failures: u32,
    },
    /// Logged among the host's edits, since a replay must apply it before the timers fire.
    PostponeTimer {
        number: u64,
    },
    /// Among a tick's inputs: this timer has fired. Logged only in a tick that has made other timers wait.
    Fire {
        number: u64,
    },
    /// Among a tick's inputs: its `each_tick` budget.
    EachTickBudget {
        entities: u32,
        order: u8,
    },
}

impl EditLog {
    pub(super) fn mark(&self) -> [usize; 2] {
        [self.by_host.changes.len(), self.by_tick.changes.len()]
    }

    pub(super) fn rewind(&mut self, mark: [usize; 2]) {
        for (Track { changes, values }, kept) in [&mut self.by_host, &mut self.by_tick].into_iter().zip(mark) {
            let numbers = changes.drain(kept..).filter_map(|change| change.value.and(change.of));
            numbers.for_each(|number| drop(values.pop(number)));
        }
    }

    pub(super) fn note(&mut self, schema: &Schema, edit: Edit<'_>) {
        let track = if self.is_ticking { &mut self.by_tick } else { &mut self.by_host };
        let of = |output: u32| Some(schema.fact_count as u32 + output);
        match edit {
            Edit::Spawned(entity, _) => track.push(Action::Spawn, entity, None, None),
            Edit::Destroyed(entity, _) => track.push(Action::Destroy, entity, None, None),
            Edit::Relevance { entity, next, .. } => track.push(Action::SetRelevance(next), entity, None, None),
            Edit::Output { output, entity, next, .. } => track.push(Action::SetOutput, entity, of(output), next),
            Edit::Seed { next, .. } => track.push(Action::Reseed(next), Entity::GLOBAL, None, None),
            Edit::TimerSet(timer, value) => {
                let action = Action::SetTimer { due: timer.due, sequence: timer.sequence };
                track.push(action, timer.entity, Some(timer.key.0), Some(value));
            }
            Edit::TimerResumed(Pending { key: (fact, number), entity, due, sequence, failures }, value) => {
                track.push(Action::ResumeTimer { number, due, sequence, failures }, entity, Some(fact), Some(value));
            }
            Edit::TimerPostponed { previous: Pending { key: (fact, number), entity, .. }, .. } => {
                self.by_host.push(Action::PostponeTimer { number }, entity, Some(fact), None);
            }
            Edit::TimerEnded(timer, _) => {
                track.push(Action::EndTimer { number: timer.key.1 }, timer.entity, Some(timer.key.0), None);
            }
        }
    }
}

impl Track {
    pub fn push(&mut self, action: Action, entity: Entity, of: Option<u32>, value: Option<Borrowed<'_>>) {
        let value = of.zip(value).map(|(number, value)| self.values.push(number, entity, value));
        self.changes.push(Change { action, entity, of, value });
    }
}
