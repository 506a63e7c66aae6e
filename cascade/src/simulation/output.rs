//! What the host reads of the last committed tick.

use std::fmt;

use super::{Simulation, refuse_unknown};
use crate::{
    Entity, Event, MutationRef, Output, WaitingStack,
    base::NONE,
    schema::TypeInfo,
    storage::{RowsOf, Table, TableOf},
    world::Changes,
};

impl Simulation {
    /// The changes that the last committed tick made to `S`, at most one for each entity. Reading does not consume
    /// them. The next commit replaces them.
    ///
    /// Changed values come first, then creations, then removals.
    ///
    /// # Panics
    ///
    /// If the schema does not know `S`. To find out first, call [`output_id`](Self::output_id).
    #[inline]
    #[track_caller]
    pub fn mutations<S: Output>(&self) -> Mutations<'_, S> {
        let Some((changes, table)) = self.changes(const { S::INFO.name.site.key }) else { refuse_unknown(S::INFO) };
        Mutations { changes, updated: changes.updated.of(), table: table.of(), position: 0, len: changes.len() }
    }

    #[inline(never)]
    fn changes(&self, key: u64) -> Option<(&Changes, &Table)> {
        let output = self.world.schema.number_by_key(key)?;
        Some((&self.published.changes[output], &self.world.stores[output].table))
    }

    /// The types of output that the last committed tick changed. With it, a host need not ask for the
    /// [`mutations`](Self::mutations) of every type.
    ///
    /// ```
    /// # use cascade::prelude::*;
    /// # #[output] struct Health(u32);
    /// # #[cascade::schema(Health)] struct Game;
    /// let mut sim = Simulation::new(Game);
    /// sim.spawn(Health(10));
    /// sim.tick()?;
    /// assert!(sim.changed_outputs().eq(sim.output_id::<Health>()));
    /// # Ok::<(), cascade::TickError>(())
    /// ```
    #[inline]
    pub fn changed_outputs(&self) -> impl Iterator<Item = OutputId> {
        let outputs = self.world.schema.outputs();
        self.published.changed.iter().map(|index| OutputId { index, info: outputs[index as usize].info })
    }

    /// The entities that the last committed tick destroyed, even those that had no output to lose.
    ///
    /// The list is empty after a restore or a load, even if that has removed entities. It also leaves out an entity
    /// whose spawn a failed tick has [undone](crate::Blamed::Spawn).
    ///
    /// ```
    /// # use cascade::prelude::*;
    /// # #[output] struct Health(u32);
    /// # #[cascade::schema(Health)] struct Game;
    /// let mut sim = Simulation::new(Game);
    /// let marker = sim.spawn(());
    /// sim.destroy(marker);
    /// sim.tick()?;
    /// assert_eq!(sim.destroyed(), [marker]);
    /// # Ok::<(), cascade::TickError>(())
    /// ```
    #[inline]
    pub fn destroyed(&self) -> &[Entity] {
        &self.published.destroyed
    }

    /// The stacks of [`Then`](crate::Then) facts that have stopped at a [`Wait`](crate::Wait) and have had no answer
    /// yet. They are sorted by the slot of the entity that they wait on, and then oldest first.
    pub fn waiting(&self) -> impl Iterator<Item = &WaitingStack> {
        self.world.waiting_stacks()
    }

    /// The id of `S`, if the schema knows it.
    pub fn output_id<S: Output>(&self) -> Option<OutputId> {
        Some(OutputId { index: self.world.schema.number_of(S::INFO)? as u32, info: S::INFO })
    }

    /// The events of type `E` that the last committed tick published, each with its entity. They are sorted by step,
    /// and within a step by [root](crate#terms), oldest first.
    ///
    /// # Panics
    ///
    /// If the schema does not know `E`. To find out first, call [`Schema::has_event`](crate::Schema::has_event).
    #[track_caller]
    pub fn events<E: Event>(&self) -> impl Iterator<Item = (Entity, &E)> {
        let events = &self.published.events[self.number_of(E::INFO)];
        let (rows, values) = (events.order.iter().map(|&row| row as usize), events.rows.of());
        rows.filter_map(move |row| Some((events.rows.head(row).entity, values.get(row)?)))
    }
}

/// Identifies a type of output within one schema. It prints as the output's name.
#[derive(Clone, Copy)]
pub struct OutputId {
    index: u32,
    info: &'static TypeInfo,
}

impl OutputId {
    /// The output's number. A schema's outputs are numbered from 0, so the number can index a table.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }
}

impl PartialEq for OutputId {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Eq for OutputId {}

impl std::hash::Hash for OutputId {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.index.hash(hasher);
    }
}

impl fmt::Display for OutputId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.info.name.fmt(f)
    }
}

impl fmt::Debug for OutputId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The iterator that [`Simulation::mutations`] returns.
pub struct Mutations<'a, S> {
    changes: &'a Changes,
    updated: RowsOf<'a, Entity, S>,
    table: TableOf<'a, S>,
    position: usize,
    len: usize,
}

/// A creation or a removal: its entity, its row in `removed` or `NONE`, and the slot of its next value or `NONE`.
#[inline(never)]
fn rare_change(changes: &Changes, position: usize) -> (Entity, u32, u32) {
    let position = position - changes.updated.len();
    match position.checked_sub(changes.created.len()) {
        None => (changes.created[position], NONE, changes.created[position].slot()),
        Some(row) => (changes.removed.head(row), row as u32, NONE),
    }
}

impl<'a, S: 'static> Iterator for Mutations<'a, S> {
    type Item = MutationRef<'a, S>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (entity, previous, key) = if self.position < self.updated.len() {
            let (&entity, previous) = self.updated.row(self.position);
            (entity, Some(previous), entity.slot())
        } else if self.position < self.len {
            let (entity, row, key) = rare_change(self.changes, self.position);
            (entity, self.changes.removed.of().get(row as usize), key)
        } else {
            return None;
        };
        self.position += 1;
        Some(MutationRef { entity, previous, next: self.table.get(key) })
    }

    #[inline]
    fn fold<B, G: FnMut(B, Self::Item) -> B>(mut self, mut sum: B, mut add: G) -> B {
        let Self { updated, table, .. } = self;
        for row in self.position..updated.len() {
            let (&entity, previous) = updated.row(row);
            sum = add(sum, MutationRef { entity, previous: Some(previous), next: table.get(entity.slot()) });
        }
        self.position = self.position.max(updated.len());
        for mutation in self {
            sum = add(sum, mutation);
        }
        sum
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.len - self.position;
        (left, Some(left))
    }
}

impl<S: 'static> ExactSizeIterator for Mutations<'_, S> {}
