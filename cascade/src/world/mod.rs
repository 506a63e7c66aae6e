//! Committed state: entities, their outputs, and the host's resources.
//!
//! A running tick only reads the world. It is written by the commit, and by the host between ticks.

mod deferred;
mod entities;
mod holdings;
mod index;
#[cfg(feature = "serde")]
mod loading;
mod query;
mod relevance;
mod resources;
mod roster;
mod slot_set;
mod state;
mod timers;
mod watch;

pub(crate) use deferred::{Shelf, Ticket};
pub(crate) use entities::Entities;
pub use index::{Index, MultiIndex, MultiView, Point, SpatialIndex, SpatialView, UniqueIndex, UniqueView};
pub use query::{Fetch, NotSingle, Outputs, Query, QueryIter};
pub use relevance::Relevance;
pub(crate) use resources::{Resource, Resources};
pub(crate) use slot_set::{SlotSet, Slots};
pub use state::State;
pub(crate) use timers::{Pending, TimerKey, Timers};
#[cfg(feature = "serde")]
pub(crate) use watch::{Action, Change, Tape, Track};
pub(crate) use watch::{Digest, Edit, Watch};

use holdings::Holdings;
use roster::Roster;

use crate::{
    Entity, Output, Prefab, Schema,
    base::Bitset,
    schema::AnyIndex,
    storage::{Borrowed, Owned, Rows, Table},
};

pub(crate) struct World {
    pub schema: Schema,
    pub entities: Entities,
    /// All but [`Entity::GLOBAL`].
    pub living: Roster,
    /// By the output's number.
    pub stores: Vec<Store>,
    pub has_unique_index: bool,
    pub resources: Resources,
    /// How many ticks have committed, and so the number of the next.
    pub tick: u64,
    pub seed: u64,
    pub timers: Timers,
    pub watch: Watch,
    /// The entities that no commit has published yet, oldest first. Some may be dead.
    pub births: Vec<Entity>,
    /// Their slots.
    pub newborn: Bitset,
    /// The outputs that have `unpublished` holders.
    pub given: Bitset,
    holdings: Holdings,
    /// By slot. It ends early, and is empty in a game that sets none.
    relevances: Vec<Relevance>,
}

/// The values of one output.
#[repr(C, align(64))]
pub(crate) struct Store {
    /// By slot.
    pub table: Table,
    pub indexes: Vec<Box<dyn AnyIndex>>,
    /// Boxed, so that a large game's stores fit the cache.
    pub holders: Box<Roster>,
    /// Who has got the output since the last commit.
    pub unpublished: Vec<Entity>,
}

impl Store {
    /// Each holder with its value, in slot order.
    pub fn iter<'a>(&'a self, entities: &'a Entities) -> impl Iterator<Item = (Entity, Borrowed<'a>)> {
        self.holders.all().from(0).filter_map(|slot| Some((entities.in_slot(slot), self.table.get(slot)?)))
    }
}

impl World {
    pub fn new(schema: Schema, resources: Resources, seed: u64) -> Self {
        let stores = schema.outputs().iter().map(|output| Store {
            table: Table::new(&output.info.shape),
            indexes: output.info.output().iter().flat_map(|output| output.indexes).map(|create| create()).collect(),
            holders: Box::new(Roster::new()),
            unpublished: Vec::new(),
        });
        let stores: Vec<Store> = stores.collect();
        let mut world = Self {
            has_unique_index: stores.iter().flat_map(|store| &store.indexes).any(|index| index.as_unique().is_some()),
            stores,
            given: Bitset::new(schema.output_count),
            schema,
            entities: Entities::new(),
            resources,
            tick: 0,
            seed,
            timers: Timers::default(),
            watch: Watch::default(),
            births: Vec::new(),
            newborn: Bitset::default(),
            holdings: Holdings::default(),
            living: Roster::new(),
            relevances: Vec::new(),
        };
        let global = world.entities.spawn();
        world.set_births(&[global]);
        world
    }

    #[inline]
    pub fn spawn(&mut self) -> Entity {
        let entity = self.entities.spawn();
        self.newborn.insert(entity.slot());
        self.births.push(entity);
        self.living.insert(entity.slot(), true);
        self.watch.tell(&self.schema, || Edit::Spawned(entity, self.entities.free().len() as u32));
        entity
    }

    fn unspawn(&mut self, entity: Entity) {
        self.living.remove(entity.slot(), true);
        self.entities.unspawn(entity);
    }

    fn revive(&mut self, entity: Entity) {
        self.living.insert(entity.slot(), true);
        self.entities.revive(entity);
    }

