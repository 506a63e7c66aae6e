//! The one call of a batch rule.

use super::{Driver, Meter, run::Running};
use crate::{
    base::{NONE, Stamp},
    engine::failure::Fault,
    param::Calls,
    schema::Usage,
};

impl Driver {
    /// Adds the picked calls to the batch, and tells whether the tick goes on.
    pub(super) fn gather(&mut self, running: Running<'_>) -> bool {
        self.batch.gather(&self.picks, running.ports);
        (0..self.picks.conflicts.len()).all(|conflict| {
            let fault = self.fault_of_conflict(running, self.picks.conflicts[conflict]);
            self.goes_on_after(running.world, fault)
        })
    }

    /// Makes a batch's one call, and tells whether the tick goes on.
    pub(super) fn call_batch(&mut self, running: Running<'_>, meter: &mut Meter) -> bool {
        if self.batch.causes.is_empty() || self.faults.last().is_some_and(|fault| fault.rule == Some(running.number)) {
            return true;
        }
        let newest = self.batch.causes.iter().copied().max_by_key(|cause| cause.order());
        let stop = self.call(running, &self.batch, Calls { order: &[0], causes: newest.as_slice().into() }).err();
        self.counts.add_calls(running.rule.kind, 1, 0);
        meter.spend(1);
        self.give_members_their_roots(running);
        self.is_within_limits(running.world, running.number)
            && stop.is_none_or(|stop| {
                let members = self.batch.order.iter();
                let culprits = members.flat_map(|index| self.facts_of_call(running, true, index)).collect();
                self.goes_on_after(
                    running.world,
                    Fault { cause: stop.cause, rule: Some(running.number), entity: None, culprits },
                )
            })
    }

    /// Traces what a batch has emitted on one of its entities to that entity's own cause.
    fn give_members_their_roots(&mut self, Running { world, ports, .. }: Running<'_>) {
        let first_serial = self.log[self.log.len() - 1].first_serial;
        let members = &self.batch.causes;
        self.seen.clear(self.seen.len() as u32);
        self.seen.reserve(members.len(), self.outbox.slots(world));
        (0..).zip(members).for_each(|(index, member)| _ = self.seen.insert(member.entity.slot(), index));
        for port in ports {
            let rows = match port.usage {
                Usage::Emit => self.outbox.inlets[port.index as usize].sink.rows(),
                Usage::Publish => self.outbox.events[port.index as usize].rows(),
                _ => continue,
            };
            for row in (0..rows.len()).rev() {
                let stamp = rows.head(row);
                if stamp.serial < first_serial {
                    break;
                }
                let index = self.seen.get(stamp.entity.slot());
                if index != NONE && members[index as usize].entity == stamp.entity {
                    let cause = members[index as usize];
                    rows.set_head(row, Stamp { root: cause.root, parent: cause.serial, ..stamp });
                }
            }
        }
    }
}
