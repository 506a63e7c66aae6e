//! The writes of a step, and what is left of them at the end of the tick.

use std::collections::{BTreeMap, BTreeSet};

use cascade::Entity;

use super::{Attempt, Kind, Outputs, Policy, Type, Value, facts::Origin};

/// What the running step will write.
#[derive(Default)]
pub struct Writes {
    pub spawned: Outputs,
    /// `None` removes the output. For a committer with `on =`, this is the running value.
    pub written: BTreeMap<(Entity, Type), Option<Value>>,
    pub destroyed: BTreeSet<Entity>,
    /// Of the spawn that gave an entity an output, and of the calls of its committers.
    pub newest_causes: BTreeMap<(Entity, Type), Origin>,
}

impl Writes {
    pub fn note_cause(&mut self, entity: Entity, output: Type, origin: Origin) {
        let newest = self.newest_causes.entry((entity, output)).or_insert(origin);
        *newest = origin.max(*newest);
    }

    /// Whether it sets a marker, which is a change even if the value is equal.
    pub fn marks(&self, entity: Entity, output: Type) -> bool {
        self.written.get(&(entity, output)).is_some_and(|value| value.as_ref().is_some_and(is_marker))
    }

    pub fn applied_to(&self, outputs: &Outputs) -> Outputs {
        let mut next = outputs.clone();
        next.extend(self.spawned.clone());
        for (&(entity, output), decision) in &self.written {
            let outputs = next.get_mut(&entity).expect("facts for the dead are rejected");
            match decision {
                None => drop(outputs.remove(output)),
                Some(value) if outputs.get(output).is_some_and(|old| is_no_change(old, value)) => {}
                Some(value) => drop(outputs.insert(output, value.clone())),
            }
        }
        next.retain(|entity, _| !self.destroyed.contains(entity));
        next
    }
}

impl Attempt<'_> {
    /// Makes the step's writes, if they pass the unique indexes.
    pub(super) fn write_step(&mut self) {
        let writes = std::mem::take(&mut self.writes);
        let next = writes.applied_to(&self.decisions.outputs);
        for (&(entity, _), cause) in &writes.newest_causes {
            self.last_roots.insert(entity, cause.root);
        }
        self.check_keys(&next);
        self.note_situations(&writes, &next);
        self.note_changes(&writes, &next);
        self.decisions.marked.extend(writes.written.keys().filter(|&&(entity, output)| writes.marks(entity, output)));
        self.decisions.outputs = next;
    }

    /// Puts back each old value to which the tick has returned, since an equal one may differ as `-0.0` does.
    pub(super) fn keep_equal_values(&mut self) {
        for (&entity, outputs) in &mut self.decisions.outputs {
            for value in outputs.values_mut() {
                if let Some(old) = self.world.get(entity, value.ty).filter(|old| is_no_change(old, value)) {
                    *value = old.clone();
                }
            }
        }
    }

    fn note_situations(&mut self, writes: &Writes, next: &Outputs) {
        for &(entity, output) in writes.written.keys() {
            let states = [&self.world.outputs, &self.decisions.outputs, next];
            self.reached.extend(match states.map(|outputs| outputs.get(&entity)?.get(output)) {
                _ if writes.destroyed.contains(&entity) => Some("edited the destroyed"),
                [Some(_), None, Some(_)] => Some("removed and created again"),
                [None, Some(_), None] => Some("created and removed again"),
                [Some(old), Some(between), Some(new)] if old.equals(new) && !old.equals(between) => {
                    Some("a value came back")
                }
                _ => None,
            });
        }
        let is_from_earlier_step =
            |entity| !self.world.outputs.contains_key(entity) && !writes.spawned.contains_key(entity);
        self.reached
            .extend(writes.destroyed.iter().any(is_from_earlier_step).then_some("destroyed an earlier step's spawn"));
    }
}

pub(super) fn is_no_change(old: &Value, new: &Value) -> bool {
    !is_marker(new) && old.equals(new)
}

fn is_marker(output: &Value) -> bool {
    matches!(output.kind, Kind::Output(Policy::Marker))
}