    /// Makes these entities, and no others, wait to be published.
    pub fn set_births(&mut self, births: &[Entity]) {
        self.newborn.clear();
        self.given.drain(|output| self.stores[output as usize].unpublished.clear());
        self.births.clear();
        for &entity in births.iter().filter(|&&entity| self.entities.is_alive(entity)) {
            self.births.push(entity);
            self.newborn.insert(entity.slot());
            for output in self.holdings.of(entity.slot()) {
                self.stores[output as usize].unpublished.push(entity);
                self.given.insert(output);
            }
        }
    }

    /// The numbers of the outputs that a living entity has, in no order.
    pub fn outputs_of(&self, entity: Entity) -> impl Iterator<Item = u32> {
        self.holdings.of(entity.slot())
    }

    /// Undoes a spawn of the host's, and gives its outputs back. The global entity only loses them.
    pub fn take_back(&mut self, entity: Entity) -> Prefab {
        let mut outputs = Prefab::new();
        while let Some(output) = self.holdings.pop(entity.slot()) {
            let info = self.schema.outputs()[output as usize].info;
            outputs.put(info, self.strip(output, entity));
        }
        if entity != Entity::GLOBAL {
            self.destroy(entity, |_, _| {});
        }
        outputs
    }

    /// Gives `entity` an output, in place of any that it has.
    pub fn give(&mut self, output: u32, entity: Entity, value: Owned<'_>) {
        let is_awake = self.is_awake(entity.slot());
        let store = &mut self.stores[output as usize];
        let previous = || store.table.get(entity.slot());
        self.watch.tell(&self.schema, || Edit::Output {
            output,
            entity,
            previous: previous(),
            next: Some(value.borrow()),
        });
        for index in &mut store.indexes {
            match store.table.get(entity.slot()) {
                Some(previous) => index.update(entity, previous, value.borrow()),
                None => index.insert(entity, value.borrow()),
            }
        }
        if store.table.insert(entity.slot(), value) {
            store.holders.insert(entity.slot(), is_awake);
            store.unpublished.push(entity);
            self.holdings.add(entity.slot(), output);
            self.given.insert(output);
        }
    }

    /// Exchanges each row's value with the one that its entity has.
    #[inline]
    pub fn exchange(&mut self, output: u32, rows: &mut Rows<Entity>) {
        self.exchange_from(output, rows, 0);
        self.watch.tell(&self.schema, || Edit::Exchanged {
            output,
            previous: rows,
            next: &self.stores[output as usize].table,
        });
    }

    #[inline]
    fn exchange_from(&mut self, output: u32, rows: &mut Rows<Entity>, first: usize) {
        let Store { table, indexes, .. } = &mut self.stores[output as usize];
        for index in indexes {
            for row in first..rows.len() {
                let entity = rows.head(row);
                index.update(entity, table.get(entity.slot()).expect("the entity has the output"), rows.value(row));
            }
        }
        table.exchange(rows, first, Entity::slot);
    }

    /// Takes an output from `entity`.
    pub fn take(&mut self, output: u32, entity: Entity) -> Option<Owned<'_>> {
        self.stores[output as usize].table.contains(entity.slot()).then(|| {
            self.holdings.remove(entity.slot(), output);
            self.strip(output, entity)
        })
    }

    /// Takes an output that has just left the holdings.
    #[inline(always)]
    fn strip(&mut self, output: u32, entity: Entity) -> Owned<'_> {
        let is_awake = self.is_awake(entity.slot());
        let store = &mut self.stores[output as usize];
        let value = store.table.remove(entity.slot()).expect("the holdings match the stores");
        self.watch.tell(&self.schema, || Edit::Output { output, entity, previous: Some(value.borrow()), next: None });
        store.indexes.iter_mut().for_each(|index| index.remove(entity, value.borrow()));
        store.holders.remove(entity.slot(), is_awake);
        value
    }

    /// Starts to load the entities' outputs. The loop is short, and so waits for many at once.
    pub fn prefetch_outputs(&self, entities: &[Entity]) {
        entities.iter().for_each(|entity| self.holdings.prefetch(entity.slot()));
        for slot in entities.iter().map(|entity| entity.slot()) {
            self.holdings.of(slot).for_each(|output| self.stores[output as usize].table.prefetch([slot].into_iter()));
        }
    }

    /// Destroys `entity`, and passes each of its outputs to `take`.
    pub fn destroy(&mut self, entity: Entity, mut take: impl FnMut(u32, Owned<'_>)) {
        while let Some(output) = self.holdings.pop(entity.slot()) {
            take(output, self.strip(output, entity));
        }
        if self.relevance(entity.slot()) != Relevance::default() {
            self.set_relevance(entity, Relevance::default());
        }
        self.living.remove(entity.slot(), true);
        self.watch.tell(&self.schema, || Edit::Destroyed(entity, self.entities.free().len() as u32));
        self.entities.destroy(entity);
    }

    /// `None` if the schema does not know `S`.
    #[inline]
    pub fn store<S: Output>(&self) -> Option<&Store> {
        self.stores.get(self.schema.number_of(S::INFO)?)
    }
}
