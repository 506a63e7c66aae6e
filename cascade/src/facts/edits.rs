//! The running values of an output whose committers have `on =`.
//!
//! Such a committer changes a clone, so that other committers still see the last commit.

use super::Plan;
use crate::{
    Entity, Output,
    base::{NONE, ScratchMap},
    schema::Policy,
    storage::{Borrowed, Rows, RowsOfMut, Table, TableOf},
};

/// An entity's entry in [`Edits::rows`] once a committer has taken its value away. Any other is a row plus 1.
const REMOVED: u32 = 0;

/// One output is edited at a time.
#[derive(Default)]
pub(crate) struct Edits {
    /// By output.
    values: Vec<Option<Rows<Entity>>>,
    /// By slot.
    rows: ScratchMap,
    most_rows: u32,
    /// Each entity whose value was taken away, although it may have got another since.
    removed: Vec<Entity>,
    /// Set by the first call: the typed comparison of the running output.
    find_changed: Option<fn(&Table, &Rows<Entity>, &mut Vec<bool>) -> bool>,
    flags: Vec<bool>,
}

impl Edits {
    /// The editor of `output`, whose committed values are in `table`, for entities below `slots`.
    #[inline]
    pub fn editor<'a, S: Output>(&'a mut self, output: u32, table: &'a Table, slots: usize) -> Editor<'a, S> {
        self.find_changed = Some(find_changed::<S>);
        self.prepare(output, slots, &S::INFO.shape);
        let values = self.values[output as usize].as_mut().expect("it has been prepared").of_mut();
        Editor {
            table: table.of(),
            values,
            rows: &mut self.rows,
            most_rows: &mut self.most_rows,
            removed: &mut self.removed,
        }
    }

    fn prepare(&mut self, output: u32, slots: usize, shape: &'static crate::storage::Shape) {
        if self.values.len() <= output as usize {
            self.values.resize_with(output as usize + 1, || None);
        }
        self.values[output as usize].get_or_insert_with(|| Rows::new(shape));
        self.rows.reserve(slots, usize::MAX);
    }

    /// Plans the values that have changed, and passes to `remove` the entities that lose theirs. The
    /// entities that `is_destroyed`, if it is given, keep what they had.
    #[inline]
    pub fn finish(
        &mut self,
        (output, table): (u32, &Table),
        plan: &mut Plan,
        is_destroyed: Option<impl Fn(Entity) -> bool>,
        mut remove: impl FnMut(Entity),
    ) {
        let Some(find_changed) = self.find_changed.take() else { return };
        let values = self.values[output as usize].as_mut().expect("the editor has prepared it");
        let most_rows = std::mem::take(&mut self.most_rows).max(values.len() as u32);
        for entity in self.removed.drain(..) {
            let is_spared = is_destroyed.as_ref().is_some_and(|is_destroyed| is_destroyed(entity));
            if self.rows.replace(entity.slot(), NONE) == REMOVED && !is_spared {
                remove(entity);
            }
        }
        self.rows.clear(most_rows + 1);
        if let Some(is_destroyed) = is_destroyed {
            values.retain(|entity| !is_destroyed(entity), |_, _| {});
        }
        if !find_changed(table, values, &mut self.flags) {
            values.retain_flagged(&self.flags, usize::MAX, |entity, value| {
                if !table.contains(entity.slot()) {
                    plan.created.rows().push(entity, value);
                }
            });
        }
        plan.updated.rows().swap(values);
    }

    /// Forgets edits that were under way.
    pub fn clear(&mut self) {
        let most_rows = self.values.iter().flatten().map(|values| values.len() as u32).fold(self.most_rows, u32::max);
        self.rows.clear(most_rows + 1);
        self.values.iter_mut().flatten().for_each(Rows::clear);
        self.removed.clear();
        (self.most_rows, self.find_changed) = (0, None);
    }
}

/// Flags the values that replace a different one, and tells whether all do.
fn find_changed<S: Output>(table: &Table, values: &Rows<Entity>, flags: &mut Vec<bool>) -> bool {
    let (table, values) = (table.of::<S>(), values.of::<S>());
    flags.clear();
    flags.extend((0..values.len()).map(|row| {
        let (entity, next) = values.row(row);
        table.get(entity.slot()).is_some_and(|old| S::INFO.policy() == Policy::Marker || !old.unchanged(next))
    }));
    !flags.contains(&false)
}

/// [`Edits`], typed.
pub(crate) struct Editor<'a, S> {
    table: TableOf<'a, S>,
    values: RowsOfMut<'a, Entity, S>,
    rows: &'a mut ScratchMap,
    /// The most rows that `values` has had when one was taken.
    most_rows: &'a mut u32,
    removed: &'a mut Vec<Entity>,
}

impl<S: Output> Editor<'_, S> {
    #[inline]
    fn committed(&self, entity: Entity) -> Option<S> {
        self.table.get(entity.slot()).map(|value| Borrowed::new(value, &S::INFO.shape).duplicate())
    }

    /// Adds a value, and returns its entry in `rows`.
    #[inline]
    fn push(&mut self, entity: Entity, value: S) -> u32 {
        self.values.push(entity, value);
        self.rows.replace(entity.slot(), self.values.len() as u32);
        self.values.len() as u32
    }

    /// The entity's running value, if it has one.
    #[inline]
    pub fn get(&mut self, entity: Entity) -> Option<&mut S> {
        let entry = match self.rows.get(entity.slot()) {
            NONE => self.push(entity, self.committed(entity)?),
            REMOVED => return None,
            entry => entry,
        };
        Some(self.values.row(entry as usize - 1).1)
    }

    /// Takes the entity's running value out, for [`put`](Self::put) to give back.
    #[inline]
    pub fn take(&mut self, entity: Entity) -> Option<S> {
        match self.rows.replace(entity.slot(), REMOVED) {
            NONE => self.committed(entity),
            REMOVED => None,
            entry => {
                *self.most_rows = (*self.most_rows).max(self.values.len() as u32);
                let value = self.values.swap_remove(entry as usize - 1);
                if entry as usize <= self.values.len() {
                    self.rows.replace(self.values.row(entry as usize - 1).0.slot(), entry);
                }
                Some(value)
            }
        }
    }

    #[inline]
    pub fn put(&mut self, entity: Entity, value: Option<S>) {
        match value {
            Some(value) => _ = self.push(entity, value),
            None if self.table.get(entity.slot()).is_some() => self.removed.push(entity),
            None => {}
        }
    }
}
