//! The mutations, events and deaths of the last committed tick.

use super::{Journal, World};
use crate::{
    Entity, Schema,
    base::{NumberSet, Order, Sorter, Stamp},
    storage::{Borrowed, Rows, Stacks, Table},
};

pub(crate) struct Published {
    /// By the output's number.
    pub changes: Vec<Changes>,
    /// The outputs that have changes.
    pub changed: NumberSet,
    /// By the event's number.
    pub events: Vec<Events>,
    /// The event types that the tick published.
    pub announced: NumberSet,
    /// The last serial of each step that may have published events. The tick's last step has no entry.
    pub step_ends: Vec<u32>,
    pub destroyed: Vec<Entity>,
    /// By output, destroyed entities' last values that are in no mutation. Views need them to tell who sees a death.
    pub last_values: Stacks,
    /// The page of the journal that has borrowed the previous values.
    pub(super) borrower: Option<usize>,
}

/// The mutations of one output. Their next values are in its store.
#[repr(C, align(64))]
pub(crate) struct Changes {
    /// With the previous values.
    pub updated: Rows<Entity>,
    pub created: Vec<Entity>,
    /// With the previous values.
    pub removed: Rows<Entity>,
}

/// The mutations of a commit, before or after it is made.
#[derive(Clone, Copy)]
pub(crate) struct NetChanges<'a> {
    pub(super) world: &'a World,
    pub(super) changes: &'a [Changes],
    pub(super) changed: &'a NumberSet,
}

impl NetChanges<'_> {
    /// The outputs that may have mutations, in order.
    pub fn outputs(self) -> impl Iterator<Item = u32> {
        self.changed.iter()
    }

    /// Visits each entity with its previous and next value, in the order in which they are published.
    pub fn for_each(self, output: u32, mut visit: impl FnMut(Entity, Option<Borrowed<'_>>, Option<Borrowed<'_>>)) {
        let (World { entities, newborn, given, stores, .. }, changes) = (self.world, &self.changes[output as usize]);
        let (store, is_given) = (&stores[output as usize], given.contains(output));
        // A host's spawn has not been published yet, so each output that it has now counts as a creation.
        let was_published = |(entity, _): &(Entity, Borrowed<'_>)| !is_given || !newborn.contains(entity.slot());
        for (entity, previous) in changes.updated.iter().filter(was_published) {
            visit(entity, Some(previous), store.table.get(entity.slot()));
        }
        let created = store.births(entities).chain(changes.created.iter().copied());
        created.for_each(|entity| visit(entity, None, store.table.get(entity.slot())));
        changes.removed.iter().filter(was_published).for_each(|(entity, previous)| visit(entity, Some(previous), None));
    }

    /// Like `for_each`, but sorts a derived output's updates, creations and removals by slot. A rebuild computes them
    /// all at once, and so publishes them in a different order from the tick's steps. `order` is scratch space.
    pub fn for_each_repeatably(
        self,
        output: u32,
        order: &mut Vec<(bool, bool, u32, u32)>,
        mut visit: impl FnMut(Entity, Option<Borrowed<'_>>, Option<Borrowed<'_>>),
    ) {
        if !self.world.schema.is_derived(output) {
            return self.for_each(output, visit);
        }
        let (changes, table) = (&self.changes[output as usize], &self.world.stores[output as usize].table);
        order.extend((0..changes.len() as u32).map(|position| {
            let (entity, previous) = changes.get(position as usize);
            (!table.contains(entity.slot()), previous.is_none(), entity.slot(), position)
        }));
        order.sort_unstable();
        for (entity, previous) in order.drain(..).map(|(.., position)| changes.get(position as usize)) {
            visit(entity, previous, table.get(entity.slot()));
        }
    }
}

pub(crate) struct Events {
    pub rows: Rows<Stamp>,
    /// The indexes of `rows`, oldest event first.
    pub order: Vec<u32>,
    sorter: Sorter<u32>,
}

impl Published {
    pub fn new(schema: &Schema) -> Self {
        let rows = schema.events().iter().map(|event| Rows::new(&event.info.shape));
        let events = rows.map(|rows| Events { rows, order: Vec::new(), sorter: Sorter::default() });
        Self {
            changes: Changes::for_outputs(schema),
            changed: NumberSet::new(schema.output_count),
            events: events.collect(),
            announced: NumberSet::new(schema.events().len()),
            step_ends: Vec::new(),
            destroyed: Vec::new(),
            last_values: Stacks::default(),
            borrower: None,
        }
    }

    #[cfg(feature = "serde")]
    pub fn net_changes<'a>(&'a self, world: &'a World) -> NetChanges<'a> {
        NetChanges { world, changes: &self.changes, changed: &self.changed }
    }

