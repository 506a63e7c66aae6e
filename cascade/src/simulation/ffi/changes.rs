//! Writes a tick's reply: its report, and then a *section* for each type that has something to tell.
//!
//! A section is a `u32` number, a `u32` length, and that many bytes. The bytes list an output's mutations, or an
//! event's entities with their values. The entities that were destroyed are listed as if `Destroy` were an event.

use serde::Serialize;

use super::{
    export::Exported,
    operations::Interface,
    protocol::{Failure, Status},
};
use crate::{
    Entity, Simulation, TickReport,
    schema::{
        DESTROY,
        codec::{Misfit, flat::Writer},
    },
    storage::{Borrowed, Table},
    world::Changes,
};

impl Interface {
    pub fn write_changes(&self, sim: &Simulation, report: &TickReport, reply: &mut Writer) -> Result<(), Failure> {
        let &TickReport { tick, accepted, duplicates, rejected, vetoed, calls, skipped, mutations, steps, .. } = report;
        (tick, accepted, duplicates, rejected, vetoed, calls, skipped, mutations, steps).serialize(&mut *reply)?;
        section(DESTROY, reply, |reply| Ok(sim.destroyed().serialize(reply)?))?;

        let first_output = sim.schema().fact_count as u32;
        for output in sim.published.changed.iter() {
            let Some(exported) = self.types[(first_output + output) as usize] else { continue };
            let (changes, store) = (&sim.published.changes[output as usize], &sim.world.stores[output as usize]);
            section(first_output + output, reply, |reply| exported.write_mutations(changes, &store.table, reply))?;
        }

        let first_event = first_output + sim.schema().output_count as u32;
        for event in sim.published.announced.iter() {
            let Some(exported) = self.types[(first_event + event) as usize] else { continue };
            let events = &sim.published.events[event as usize];
            let rows = events.order.iter().map(|&row| row as usize);
            let entries = rows.map(|row| (events.rows.head(row).entity, events.rows.value(row)));
            section(first_event + event, reply, |reply| exported.write_entries(entries, reply))?;
        }
        Ok(())
    }
}

fn section(
    number: u32,
    reply: &mut Writer,
    write: impl FnOnce(&mut Writer) -> Result<(), Failure>,
) -> Result<(), Failure> {
    reply.put(number.to_le_bytes());
    let place = reply.leave_count();
    let start = reply.bytes.len();
    write(reply)?;
    reply.set_count(place, reply.bytes.len() - start).map_err(|misfit| Status::Unwritable.because(misfit))
}

impl Exported {
    pub fn write(self, value: Borrowed<'_>, reply: &mut Writer) -> Result<(), Failure> {
        (self.flat.write)(value, reply).map_err(|misfit| self.unwritable(&misfit))
    }

    pub fn write_entries<'a>(
        self,
        entries: impl Iterator<Item = (Entity, Borrowed<'a>)>,
        reply: &mut Writer,
    ) -> Result<(), Failure> {
        let (place, mut count) = (reply.leave_count(), 0);
        for (entity, value) in entries {
            count += 1;
            reply.put(entity.to_bits().to_le_bytes());
            self.write(value, reply)?;
        }
        reply.set_count(place, count).map_err(|misfit| self.unwritable(&misfit))
    }

    fn write_mutations(self, changes: &Changes, table: &Table, reply: &mut Writer) -> Result<(), Failure> {
        reply.put((changes.len() as u32).to_le_bytes());
        (self.flat.write_updates)(&changes.updated, table, reply).map_err(|misfit| self.unwritable(&misfit))?;
        for position in changes.updated.len()..changes.len() {
            let (entity, removed) = changes.get(position);
            let value = removed.or_else(|| table.get(entity.slot())).expect("a created output has a value");
            reply.begin_mutation(entity, removed.is_some(), removed.is_none());
            self.write(value, reply)?;
        }
        Ok(())
    }

    fn unwritable(self, misfit: &Misfit) -> Failure {
        Status::Unwritable.because(format_args!("cannot write a `{}` for the host: {misfit}", self.info.name))
    }
}
