//! Reads the host's records: facts, overwrites, and the outputs of a spawn.

use std::iter;

use super::{
    export::Exported,
    operations::Interface,
    protocol::{Failure, Status},
};
use crate::{
    Entity, Prefab, Simulation,
    schema::{
        Kind,
        codec::{Misfit, flat::Reader},
    },
    storage::Owned,
};

/// How many refused inputs an error describes.
const MOST_DESCRIBED: usize = 8;

/// Each record's number and bytes. A record that is cut off is the last.
#[inline]
fn records(bytes: &[u8]) -> impl Iterator<Item = Result<(u32, &[u8]), Misfit>> {
    let mut reader = Reader::new(bytes);
    iter::from_fn(move || {
        let record = (!reader.is_empty()).then(|| Ok((u32::from_le_bytes(reader.take()?), reader.bytes()?)))?;
        if record.is_err() {
            reader = Reader::new(&[]);
        }
        Some(record)
    })
}

impl Exported {
    #[inline]
    fn read(self, bytes: &[u8], take: &mut dyn FnMut(Owned<'_>)) -> Result<(), Failure> {
        (self.flat.read)(bytes, &self.info.shape, take)
            .map_err(|misfit| Status::BadValue.because(format_args!("cannot read a `{}`: {misfit}", self.info.name)))
    }
}

impl Interface {
    /// Queues each input that can be, as a Rust host's calls would, so that a bad one does not lose the others.
    pub fn queue(&self, sim: &mut Simulation, inputs: &[u8]) -> Result<(), Failure> {
        let (mut refused, mut details) = (0, String::new());
        for (position, record) in (1_u64..).zip(records(inputs)) {
            if let Err(failure) = record.map_err(Failure::from).and_then(|record| self.queue_one(sim, record)) {
                refused += 1;
                if refused <= MOST_DESCRIBED {
                    details += &format!("\n  input {position}: {}", failure.text);
                }
            }
        }
        if refused == 0 {
            return Ok(());
        }
        Err(Status::InputsRefused.because(format_args!("refused {refused} of the inputs, and queued the rest:{details}")))
    }

    #[inline]
    fn queue_one(&self, sim: &mut Simulation, (number, bytes): (u32, &[u8])) -> Result<(), Failure> {
        let exported @ Exported { info, .. } = self.exported(number)?;
        let parts = bytes.split_first_chunk();
        let parts = parts.and_then(|(&bits, value)| Some((Entity::from_bits(u64::from_le_bytes(bits))?, value)));
        let (entity, value) = parts.ok_or_else(|| Status::BadValue.because("it is not for an entity"))?;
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
        let mut prefab = Prefab::new();
        for record in records(bytes) {
            let (number, value) = record?;
            let output = self.output(number)?;
            output.read(value, &mut |value| prefab.put(output.info, value))?;
        }
        Ok(prefab)
    }
}