    #[inline(always)]
    pub fn clear(&mut self, journal: &mut Journal) {
        if let Some(page) = self.borrower {
            journal.collect(page, self);
            self.borrower = None;
        }
        if !self.destroyed.is_empty() {
            self.destroyed.clear();
            self.last_values.clear();
        }
        self.step_ends.clear();
        self.changed.drain(|output| self.changes[output as usize].clear());
        self.announced.drain(|event| {
            let events = &mut self.events[event as usize];
            events.rows.clear();
            events.order.clear();
        });
    }

    pub fn shrink(&mut self) {
        for Changes { updated, created, removed } in &mut self.changes {
            [updated, removed].into_iter().for_each(Rows::shrink);
            created.shrink_to_fit();
        }
        for Events { rows, order, sorter } in &mut self.events {
            rows.shrink();
            order.shrink_to_fit();
            *sorter = Sorter::default();
        }
        self.step_ends.shrink_to_fit();
        self.destroyed.shrink_to_fit();
        self.last_values.shrink();
    }

    /// Appends events from a server or a recording, in the given order, and leaves `values` empty.
    #[cfg(feature = "serde")]
    pub fn announce(&mut self, event: u32, values: &mut Rows<Entity>) {
        let Events { rows, order, .. } = &mut self.events[event as usize];
        values.drain(|entity, value| {
            self.announced.insert(event);
            order.push(rows.len() as u32);
            rows.push(Stamp::root(entity, crate::base::Origin::Call, rows.len() as u32), value);
        });
    }
}

impl Events {
    /// Takes all of `rows`, and leaves it empty. `step_ends` has the last serial of each step that may have events.
    pub fn take_from(&mut self, rows: &mut Rows<Stamp>, step_ends: &[u32]) {
        self.rows.swap(rows);
        self.order.extend(0..self.rows.len() as u32);
        let stamps = self.rows.heads();
        if stamps.iter().is_sorted_by_key(|stamp| stamp.root) {
            return;
        }
        // The rows are in the order of their serials, so it is enough to sort each step's rows by root.
        let mut start = 0;
        while let Some(first) = stamps.try_get(start) {
            let last_serial = step_ends.get(Self::place(first, step_ends).0).copied().unwrap_or(u32::MAX);
            let end = stamps.partition_point(|stamp| stamp.serial <= last_serial);
            self.sorter.sort(&mut self.order[start..end], |row| stamps.get(row as usize).root.into());
            start = end;
        }
    }

    /// The sort key of an event: its step, and within the step its root.
    pub fn place(event: Stamp, step_ends: &[u32]) -> (usize, Order) {
        (step_ends.partition_point(|&end| end < event.serial), event.order())
    }
}

impl Changes {
    pub fn for_outputs(schema: &Schema) -> Vec<Self> {
        let shapes = schema.outputs().iter().map(|output| &output.info.shape);
        shapes.map(|shape| Self { updated: Rows::new(shape), created: Vec::new(), removed: Rows::new(shape) }).collect()
    }

    #[inline]
    pub fn clear(&mut self) {
        self.updated.clear();
        self.created.clear();
        self.removed.clear();
    }

    /// Takes the changes of `other`, by swapping lists. `self` must be empty.
    #[inline]
    pub fn take_from(&mut self, other: &mut Self) {
        self.updated.swap(&mut other.updated);
        if other.len() > 0 {
            std::mem::swap(&mut self.created, &mut other.created);
            self.removed.swap(&mut other.removed);
        }
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.updated.heads().iter().chain(self.created.iter().copied()).chain(self.removed.heads().iter())
    }

    /// Moves each entity between `updated` and `removed`, or out of `created`, to match what `table` has now.
    pub fn reclassify(&mut self, table: &Table) -> &mut Self {
        let has = |entity: Entity| table.contains(entity.slot());
        self.removed.retain(|entity| !has(entity), |entity, value| self.updated.push(entity, value));
        if !self.updated.heads().iter().all(has) {
            self.updated.retain(has, |entity, value| self.removed.push(entity, value));
        }
        self.created.retain(|&entity| has(entity));
        self
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.updated.len() + self.created.len() + self.removed.len()
    }

    /// The entity and previous value of a change: first the updates, then creations, then removals.
    pub fn get(&self, position: usize) -> (Entity, Option<Borrowed<'_>>) {
        let Some(later) = position.checked_sub(self.updated.len()) else {
            return (self.updated.head(position), Some(self.updated.value(position)));
        };
        match later.checked_sub(self.created.len()) {
            None => (self.created[later], None),
            Some(row) => (self.removed.head(row), Some(self.removed.value(row))),
        }
    }
}
