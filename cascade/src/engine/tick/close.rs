//! The step that closes a fact: takes it in, checks it, and wakes its readers.

use super::{Driver, Meter, Progress, walk::Stage};
use crate::{
    Entity,
    base::{NONE, Origin, Stamp},
    engine::failure::LateRound,
    schema::DESTROY,
    world::World,
};

impl Driver {
    #[inline(never)]
    pub(super) fn close(&mut self, world: &World, fact: u32, meter: &mut Meter) -> Progress {
        let column = &mut self.columns[fact as usize];
        if self.cursor.stage == Stage::Entering {
            // An input budget may have emptied it.
            if self.outbox.inlets[fact as usize].sink.is_empty() {
                return Progress::Done;
            }
            if !self.faults.is_empty() {
                self.late_rounds.push(LateRound { fact, first_row: column.len(), faults: self.faults.len() });
            }
            // The cursor has no other use in this step.
            (self.cursor.stage, self.cursor.next) = (Stage::Working, column.accepted());
            column.take(&mut self.outbox.inlets[fact as usize], self.passes.running);
            self.present.insert(fact);
        }
        if column.unchecked() > 0 && !self.check(world, fact as usize, meter) {
            return Progress::Paused;
        }
        let column = &self.columns[fact as usize];
        let accepted = column.accepted() - self.cursor.next;
        self.counts.dropped += column.len() - column.round_start - accepted;
        self.counts.accepted += accepted;
        if accepted > 0 {
            world.schema.wakes[column.wakes.range()].iter().for_each(|&step| self.woken.insert(step));
            if self.passes.is_empty && !self.count_pass(fact) {
                return Progress::Failed;
            }
        }
        Progress::Done
    }

    /// Closes a fact that needs no check, and that nothing else can add to, without waiting for its step.
    #[inline(always)]
    pub(super) fn close_early(&mut self, world: &World, fact: u32) {
        let column = &mut self.columns[fact as usize];
        column.take_trusted(&mut self.outbox.inlets[fact as usize]);
        self.counts.accepted += column.len();
        self.present.insert(fact);
        world.schema.wakes[column.wakes.range()].iter().for_each(|&step| self.woken.insert(step));
    }

    /// Tells whether it got to the end.
    #[inline]
    fn check(&mut self, world: &World, fact: usize, meter: &mut Meter) -> bool {
        let (column, scratch, is_alive) = (&mut self.columns[fact], &mut self.scratch, world.entities.liveness());
        let is_plain = self.is_unhindered && fact != DESTROY && self.doomed.len() == 0;
        is_plain && column.accept_if_apart(scratch, world.entities.slots(), is_alive)
            || self.check_rows(world, fact, meter)
    }

    #[inline(never)]
    fn check_rows(&mut self, world: &World, fact: usize, meter: &mut Meter) -> bool {
        let (column, scratch, is_alive) = (&mut self.columns[fact], &mut self.scratch, world.entities.liveness());
        let (spawns, slots) = (self.outbox.spawns.get_mut().len(), self.outbox.slots(world));
        let exists = move |stamp: Stamp| is_alive(stamp.entity) || world.entities.is_upcoming(stamp.entity, spawns);
        while column.unchecked() > 0 {
            if meter.is_spent() {
                return false;
            }
            let count = column.unchecked().min(meter.quota());
            self.counts.rejected += if fact == DESTROY {
                let is_mortal = |stamp: Stamp| exists(stamp) && stamp.entity != Entity::GLOBAL;
                column.check((count, slots), scratch, |_| false, is_mortal)
            } else if self.doomed.len() == 0 {
                column.check((count, slots), scratch, is_alive, exists)
            } else {
                let is_input = |stamp: Stamp| stamp.is_root() && stamp.origin() == Origin::Input;
                let is_doomed = |entity: Entity| self.doomed.get(entity.slot()) != NONE;
                column.check(
                    (count, slots),
                    scratch,
                    |entity| is_alive(entity) && !is_doomed(entity),
                    |stamp| exists(stamp) && !(is_input(stamp) && is_doomed(stamp.entity)),
                )
            };
            meter.spend(count);
        }
        true
    }

    /// Notes whom the host has destroyed, since their other inputs are rejected.
    pub(super) fn find_doomed(&mut self, world: &World) {
        let rows = self.outbox.inlets[DESTROY].sink.rows();
        self.doomed.reserve(rows.len(), world.entities.slots());
        for row in 0..rows.len() {
            let stamp @ Stamp { entity, .. } = rows.head(row);
            if stamp.origin() == Origin::Input && entity != Entity::GLOBAL && world.entities.is_alive(entity) {
                self.doomed.insert(entity.slot(), self.doomed.len() as u32);
            }
        }
    }
}
