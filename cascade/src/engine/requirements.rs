//! Checks that, after the last step, each entity has the outputs that its other outputs `requires`.

use hashbrown::HashSet;

use super::{
    Flow, Hook, Trace,
    failure::{Culprits, Fault},
};
use crate::{
    Cause, Entity, Schema,
    schema::TypeInfo,
    world::{Transaction, World},
};

/// By output, the requirements in which it is the requiring or the required output. Empty if the schema has none.
pub(super) struct Requirements(Vec<Vec<Requirement>>);

#[derive(Clone, Copy)]
struct Requirement {
    output: u32,
    /// `None` if the schema does not know the required output, so that no entity has it.
    required: Option<u32>,
    required_info: &'static TypeInfo,
}

/// An entity that fails a requirement, because the output `changed` was created or removed.
struct Gap {
    entity: Entity,
    requirement: Requirement,
    changed: u32,
}

impl Requirements {
    pub fn new(schema: &Schema) -> Self {
        let mut by_output = Vec::new();
        for (output, linked) in (0..).zip(schema.outputs()) {
            for required_info in linked.info.required() {
                let required = schema.number_of(required_info).map(|number| number as u32);
                by_output.resize(schema.output_count, Vec::new());
                for side in required.into_iter().chain([output]) {
                    by_output[side as usize].push(Requirement { output, required, required_info });
                }
            }
        }
        Self(by_output)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn check(&self, transaction: &Transaction, world: &World, hook: &mut impl Hook) -> Flow {
        let gaps = if self.is_empty() { Vec::new() } else { self.find_gaps(transaction, world) };
        if gaps.is_empty() {
            return Ok(());
        }
        let calls = calls_of(hook.trace());
        hook.fail(|| gaps.into_iter().map(|gap| gap.into_fault(&world.schema, &calls)))
    }

    /// A spawn always meets its requirements, so only a creation or a removal can open a gap.
    fn find_gaps(&self, transaction: &Transaction, world: &World) -> Vec<Gap> {
        let has = |output: u32, entity: Entity| world.stores[output as usize].table.contains(entity.slot());
        let mut gaps = Vec::new();
        for (changed, changes) in transaction.changes() {
            for &requirement in &self.0[changed as usize] {
                let Requirement { output, required, .. } = requirement;
                let fails = |&entity: &Entity| has(output, entity) && !required.is_some_and(|it| has(it, entity));
                let entities = changes.created.iter().copied().chain(changes.removed.heads().iter());
                gaps.extend(entities.filter(fails).map(|entity| Gap { entity, requirement, changed }));
            }
        }
        gaps
    }
}

/// Each traced call's rule and subject. Empty without a trace, since only a traced try describes its faults.
fn calls_of(trace: Option<&Trace>) -> HashSet<(u32, Entity)> {
    trace.iter().flat_map(|trace| &trace.calls).map(|call| (call.rule, call.cause.entity)).collect()
}

impl Gap {
    fn into_fault(self, schema: &Schema, calls: &HashSet<(u32, Entity)>) -> Fault {
        let Self { entity, requirement: Requirement { output, required_info, .. }, changed } = self;
        let mut committers = schema.committers_of(changed).map(|(number, _)| number);
        let rule = committers.find(|&rule| calls.contains(&(rule, entity)));
        let output = schema.outputs()[output as usize].info.name.to_string();
        let cause = Cause::Incomplete { output, required: required_info.name.to_string() };
        let culprits = Culprits::Changes(vec![(changed, entity)]);
        Fault { rule, entity: Some(entity), ..Fault::new(cause, culprits) }
    }
}
