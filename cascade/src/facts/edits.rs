//! The running values of an output whose committers have `on =`.
//!
//! Such a committer changes the world's own table, and the plan gets a clone of each old value. If the committer also
//! reads that table, may add to it or shares it with other threads, it changes clones in a scratch table instead.

use std::{
    cell::Cell,
    mem::{self, MaybeUninit},
};

use super::Plan;
use crate::{
    Entity, Output,
    base::{Cells, Marks, Panics, ScratchMap, is_present},
    schema::Policy,
    storage::{Borrowed, Owned, Rows, Table, TableOf, TableOfMut, Window},
};

/// Tracks the edits of one output at a time.
#[derive(Default)]
pub(crate) struct Edits {
    /// The slots that have been edited in place.
    touched: Marks,
    /// The entities that have been edited on clones. An entity's position here is its key in the scratch table, which
    /// keeps that table a small array.
    entities: Vec<Entity>,
    /// By slot, the entity's key in the scratch table.
    keys: ScratchMap,
    slots: usize,
    /// [`find_unchanged`] for the running output's type. Set by the first call that edits in place.
    find_unchanged: Option<FindUnchanged>,
    flags: Vec<bool>,
}

type FindUnchanged = fn(&Table, &Rows<Entity>, &mut Vec<bool>, &Cell<Entity>);

impl Edits {
    /// Starts on an output, for entities whose slots are below `slots`.
    #[inline]
    pub fn begin(&mut self, slots: usize) {
        self.touched.clear(slots);
        if !self.entities.is_empty() {
            self.keys.clear(self.entities.len() as u32);
            self.entities.clear();
        }
        self.flags.clear();
        (self.slots, self.find_unchanged) = (slots, None);
    }

    /// The entity's key in the scratch table, if it has been edited on a clone.
    #[inline]
    pub fn key_of(&self, entity: Entity) -> Option<u32> {
        Some(self.keys.get(entity.slot())).filter(|&key| is_present(key))
    }

    /// Gives a key to an entity that has none.
    #[inline]
    fn add(&mut self, entity: Entity) -> u32 {
        let key = self.entities.len() as u32;
        self.entities.push(entity);
        self.keys.replace(entity.slot(), key);
        key
    }

    /// An editor of `table`, which is the world's own, for at most `calls` calls.
    #[inline]
    pub fn in_place<'a, S: Output>(&'a mut self, table: &'a mut Table, plan: &'a Plan, calls: usize) -> InPlace<'a, S> {
        self.find_unchanged = (S::INFO.policy() != Policy::Marker).then_some(find_unchanged::<S>);
        InPlace { table: table.of_mut(), previous: plan.updated.window(calls), touched: self.touched.marker() }
    }

    /// An editor of `scratch`, whose values start as clones of those in `committed`.
    #[inline]
    pub fn on_clones<'a, S: Output>(&'a mut self, scratch: &'a mut Table, committed: &'a Table) -> OnClones<'a, S> {
        self.keys.reserve(self.slots, usize::MAX);
        OnClones { scratch, committed: committed.of(), edits: self }
    }

    /// Undoes the in-place edits of `output` that have changed nothing.
    #[inline(always)]
    pub fn undo_unchanged(&mut self, output: u32, table: &mut Table, previous: &mut Rows<Entity>) {
        let Some(find_unchanged) = self.find_unchanged else { return };
        Panics::handle_among(output, |at_hand| find_unchanged(table, previous, &mut self.flags, at_hand));
        if !self.flags.is_empty() {
            self.undo_flagged(table, previous);
        }
    }

    /// Equal values may still differ, as 0.0 and -0.0 do. This follows all the comparisons, since one may panic.
    #[inline(never)]
    fn undo_flagged(&self, table: &mut Table, previous: &mut Rows<Entity>) {
        previous.retain_flagged(&self.flags, usize::MAX, |entity, old| _ = table.insert(entity.slot(), old));
    }

    /// Plans the clones that have changed, and calls `remove` for each entity that has lost the output.
    pub fn finish_on_clones(
        &mut self,
        (scratch, committed): (&mut Table, &Table),
        (plan, policy): (&mut Plan, Policy),
        is_destroyed: impl Fn(Entity) -> bool,
        at_hand: &Cell<Entity>,
        mut remove: impl FnMut(Entity),
    ) {
        for (key, &entity) in (0..).zip(&self.entities) {
            at_hand.set(entity);
            match (committed.get(entity.slot()), scratch.remove(key)) {
                _ if is_destroyed(entity) => {}
                (Some(old), Some(next)) if policy != Policy::Marker && old.same(next.borrow()) => {}
                (Some(_), Some(next)) => plan.updated.rows().push(entity, next),
                (None, Some(next)) => plan.created.rows().push(entity, next),
                (Some(_), None) => remove(entity),
                (None, None) => {}
            }
        }
    }

    /// Switches from in-place edits to clones. `running` holds the edited values, and the world has the old ones again.
    pub fn move_to_clones(&mut self, running: &mut Rows<Entity>, scratch: &mut Table) {
        running.drain(|entity, value| _ = scratch.insert(self.add(entity), value));
    }
}

