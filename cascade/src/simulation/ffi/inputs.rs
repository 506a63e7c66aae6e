//! Reads the host's records: facts, overwrites, and the outputs of a spawn.

use super::{
    export::Exported,
    operations::Interface,
    protocol::{Failure, Status},
};
use crate::{
    Entity, Prefab, Simulation,
    base::Stamp,
    schema::{
        Kind,
        codec::flat::{Inbox, Reader, split_entity},
    },
    storage::{Owned, Rows},
};

/// How many refused inputs an error describes.
const MOST_DESCRIBED: usize = 8;

struct FactInbox<'a> {
    sim: &'a mut Simulation,
    fact: u32,
}

impl Inbox for FactInbox<'_> {
    fn admit(&mut self, entity: Entity) -> Option<(&mut Rows<Stamp>, u32)> {
        let (rows, stamp) = self.sim.queue.admit_at_once(self.sim.engine.facts_mut(), self.fact, entity)?;
        Some((rows, stamp.root))
    }
}

impl Exported {
    fn read(self, bytes: &[u8], take: &mut dyn FnMut(Owned<'_>)) -> Result<(), Failure> {
        (self.flat.read)(bytes, &self.info.shape, take)
            .map_err(|misfit| Status::BadValue.because(format_args!("cannot read a `{}`: {misfit}", self.info.name)))
    }
}

impl Interface {
    /// Queues the inputs one by one, as a Rust host's calls would, so that a bad input does not lose the others.
    pub fn queue(&self, sim: &mut Simulation, inputs: &[u8]) -> Result<(), Failure> {
        let (mut records, mut position) = (Reader::new(inputs), 0);
        let (mut refused, mut details) = (0, String::new());
        while !records.is_empty() {
            let queued = self.queue_facts(sim, &mut records);
            position += queued.max(1);
            if queued > 0 {
                continue;
            }
            if let Err(failure) = records.record().map_err(Failure::from).and_then(|record| self.queue_one(sim, record))
            {
                refused += 1;
                if refused <= MOST_DESCRIBED {
                    details += &format!("\n  input {position}: {}", failure.text);
                }
            }
        }
        if refused == 0 {
            return Ok(());
        }
        Err(Status::InputsRefused
            .because(format_args!("refused {refused} of the inputs, and queued the rest:{details}")))
    }

    /// If the next record is a fact, takes the short cut for the run of records of its type. Returns their count.
    fn queue_facts(&self, sim: &mut Simulation, records: &mut Reader<'_>) -> u64 {
        let Ok((fact, _)) = records.clone().record() else { return 0 };
        let Some(Some(exported)) = self.types[..sim.schema().fact_count].get(fact as usize) else { return 0 };
        (exported.flat.queue_facts)(records, fact, &mut FactInbox { sim, fact })
    }

    fn queue_one(&self, sim: &mut Simulation, (number, bytes): (u32, &[u8])) -> Result<(), Failure> {
        let exported @ Exported { info, .. } = self.exported(number)?;
        let (entity, value) = split_entity(bytes).ok_or_else(|| Status::BadValue.because("it is not for an entity"))?;
        let mut refusal = None;
        let mut refuse = |error| refusal = Some(error);
        match info.kind {
            Kind::Event => return Err(Status::BadValue.because(format_args!("`{}` is an event", info.name))),
            Kind::Output(_) => {
                exported.read(value, &mut |value| sim.overwrite_erased(info, entity, value).unwrap_or_else(&mut refuse))
            }
            _ => exported.read(value, &mut |value| sim.emit_erased(info, entity, value).unwrap_or_else(&mut refuse)),
        }?;
        refusal.map_or(Ok(()), |refusal| {
            Err(Status::Refused.because(format_args!("`{}` on {entity}: {refusal}", info.name)))
        })
    }

    pub fn prefab(&self, bytes: &[u8]) -> Result<Prefab, Failure> {
        let (mut prefab, mut records) = (Prefab::new(), Reader::new(bytes));
        while !records.is_empty() {
            let (number, value) = records.record()?;
            let output = self.output(number)?;
            output.read(value, &mut |value| prefab.put(output.info, value))?;
        }
        Ok(prefab)
    }
}
