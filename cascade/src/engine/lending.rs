//! Lends a committer the table that it writes.
//!
//! A committer normally leaves its next values in a plan, which is written at the end of the step. Where no rule would
//! see the difference, the committer gets the world's table instead, writes *in place*, and leaves the previous values
//! in the plan. That spares a second visit to each entity. A committer with `on =` writes in place even if a later rule
//! may read the output, and its writes are taken back if that rule does run.

use std::mem;

use super::schedule::{InPlace, Writes};
use crate::{
    Entity, Schema,
    base::{NONE, Panics, is_present},
    facts::{Edits, FactStore, Outbox},
    schema::{DESTROY, Data, Destroy},
    storage::{Borrowed, Rows, Table},
    world::World,
};

pub(super) struct Lender {
    /// Whether committers may write in place for the rest of this try.
    pub allows_in_place: bool,
    /// The lent table. While nothing is lent, an empty placeholder.
    table: Box<Table>,
    /// The output of the lent table, and whether that table is the world's own.
    output: u32,
    pub is_in_place: bool,
    /// Whether the running committers have `on =`, and have begun.
    is_editing: bool,
    /// The outputs that this step has written in place [until they are read](InPlace::UntilRead).
    unread: Vec<u32>,
    /// By output, the table for clones.
    scratch: Vec<Option<Box<Table>>>,
}

impl Lender {
    pub fn new(schema: &Schema) -> Self {
        let (table, scratch) =
            (Box::new(Table::new(&Destroy::INFO.shape)), schema.outputs().iter().map(|_| None).collect());
        Self {
            allows_in_place: false,
            table,
            output: NONE,
            is_in_place: false,
            is_editing: false,
            unread: Vec::new(),
            scratch,
        }
    }

    /// The table that is lent for the output in `writes`, if any. The output is compared because, on threads, an
    /// earlier committer's calls can be made while a later committer has the table.
    #[inline(always)]
    pub fn table(&mut self, writes: Option<Writes>) -> Option<&mut Table> {
        writes.is_some_and(|writes| writes.output == self.output).then_some(&mut *self.table)
    }