/// Clears the flag in `keep` for each row whose value equals the table's. `keep` stays empty until one does.
fn find_unchanged<S: Output>(table: &Table, previous: &Rows<Entity>, keep: &mut Vec<bool>, at_hand: &Cell<Entity>) {
    let (table, previous) = (table.of::<S>(), previous.of::<S>());
    for row in 0..previous.len() {
        let (&entity, old) = previous.row(row);
        at_hand.set(entity);
        if table.get(entity.slot()).is_some_and(|next| old.unchanged(next)) {
            clear_flag(keep, row, previous.len());
        }
    }
}

#[cold]
fn clear_flag(keep: &mut Vec<bool>, row: usize, rows: usize) {
    keep.resize(rows, true);
    keep[row] = false;
}

#[inline]
fn duplicate<S: Output>(value: &S) -> S {
    Borrowed::new(value, &S::INFO.shape).duplicate()
}

pub(crate) struct InPlace<'a, S> {
    table: TableOfMut<'a, S>,
    previous: Window<'a, Entity, S>,
    touched: crate::base::Marker<'a>,
}

impl<S: Output> InPlace<'_, S> {
    /// The entity's running value, if it has one.
    #[inline]
    pub fn get(&mut self, entity: Entity) -> Option<&mut S> {
        let value = self.table.get_mut(entity.slot())?;
        // Cloning a small value costs less than a branch that nothing can predict.
        if const { size_of::<S>() <= 16 && !mem::needs_drop::<S>() } || !self.touched.has(entity.slot()) {
            // Cloning may panic, so it comes before the slot is marked.
            let previous = duplicate(value);
            self.previous.push_if(self.touched.mark(entity.slot()), entity, previous);
        }
        Some(value)
    }
}

pub(crate) struct OnClones<'a, S> {
    scratch: &'a mut Table,
    committed: TableOf<'a, S>,
    edits: &'a mut Edits,
}

impl<S: Output> OnClones<'_, S> {
    /// The entity's running value, if it has one.
    #[inline]
    pub fn get(&mut self, entity: Entity) -> Option<&mut S> {
        let key = self.edits.key_of(entity).unwrap_or_else(|| {
            let (key, value) = self.first_value(entity);
            self.put(key, value);
            key
        });
        self.scratch.get_mut(key)
    }

    /// Takes the entity's running value out, for [`put`](Self::put) to give back under the same key.
    #[inline]
    pub fn take(&mut self, entity: Entity) -> (u32, Option<S>) {
        match self.edits.key_of(entity) {
            Some(key) => (key, self.scratch.remove(key).map(Owned::into_typed)),
            None => self.first_value(entity),
        }
    }

    #[inline]
    pub fn put(&mut self, key: u32, value: Option<S>) {
        if let Some(value) = value {
            self.scratch.insert(key, Owned::new(&mut MaybeUninit::uninit(), value, &S::INFO.shape));
        }
    }

    /// A new key for the entity, and a clone of its committed value.
    #[inline]
    fn first_value(&mut self, entity: Entity) -> (u32, Option<S>) {
        (self.edits.add(entity), self.committed.get(entity.slot()).map(duplicate))
    }
}
