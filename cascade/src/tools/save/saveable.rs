//! Checks that a game could be saved whatever it came to hold.

use super::{Catalog, SaveError};
use crate::{
    Schema,
    schema::{Kind, TypeInfo, Usage},
};

/// Whether saves leave out this output, or the mutations of it.
pub(super) fn is_unsaved(info: &TypeInfo) -> bool {
    match info.kind {
        Kind::Output(output) => output.is_unsaved,
        Kind::Reaction(output, _) => is_unsaved(output),
        _ => false,
    }
}

/// Checks each output, and each fact that a rule can put in a timer or below a `Wait`. The schema does not tell
/// which facts the host will queue.
pub(super) fn check_schema(catalog: &Catalog, schema: &Schema) -> Result<(), SaveError> {
    if catalog.schema_is_checked.get().is_some() {
        return Ok(());
    }
    // A derived output is only saved inside a queued reaction to it.
    let is_reacted_to = |output: u32| {
        let id = schema.outputs()[output as usize].info.shape.id();
        schema.facts().iter().any(|fact| matches!(fact.info.kind, Kind::Reaction(of, _) if of.shape.id() == id))
    };
    let outputs = (0..schema.output_count as u32).filter(|&output| !schema.is_derived(output) || is_reacted_to(output));
    let outputs = outputs.map(|output| schema.fact_count as u32 + output);
    let has_waits = schema.waiting_output().is_some();
    let outlasts_tick = |usage| usage == Usage::Later || (usage == Usage::Then && has_waits);
    let kept = schema.ports.iter().filter(|port| outlasts_tick(port.usage)).map(|port| port.index);
    for number in outputs.chain(kept) {
        let info = schema.types[number as usize].info;
        if is_unsaved(info) {
            continue;
        }
        catalog.codec(info).ok_or_else(|| SaveError::NotSerializable(info.name.to_string()))?;
        catalog.name_to_save(schema, number)?;
        if let Some(required) = info.required().find(|required| is_unsaved(required) && !catalog.can_fill(required)) {
            let (output, required) = (info.name.to_string(), required.name.to_string());
            return Err(SaveError::RequiresUnsaved { output, required });
        }
    }
    // For a fact that a stack waits for, only the name is saved.
    for port in schema.ports.iter().filter(|port| port.usage == Usage::Wait) {
        catalog.name_to_save(schema, port.index)?;
    }
    catalog.schema_is_checked.get_or_init(|| ());
    Ok(())
}
