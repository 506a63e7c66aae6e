//! The mutations, events and deaths of the last committed tick.

use crate::{
    Entity, Schema,
    base::{Bitset, Stamp},
    storage::{Borrowed, Rows, Table},
};

pub(crate) struct Published {
    /// By the output's number.
    pub changes: Vec<Changes>,
    /// The outputs that have changes.
    pub changed: Bitset,
    /// By the event's number.
    pub events: Vec<Events>,
    /// The events of which there are some.
    pub announced: Bitset,
    pub destroyed: Vec<Entity>,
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

pub(crate) struct Events {
    pub rows: Rows<Stamp>,
    /// The rows, oldest first.
    pub order: Vec<u32>,
}

impl Published {
    pub fn new(schema: &Schema) -> Self {
        let changes = schema.outputs().iter().map(|output| &output.info.shape);
        let changes =
            changes.map(|shape| Changes { updated: Rows::new(shape), created: Vec::new(), removed: Rows::new(shape) });
        let events =
            schema.events().iter().map(|event| Events { rows: Rows::new(&event.info.shape), order: Vec::new() });
        Self {
            changes: changes.collect(),
            changed: Bitset::new(schema.output_count),
            events: events.collect(),
            announced: Bitset::new(schema.events().len()),
            destroyed: Vec::new(),
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.destroyed.clear();
        self.changed.drain(|output| {
            let changes = &mut self.changes[output as usize];
            changes.updated.clear();
            changes.created.clear();
            changes.removed.clear();
        });
        self.announced.drain(|event| {
            let events = &mut self.events[event as usize];
            events.rows.clear();
            events.order.clear();
        });
    }
}

impl Changes {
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

    /// Visits each entity with its previous and next value.
    pub fn for_each(&self, table: &Table, mut visit: impl FnMut(Entity, Option<Borrowed<'_>>, Option<Borrowed<'_>>)) {
        for row in 0..self.updated.len() {
            let entity = self.updated.head(row);
            visit(entity, Some(self.updated.value(row)), table.get(entity.slot()));
        }
        self.created.iter().for_each(|&entity| visit(entity, None, table.get(entity.slot())));
        (0..self.removed.len()).for_each(|row| visit(self.removed.head(row), Some(self.removed.value(row)), None));
    }
}