    /// A function that looks an entity up in the table that is lent for the output in `writes`, if any. The function
    /// returns `None` for an entity that the table knows nothing of, whose committed value still holds.
    #[inline]
    pub fn running<'a>(
        &'a self,
        writes: Option<Writes>,
        edits: &'a Edits,
    ) -> Option<impl Fn(Entity) -> Option<Option<Borrowed<'a>>>> {
        let key = |entity: Entity| if self.is_in_place { Some(entity.slot()) } else { edits.key_of(entity) };
        writes.filter(|writes| writes.output == self.output).map(|_| move |entity| Some(self.table.get(key(entity)?)))
    }

    /// Lends the table before a committer's calls, and again after a pause among them.
    #[inline(always)]
    pub fn lend(&mut self, world: &mut World, outbox: &mut Outbox, &Writes { output, edits, in_place }: &Writes) {
        if edits && !mem::replace(&mut self.is_editing, true) {
            let slots = outbox.slots(world);
            outbox.edits.get_mut().begin(slots);
        }
        if in_place != InPlace::Never && self.allows_in_place {
            mem::swap(&mut self.table, &mut world.stores[output as usize].table);
            (self.output, self.is_in_place, outbox.plans[output as usize].is_written) = (output, true, true);
        } else if edits {
            self.swap_scratch(&world.schema, output);
            (self.output, self.is_in_place) = (output, false);
        }
    }

    #[inline(never)]
    fn swap_scratch(&mut self, schema: &Schema, output: u32) {
        let shape = &schema.outputs()[output as usize].info.shape;
        mem::swap(&mut self.table, self.scratch[output as usize].get_or_insert_with(|| Box::new(Table::new(shape))));
    }

    /// Ends the loan, after all of a committer's calls.
    #[inline(always)]
    pub fn finish(&mut self, world: &mut World, outbox: &mut Outbox, facts: &FactStore, writes: &Writes) {
        if !self.is_editing {
            return self.give_back(world);
        }
        self.finish_edits(world, outbox, facts);
        self.give_back(world);
        match writes.in_place {
            InPlace::Never | InPlace::ForGood => {}
            InPlace::UntilRead => self.unread.push(writes.output),
            InPlace::WhileTheyRun => take_back(world, outbox, writes.output),
        }
    }

    /// Turns the step's in-place edits back into plans, before a rule that may read those outputs.
    #[inline(never)]
    pub fn take_back_edits(&mut self, world: &mut World, outbox: &mut Outbox) {
        self.unread.drain(..).for_each(|output| take_back(world, outbox, output));
    }

    /// Called when all the rules of a step have run.
    #[inline(always)]
    pub fn end_step(&mut self) {
        self.unread.clear();
    }

    /// Leaves in the plan only the edits that count.
    #[inline(always)]
    fn finish_edits(&mut self, world: &World, outbox: &mut Outbox, facts: &FactStore) {
        if !self.is_in_place {
            self.plan_clones(world, outbox, facts);
        } else {
            let previous = outbox.plans[self.output as usize].updated.rows();
            if facts.column(DESTROY).len() > 0 {
                undo_for_destroyed(&mut self.table, previous, facts);
            }
            outbox.edits.get_mut().undo_unchanged(self.output, &mut self.table, previous);
        }
        self.is_editing = false;
    }

    #[inline(never)]
    fn plan_clones(&mut self, world: &World, Outbox { edits, plans, removals, .. }: &mut Outbox, facts: &FactStore) {
        let (output, policy) = (self.output, world.schema.outputs()[self.output as usize].info.policy());
        let (tables, plan) = ((&mut *self.table, &*world.stores[output as usize].table), &mut plans[output as usize]);
        let (is_destroyed, remove) =
            (|entity| is_destroyed(facts, entity), |entity| removals.get_mut().push((output, entity)));
        Panics::handle_among(output, |at_hand| {
            edits.get_mut().finish_on_clones(tables, (plan, policy), is_destroyed, at_hand, remove);
        });
    }

    /// Gives the table back. The committers may go on after another [`lend`](Self::lend).
    #[inline(always)]
    pub fn give_back(&mut self, world: &mut World) {
        match mem::replace(&mut self.output, NONE) {
            NONE => {}
            output if self.is_in_place => mem::swap(&mut self.table, &mut world.stores[output as usize].table),
            output => self.swap_scratch(&world.schema, output),
        }
    }

    /// Takes this step's writes out of the world, as if no committer had written in place.
    pub fn pause(&mut self, world: &mut World, outbox: &mut Outbox, planned: &[u32]) {
        let (running, was_editing_in_place) =
            (self.output, self.is_editing && self.is_in_place && is_present(self.output));
        self.give_back(world);
        self.unread.clear();
        let outputs = planned.iter().copied().chain(is_present(running).then_some(running));
        outputs.for_each(|output| take_back(world, outbox, output));
        if was_editing_in_place {
            self.swap_scratch(&world.schema, running);
            outbox.edits.get_mut().move_to_clones(outbox.plans[running as usize].updated.rows(), &mut self.table);
            self.swap_scratch(&world.schema, running);
        }
        // No more writing in place, or each later pause would have to take back all that was written before it.
        (self.allows_in_place, self.is_in_place) = (false, false);
    }

    /// Gives back what is lent, in a try that will not go on.
    pub fn abort(&mut self, world: &mut World, outbox: &mut Outbox, planned: &[u32]) {
        self.pause(world, outbox, planned);
        if mem::take(&mut self.is_editing) {
            self.scratch.fill_with(|| None);
        }
    }
}

/// Puts the previous values of `output` back in the world, and its in-place writes into the plan, if it has any.
fn take_back(world: &mut World, outbox: &mut Outbox, output: u32) {
    let plan = &mut outbox.plans[output as usize];
    if mem::take(&mut plan.is_written) {
        world.stores[output as usize].table.exchange(plan.updated.rows(), 0, Entity::slot);
    }
}

/// The `Destroy` facts must be grouped.
#[inline]
fn is_destroyed(facts: &FactStore, entity: Entity) -> bool {
    let destroyed = facts.column(DESTROY);
    destroyed.len() > 0 && is_present(destroyed.groups().leader(facts.index.ids.get(entity.slot())))
}

/// Puts the `previous` values of the entities that the step destroys back in `table`.
#[inline(never)]
fn undo_for_destroyed(table: &mut Table, previous: &mut Rows<Entity>, facts: &FactStore) {
    previous.retain(|entity| !is_destroyed(facts, entity), |entity, old| _ = table.insert(entity.slot(), old));
}
