//! Does what the host asks of one simulation.

use super::{
    Export, ExportError,
    export::Exported,
    layout::Layout,
    protocol::{Failure, Operation, Status},
};
use crate::{
    Entity, SaveFormat, Simulation,
    schema::codec::flat::{Writer, read},
    world::Store,
};

/// An [`Export`] whose types have been checked.
pub(super) struct Interface {
    pub export: Export,
    /// Indexed by type number. A type that is not exported is `None`.
    pub types: Vec<Option<Exported>>,
    pub fingerprint: u64,
}

impl Interface {
    pub fn new(export: Export) -> Result<Self, ExportError> {
        let types = export.types()?;
        Ok(Self { fingerprint: Layout::of(&export, &types)?.fingerprint, export, types })
    }

    pub fn create(&self, setup: &[u8]) -> Result<Simulation, Failure> {
        let sim = (self.export.create)(setup)?;
        let [ours, theirs] = [&self.export.schema, sim.schema()].map(|it| it.types.iter().map(|it| it.info.shape.id()));
        if ours.eq(theirs) {
            Ok(sim)
        } else {
            Err(Status::Refused.because("`create` made a simulation whose types are not those of the exported schema"))
        }
    }

    /// Performs an operation on `sim`. Returns the new simulation if the operation is `Fork`.
    pub fn perform(
        &self,
        sim: &mut Simulation,
        operation: Operation,
        arguments: &[u8],
        reply: &mut Writer,
    ) -> Result<Option<Simulation>, Failure> {
        match operation {
            Operation::Create | Operation::Free => unreachable!("the library keeps the simulations"),
            Operation::Fork => return Ok(Some(sim.fork())),
            Operation::Spawn => reply.put(sim.spawn_prefab(self.prefab(arguments)?)?.to_bits().to_le_bytes()),
            Operation::Tick => {
                let report = sim.tick()?;
                self.write_changes(sim, &report, reply)?;
            }
            Operation::Get => {
                let (number, entity): (u32, Entity) = read(arguments)?;
                let (output, store) = self.store(sim, number)?;
                let value = store.table.get(entity.slot()).filter(|_| sim.is_alive(entity));
                reply.put([value.is_some().into()]);
                value.map_or(Ok(()), |value| output.write(value, reply))?;
            }
            Operation::All => {
                let (output, store) = self.store(sim, read(arguments)?)?;
                output.write_entries(store.iter(&sim.world.entities), reply)?;
            }
            Operation::IsAlive => reply.put([sim.is_alive(read(arguments)?).into()]),
            Operation::TickNumber => reply.put(sim.tick_number().to_le_bytes()),
            Operation::Reseed => sim.try_reseed(read(arguments)?)?,
            Operation::StateHash => reply.put(sim.state_hash()?.to_le_bytes()),
            Operation::Save => {
                reply.bytes = sim.save(if read(arguments)? { SaveFormat::Json } else { SaveFormat::Binary })?;
            }
            Operation::Load => sim.load(arguments)?,
        }
        Ok(None)
    }

    pub fn exported(&self, number: u32) -> Result<Exported, Failure> {
        let exported = self.types.get(number as usize).copied().flatten();
        exported.ok_or_else(|| Status::BadValue.because(format_args!("no exported type has the number {number}")))
    }

    pub fn output(&self, number: u32) -> Result<Exported, Failure> {
        let exported = self.exported(number)?;
        let wrong = || Status::BadValue.because(format_args!("`{}` is not an output", exported.info.name));
        exported.info.output().map(|_| exported).ok_or_else(wrong)
    }

    fn store<'a>(&self, sim: &'a Simulation, number: u32) -> Result<(Exported, &'a Store), Failure> {
        Ok((self.output(number)?, &sim.world.stores[number as usize - sim.schema().fact_count]))
    }
}
