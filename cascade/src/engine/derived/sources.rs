//! Marks dirty calls for each source of change: a step, a derived rule's plan, the host, and a recorded tick.

use super::marks::Marker;
use crate::{
    Entity,
    base::{Origin, Stamp},
    engine::{TickState, overwrites::Applied, queue::Roots},
    facts::Plan,
    schema::DESTROY,
};

impl Marker<'_> {
    /// Marks the calls affected by all that a step is about to write.
    pub fn step(&mut self, TickState { facts, outbox, planned, .. }: &mut TickState) {
        let (spawns, destroyed) = (&**outbox.spawns.get_mut(), facts.lists.get(DESTROY).heads());
        for stamp in spawns.iter().copied().chain(destroyed.iter()) {
            self.birth_or_death(stamp);
        }
        for entity in destroyed.iter().map(|stamp| stamp.entity).filter(|&it| self.world.entities.is_alive(it)) {
            self.world.outputs_of(entity).for_each(|output| self.removal(output, entity));
        }
        planned.sort_unstable();
        planned.dedup();
        planned.iter().for_each(|&output| self.plan(output, &mut outbox.plans[output as usize]));
        outbox.removals.get_mut().iter().for_each(|&(output, entity)| self.removal(output, entity));
        self.finish();
    }

    fn birth_or_death(&mut self, cause: Stamp) {
        if self.rules.has_causes {
            self.marks.note_cause(None, cause);
        }
        self.entity(cause.entity);
    }

    /// Marks the calls affected by a plan that is about to be written.
    /// By now, no output with an index has in-place writes in its table.
    pub fn plan(&mut self, output: u32, Plan { updated, created, .. }: &mut Plan) {
        if self.rules.users[output as usize].is_empty() {
            return;
        }
        let (updated, created) = (&*updated.rows(), &*created.rows());
        [updated, created].into_iter().for_each(|rows| self.values(output, rows.heads().iter()));
        if self.has_keys(output) {
            self.keys_of_updates(output, updated);
            let table = &self.world.stores[output as usize].table;
            created.iter().for_each(|(entity, next)| self.keys(output, entity, [table.get(entity.slot()), Some(next)]));
        }
    }

    /// Marks the calls affected by the entity's coming loss of the output.
    pub fn removal(&mut self, output: u32, entity: Entity) {
        self.values(output, std::iter::once(entity));
        self.keys(output, entity, [self.world.stores[output as usize].table.get(entity.slot()), None]);
    }

    /// Marks the calls affected by a frame that begins with this step, and whose `overwrites` are about to be written.
    #[inline(never)]
    pub fn frame(&mut self, step: u32, roots: &Roots, overwrites: &[Applied]) {
        if step == 0 {
            self.host();
        }
        self.overwrites(roots, overwrites);
        self.finish();
    }

    /// Marks the calls affected by the host's spawns and changes of resources since the last commit.
    fn host(&mut self) {
        let world = self.world;
        for &entity in world.births.iter().filter(|&&entity| world.entities.is_alive(entity)) {
            self.birth_or_death(Stamp::root(entity, Origin::Spawn, entity.slot()));
        }
        for output in world.given.iter() {
            let store = &world.stores[output as usize];
            let holders = store.births(&world.entities);
            self.values(output, holders.clone());
            holders.for_each(|entity| self.keys(output, entity, [None, store.table.get(entity.slot())]));
        }
        if world.resources.changes > world.reads.resource_changes {
            let has_changed = |&port: &u32| world.resources.last_change(port as usize) > world.reads.resource_changes;
            for (turn, rule) in
                (0..).zip(&self.rules.by_turn).filter(|(_, rule)| rule.resources.iter().any(has_changed))
            {
                self.all(turn);
                self.trace.iter_mut().for_each(|trace| trace.rederived.push(rule.output));
            }
        }
    }

    fn overwrites(&mut self, roots: &Roots, overwrites: &[Applied]) {
        for overwrite in overwrites {
            let (output, entity, next) = roots.overwrite(&self.world.schema, overwrite.position);
            if self.rules.has_causes {
                self.marks.note_cause(Some(output), overwrite.root());
            }
            self.values(output, std::iter::once(entity));
            self.keys(output, entity, [self.world.stores[output as usize].table.get(entity.slot()), Some(next)]);
        }
    }

    /// Marks the calls affected by a recorded tick's writes, which have been made and settled.
    #[cfg(feature = "serde")]
    pub fn transaction(&mut self, transaction: &crate::world::Transaction) {
        self.host();
        transaction.births_and_deaths().for_each(|entity| self.entity(entity));
        for (output, changes) in transaction.changes() {
            self.values(output, Vec::from_iter(changes.entities()).into_iter());
            let table = &self.world.stores[output as usize].table;
            for (entity, previous) in (0..changes.len()).map(|position| changes.get(position)) {
                self.keys(output, entity, [previous, table.get(entity.slot())]);
            }
        }
        self.finish();
    }
}
