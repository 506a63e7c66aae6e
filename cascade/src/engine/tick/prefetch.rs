//! Asks for memory ahead of its use. Nothing here changes a result.
//!
//! A rule's loop, or a step, is so long that the processor has only a few cache misses under way.
//! These loops are short, and so wait for many at once.

use super::{Driver, run::Running};
use crate::{
    base::NONE,
    param::Calls,
    schema::{Task, Usage},
    storage::prefetch,
    world::World,
};

/// A schedule of fewer steps stays in the cache.
pub(super) const LARGE_SCHEDULE: usize = 512;
/// How many woken steps are fetched at once.
const STEPS_AHEAD: usize = 16;

impl Driver {
    /// Fetches what the woken steps from `first` on will touch, and returns the last that it reached.
    #[inline(never)]
    pub(super) fn prefetch_steps(&mut self, world: &World, first: u32) -> u32 {
        let (schema, mut last) = (&world.schema, NONE);
        for step in self.woken.iter_from(first).take(STEPS_AHEAD) {
            last = step;
            let rule = match schema.steps[step as usize].task {
                Task::Close(fact) => {
                    self.prefetch_fact(fact);
                    let stamps = self.outbox.inlets[fact as usize].sink.rows().heads().take(STEPS_AHEAD);
                    stamps.iter().for_each(|stamp| world.entities.prefetch(stamp.entity));
                    continue;
                }
                Task::Run(rule) => &schema.rules[rule as usize],
            };
            (0..4).for_each(|line| prefetch((rule.run as *const u8).wrapping_add(64 * line)));
            let ports = schema.ports_of(rule);
            for port in ports {
                let index = port.index as usize;
                match port.usage {
                    Usage::Return | Usage::Returns | Usage::Emit => self.prefetch_fact(port.index),
                    Usage::Holds if rule.kind.has_trigger() => {
                        let triggers = self.columns[ports[0].index as usize].rows.heads().take(STEPS_AHEAD);
                        world.stores[index].table.prefetch(triggers.iter().map(|stamp| stamp.entity.slot()));
                    }
                    Usage::Commit => prefetch(self.outbox.plans.as_ptr().wrapping_add(index)),
                    _ => {}
                }
            }
        }
        last
    }

    #[inline]
    fn prefetch_fact(&self, fact: u32) {
        let column = self.columns.as_ptr().wrapping_add(fact as usize);
        prefetch(column);
        prefetch(column.wrapping_byte_add(64));
        prefetch(self.outbox.inlets.as_ptr().wrapping_add(fact as usize));
    }
}

/// Fetches the subjects' outputs from the tables that do not fit the cache.
#[inline]
pub(super) fn prefetch_outputs(running: Running<'_>, calls: Calls<'_>) {
    #[inline(never)]
    fn fetch(Running { world, ports, .. }: Running<'_>, calls: Calls<'_>) {
        let mut last = None;
        for port in ports.iter().filter(|port| matches!(port.usage, Usage::Holds | Usage::Commit)) {
            let table = &world.stores[port.index as usize].table;
            if table.is_large() && last.replace(port.index) != Some(port.index) {
                table.prefetch(calls.order.iter().map(|&index| calls.causes.get(index as usize).entity.slot()));
            }
        }
    }
    if calls.order.len() >= 32 {
        fetch(running, calls);
    }
}
