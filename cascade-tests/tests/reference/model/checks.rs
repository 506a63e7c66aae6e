//! The unique indexes, which each step must pass, and the invariants, which the end of the tick must.

use std::cell::RefCell;

use cascade::Entity;

use super::{
    Attempt, Fault, FaultKind, Outputs, Rule, Site, Type, Value,
    call::{Call, Subject},
    facts::Origin,
    index::{Key, unique_keys},
};

impl Attempt<'_> {
    pub(super) fn check_keys(&mut self, next: &Outputs) {
        for (&entity, outputs) in next {
            for output in outputs.values() {
                unique_keys(output).for_each(|key| self.check_key(next, entity, output.ty, key));
            }
        }
    }

    pub(super) fn check_invariants(&mut self, invariants: &[&Rule]) {
        let (next, mutations) = (self.decisions.outputs.clone(), self.world.mutations(&self.decisions));
        for rule in invariants {
            for &entity in next.keys() {
                let changes = |output: &Type| mutations.get(output).into_iter().flatten().any(|it| it.entity == entity);
                if rule.names.iter().any(changes) {
                    self.check_invariant(&next, rule, entity);
                }
            }
        }
    }

    /// Of three or more entities with one key, the engine may report any two.
    fn check_key(&mut self, next: &Outputs, entity: Entity, output: Type, key: &Key) {
        let old = self.decisions.outputs.get(&entity).and_then(|outputs| outputs.get(output));
        if old.is_some_and(|old| old.keys.contains(key)) {
            return;
        }
        let holder = key.holders(&self.decisions.outputs).pop();
        let rivals = Vec::from_iter(key.holders(next).into_iter().filter(|&rival| rival != entity));
        if let (Some(holder), []) = (holder, &rivals[..]) {
            let had_key = |value: &Value| unique_keys(value).any(|key| key.holders(next) == [holder]);
            let is_swap = old.is_some_and(had_key);
            self.reached.insert(if is_swap { "swapped keys" } else { "took a key that was given up" });
        }
        for rival in rivals {
            let root = self.last_roots.get(&entity).copied();
            self.faults.push(Fault { kind: FaultKind::Clash, site: Site::Pair([rival, entity]), root });
        }
    }

    fn check_invariant(&mut self, next: &Outputs, rule: &Rule, entity: Entity) {
        // An invariant starts no chain, so nothing reads this origin.
        let subject = &Subject::new(entity, Origin { root: 0, cause: None });
        let effects = RefCell::default();
        if (rule.body)(Call { attempt: self, outputs: next, rule, subject, batch: &[], effects: &effects }).is_none() {
            return;
        }
        self.counts.calls += 1;
        if let Some(kind) = effects.into_inner().fault {
            let root = self.last_roots.get(&entity).copied();
            self.faults.push(Fault { kind, site: Site::Call(rule.name, Some(entity)), root });
        }
    }
}
