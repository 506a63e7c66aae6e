//! The state as views read it.

use hashbrown::HashMap;

use crate::{
    Entity, Event, Output,
    base::Stamp,
    storage::{RowsOf, TableOf},
    world::{Published, World},
};

/// The published state. A spawn of the host's is not part of it until the next commit.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub(crate) world: &'a World,
    /// For the view of an event, its commit.
    pub(crate) commit: Option<(&'a Published, &'a Departed)>,
}

/// Finds what the entities that a commit has destroyed had before it. A death's events would else be seen by nobody.
#[derive(Default)]
pub(crate) struct Departed {
    /// By output and entity, the row among the removals.
    rows: HashMap<(usize, Entity), usize>,
}

impl Departed {
    /// Covers these outputs, and no others.
    pub fn find(&mut self, outputs: impl Iterator<Item = usize>, published: &Published) {
        self.rows.clear();
        if !published.destroyed.is_empty() {
            for output in outputs {
                let entities = published.changes[output].removed.heads().iter();
                self.rows.extend(entities.enumerate().map(|(row, entity)| ((output, entity), row)));
            }
        }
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
        published.changes[self.output].removed.of().get(*departed.rows.get(&(self.output, entity))?)
    }
}
