//! The changes that `on_change` rules run for. Each is filed as a fact, under the type of its output.

use cascade::Entity;

use super::{Attempt, Outputs, Root, Rule, Schedule, Type, Value, facts::Origin, writes::Writes};

impl Attempt<'_> {
    /// The outputs of the host's spawns.
    pub(super) fn note_spawns(&mut self) {
        for (&root, source) in &self.roots.by_age {
            if let Root::Spawn(entity) = *source {
                let outputs = self.world.outputs[&entity].values();
                self.changes.extend(outputs.map(|value| (entity, value.clone(), Origin { root, cause: None })));
            }
        }
        self.before_step = self.world.published.clone();
    }

    /// What the step's `writes` change, if they lead to `next`.
    pub(super) fn note_changes(&mut self, writes: &Writes, next: &Outputs) {
        self.before_step = self.decisions.outputs.clone();
        self.before_step.retain(|entity, _| next.contains_key(entity));
        for (&(entity, output), &origin) in &writes.newest_causes {
            let Some(held) = next.get(&entity) else { continue };
            let [old, new] = [self.before_step.get(&entity).and_then(|held| held.get(output)), held.get(output)];
            if old != new || writes.marks(entity, output) {
                self.changes.extend(new.or(old).map(|value| (entity, value.clone(), origin)));
            }
        }
    }

    /// Takes the noted changes that some rule wants.
    pub(super) fn take_changes(&mut self, schedule: &Schedule) -> Vec<(Entity, Value, Origin)> {
        let (mut changes, rules) = (std::mem::take(&mut self.changes), schedule.rules());
        changes.retain(|(entity, value, _)| {
            let is_removal = !self.decisions.outputs[entity].contains_key(value.ty);
            rules.iter().any(|rule| wants(rule, value.ty, is_removal))
        });
        changes
    }
}

fn wants(rule: &Rule, output: Type, is_removal: bool) -> bool {
    let is_woken = rule.trigger() == Some(output) && !(is_removal && rule.needs.contains(&output));
    rule.is_on_change && (is_woken || rule.looks_back.contains(&output))
}
