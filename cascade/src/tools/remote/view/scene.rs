//! The state as views read it.

use hashbrown::HashMap;

use crate::{
    Entity, Event, Output,
    base::Stamp,
    storage::{Rows, RowsOf, TableOf},
    world::{Published, World},
};

/// The published state. An entity that the host has spawned is not part of it until the next commit.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub(crate) world: &'a World,
    /// In the view of an event, the commit that published the event.
    pub(crate) commit: Option<(&'a Published, &'a Departed)>,
}

/// Finds the last outputs of the entities that a commit has destroyed. Otherwise nobody would see a death's events.
#[derive(Default)]
pub(crate) struct Departed {
    /// Maps an output and an entity to the list and the row of its last value.
    rows: HashMap<(usize, Entity), (usize, usize)>,
}

impl Departed {
    /// Finds the last values of these outputs, and forgets those of any other.
    pub fn find(&mut self, outputs: impl Iterator<Item = usize>, published: &Published) {
        self.rows.clear();
        for output in outputs.filter(|_| !published.destroyed.is_empty()) {
            for (list, rows) in Self::lists(output, published).enumerate() {
                for (row, entity) in rows.heads().iter().enumerate() {
                    self.rows.entry((output, entity)).or_insert((list, row));
                }
            }
        }
    }

    fn get<'a, S: 'static>(&self, output: usize, entity: Entity, published: &'a Published) -> Option<&'a S> {
        let &(list, row) = self.rows.get(&(output, entity))?;
        Self::lists(output, published).nth(list)?.of().get(row)
    }

    /// The lists that hold the output's last values. If an entity is in several, the first list has its latest value.
    fn lists(output: usize, published: &Published) -> impl Iterator<Item = &Rows<Entity>> {
        published.last_values.find(output as u32).into_iter().chain([&published.changes[output].removed])
    }
}

impl<'a> Scene<'a> {
    pub(crate) fn outputs<S: Output>(self) -> Outputs<'a, S> {
        let output = self.world.schema.number_of(S::INFO).expect("the protocol fits the schema");
        Outputs { table: self.world.stores[output].table.of(), output, scene: self }
    }

    pub(crate) fn events<E: Event>(self) -> RowsOf<'a, Stamp, E> {
        let event = self.world.schema.number_of(E::INFO).expect("the protocol fits the schema");
        self.commit.expect("events are viewed at their commit").0.events[event].rows.of()
    }
}

/// Each entity's `S`.
pub struct Outputs<'a, S> {
    table: TableOf<'a, S>,
    output: usize,
    scene: Scene<'a>,
}

crate::base::copy!([S] Outputs<'_, S>);

impl<'a, S: 'static> Outputs<'a, S> {
    #[inline]
    pub(crate) fn get(&self, entity: Entity) -> Option<&'a S> {
        let World { entities, births, newborn, .. } = self.scene.world;
        if entities.is_alive(entity) {
            self.table.get(entity.slot()).filter(|_| births.is_empty() || !newborn.contains(entity.slot()))
        } else {
            self.before_death(entity)
        }
    }

    #[cold]
    fn before_death(&self, entity: Entity) -> Option<&'a S> {
        let (published, departed) = self.scene.commit?;
        departed.get(self.output, entity, published)
    }
}
