//! Committed state: entities, their outputs, and the host's resources.
//!
//! Rules only read the world. A tick writes it through a [`Transaction`], which tells the [watchers](Watch) just
//! before it commits. The host writes it between ticks, through methods that tell the watchers at once.

mod copying;
mod deferred;
mod entities;
mod holder_set;
mod holdings;
mod index;
#[cfg(feature = "serde")]
pub(crate) mod loading;
#[cfg(feature = "remote")]
mod mirroring;
mod published;
mod query;
mod reads;
mod relevance;
mod resources;
mod shrinking;
mod slot_set;
mod state;
mod timer_edits;
mod timers;
mod transaction;
mod watch;

pub(crate) use deferred::{DeferredFacts, DeferredKey};
pub(crate) use entities::Entities;
pub use index::{Index, MultiIndex, MultiView, Point, SpatialIndex, SpatialView, UniqueIndex, UniqueView};
#[cfg(feature = "remote")]
pub(crate) use mirroring::Patch;
pub(crate) use published::{Changes, Events, NetChanges, Published};
pub use query::{Fetch, NotSingle, Outputs, Query, QueryIter};
pub use reads::Tracker;
pub(crate) use reads::{Key, OldReads, ReadLog, Readers, Reads, Tag};
pub use relevance::Relevance;
pub(crate) use resources::{Resource, Resources};
pub(crate) use slot_set::{SlotSet, Slots};
pub use state::State;
pub(crate) use timers::{Pending, TimerKey, Timers};
pub(crate) use transaction::Transaction;
#[cfg(feature = "serde")]
pub(crate) use watch::{Action, Change, EditLog, Track};
pub(crate) use watch::{Digest, Edit, Journal, Watch};

use holder_set::HolderSet;
use holdings::Holdings;
use index::KeptIndex;
use watch::Loss;

use crate::{
    Entity, Output, Prefab, Schema,
    base::{Bitset, NONE, NumberSet, Panics, panics},
    schema::Data,
    storage::{Borrowed, Owned, Rows, Stacks, Table},
};

pub(crate) struct World {
    pub schema: Schema,
    pub entities: Entities,
    /// The living entities, except [`Entity::GLOBAL`].
    pub living: HolderSet,
    /// By the output's number.
    pub stores: Vec<Store>,
    pub has_unique_index: bool,
    pub resources: Resources,
    /// How many ticks have committed, and so the number of the next.
    pub tick: u64,
    pub seed: u64,
    pub timers: Timers,
    pub reads: Reads,
    pub watch: Watch,
    /// The panics of indexes and watchers during the running write. The code that began the write passes them on.
    pub panics: Panics,
    /// The entities that no commit has published yet, oldest first. Some may be dead.
    pub births: Vec<Entity>,
    /// The slots of `births`.
    pub newborn: Bitset,
    /// The outputs that have `unpublished` holders.
    pub given: NumberSet,
    holdings: Holdings,
    /// By slot. Slots past the end have the default, so it is empty in a game that sets no relevance.
    relevances: Vec<Relevance>,
    /// The number of the output `Relevance`, or [`NONE`] if the schema does not have it.
    relevance_output: u32,
}

/// The values of one output.
#[repr(C, align(64))]
pub(crate) struct Store {
    /// By slot. Boxed, so that lending it to a committer moves one word.
    pub table: Box<Table>,
    indexes: Vec<KeptIndex>,
    /// Boxed, so that a large game's stores fit the cache.
    pub holders: Box<HolderSet>,
    /// The entities that were given the output outside a tick, since the last commit.
    pub unpublished: Vec<Entity>,
}

impl Store {
    /// The [`unpublished`](Self::unpublished) entities that are still alive and still have the output.
    pub fn births<'a>(&'a self, entities: &'a Entities) -> impl Iterator<Item = Entity> + Clone {
        self.unpublished
            .iter()
            .copied()
            .filter(|&entity| entities.is_alive(entity) && self.table.contains(entity.slot()))
    }

    /// Each holder with its value, in slot order.
    pub fn iter<'a>(&'a self, entities: &'a Entities) -> impl Iterator<Item = (Entity, Borrowed<'a>)> {
        self.holders.all().from(0).filter_map(|slot| Some((entities.in_slot(slot), self.table.get(slot)?)))
    }
}

impl World {
    pub fn new(schema: Schema, resources: Resources, seed: u64) -> Self {
        let stores = schema.outputs().iter().map(|output| Store {
            table: Box::new(Table::new(&output.info.shape)),
            indexes: output
                .info
                .output()
                .iter()
                .flat_map(|output| output.indexes)
                .copied()
                .map(KeptIndex::new)
                .collect(),
            holders: Box::new(HolderSet::new()),
            unpublished: Vec::new(),
        });
        let stores: Vec<Store> = stores.collect();
        let mut world = Self {
            has_unique_index: stores.iter().flat_map(|store| &store.indexes).any(|index| index.is_unique),
            stores,
            given: NumberSet::new(schema.output_count),
            reads: Reads::new(&schema),
            relevance_output: schema.number_of(Relevance::INFO).map_or(NONE, |output| output as u32),
            schema,
            entities: Entities::new(),
            resources,
            tick: 0,
            seed,
            timers: Timers::default(),
            watch: Watch::default(),
            panics: Panics::default(),
            births: Vec::new(),
            newborn: Bitset::default(),
            holdings: Holdings::default(),
            living: HolderSet::new(),
            relevances: Vec::new(),
        };
        let global = world.entities.spawn();
        world.set_births(&[global]);
        world
    }

    /// `None` if the schema does not know `S`.
    #[inline]
    pub fn store<S: Output>(&self) -> Option<&Store> {
        self.stores.get(self.schema.number_of(S::INFO)?)
    }

    /// The entity's output as subscriptions know it. `None` for a host's spawn until the next tick publishes it.
    pub fn published(&self, output: u32, entity: Entity) -> Option<Borrowed<'_>> {
        let is_published = self.entities.is_alive(entity) && !self.newborn.contains(entity.slot());
        self.stores[output as usize].table.get(entity.slot()).filter(|_| is_published)
    }

    /// The numbers of the outputs that a living entity has, in no order.
    pub fn outputs_of(&self, entity: Entity) -> impl Iterator<Item = u32> {
        self.holdings.of(entity.slot())
    }

    /// Starts to load the entities' outputs. The loops are short, so that many cache misses overlap.
    pub fn prefetch_outputs(&self, entities: impl Iterator<Item = Entity> + Clone) {
        entities.clone().for_each(|entity| self.holdings.prefetch(entity.slot()));
        for slot in entities.map(Entity::slot) {
            self.holdings.of(slot).for_each(|output| self.stores[output as usize].table.prefetch([slot].into_iter()));
        }
    }
}

/// The writes that tell the watchers.
impl World {
    /// A new entity, which waits to be published.
    #[inline]
    pub fn spawn(&mut self) -> Entity {
        let entity = self.add_entity();
        self.newborn.insert(entity.slot());
        self.births.push(entity);
        self.watch.tell(&self.schema, || Edit::Spawned(entity, self.entities.free().len() as u32));
        entity
    }

    /// Like [`spawn`](Self::spawn), and then `give` adds the outputs. If `give` panics, the spawn is undone.
    #[inline]
    pub fn spawn_with(&mut self, give: impl FnOnce(&mut Self, Entity)) -> Entity {
        let mark = self.watch.is_on().then(|| self.watch.mark());
        let entity = self.spawn();
        if let Err(payload) = panics::catch(|| give(self, entity)) {
            mark.into_iter().for_each(|mark| self.watch.rewind(mark));
            self.forget_newest_birth(entity);
            panics::resume(payload);
        }
        entity
    }

    #[cold]
    fn forget_newest_birth(&mut self, entity: Entity) {
        for output in Vec::from_iter(self.outputs_of(entity)) {
            self.take(output, entity);
            self.stores[output as usize].unpublished.pop();
        }
        self.births.pop();
        self.newborn.remove(entity.slot());
        self.unspawn(entity);
        self.forget_panics();
    }

    /// Gives an output to an entity that waits to be published, or replaces the value that an entity has.
    #[inline]
    pub fn give(&mut self, output: u32, entity: Entity, value: Owned<'_>) {
        let previous = || self.stores[output as usize].table.get(entity.slot());
        let edit = || Edit::Output { output, entity, previous: previous(), next: Some(value.borrow()) };
        self.watch.tell_or_panic(&self.schema, edit);
        if self.put(output, entity, value) {
            self.stores[output as usize].unpublished.push(entity);
            self.given.insert(output);
        }
        self.panics.resume();
    }

    /// Undoes `give`.
    pub fn revoke(&mut self, output: u32, entity: Entity) {
        if let previous @ Some(_) = self.stores[output as usize].table.get(entity.slot()) {
            self.watch.tell_or_panic(&self.schema, || Edit::Output { output, entity, previous, next: None });
            self.take(output, entity);
            self.forget_panics();
        }
    }

    /// Undoes `spawn`, and returns the entity's outputs. The global entity loses its outputs but stays alive.
    pub fn take_back(&mut self, entity: Entity) -> Prefab {
        let (mut outputs, mut taken) = (Prefab::new(), Stacks::default());
        for output in Vec::from_iter(self.outputs_of(entity)) {
            taken.push_owned(output, entity, self.take(output, entity).expect("the holdings match the stores"));
            if let Some(value) = self.watch.tell_loss(&self.schema, Loss::Output(output, entity), taken.pop(output).1) {
                outputs.put(self.schema.outputs()[output as usize].info, value);
            }
        }
        self.forget_panics();
        if entity != Entity::GLOBAL {
            self.set_relevance(entity, Relevance::default());
            self.remove_entity(entity);
            self.free_slot(entity);
        }
        outputs
    }

    #[inline]
    fn free_slot(&mut self, dead: Entity) {
        self.watch.tell(&self.schema, || Edit::Destroyed(dead, self.entities.free().len() as u32));
        self.entities.free_slot(dead);
    }

    pub fn set_seed(&mut self, next: u64) {
        self.watch.tell(&self.schema, || Edit::Seed { previous: self.seed, next });
        self.seed = next;
    }
}

/// The writes that do not tell the watchers.
impl World {
    /// Drops the panics of a write that only undoes another, and so must not fail. An index that panicked is set aside.
    #[inline]
    fn forget_panics(&mut self) {
        if !self.panics.is_empty() {
            self.panics.clear();
        }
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

    /// Runs `work` while the unpublished entities have no outputs.
    #[cfg(feature = "serde")]
    pub fn without_births<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let mut values = Vec::from_iter(self.schema.outputs().iter().map(|output| Rows::new(&output.info.shape)));
        let births = Vec::from_iter(self.births.iter().copied().filter(|&entity| self.entities.is_alive(entity)));
        births
            .iter()
            .for_each(|&entity| self.take_all(entity, |output, value| values[output as usize].push(entity, value)));
        let result = work(self);
        for (output, rows) in (0..).zip(&mut values) {
            rows.drain(|entity, value| _ = self.put(output, entity, value));
        }
        result
    }

    #[inline]
    fn add_entity(&mut self) -> Entity {
        let entity = self.entities.spawn();
        self.living.insert(entity.slot(), true);
        entity
    }

    /// Undoes the last `add_entity`.
    fn unspawn(&mut self, entity: Entity) {
        self.living.remove(entity.slot(), true);
        self.entities.unspawn(entity);
    }

    /// Kills an entity that has no outputs, and returns the relevance that it had.
    #[inline]
    fn remove_entity(&mut self, entity: Entity) -> Relevance {
        let relevance = self.relevance(entity.slot());
        if relevance != Relevance::default() {
            self.store_relevance(entity, Relevance::default());
        }
        self.living.remove(entity.slot(), true);
        self.entities.kill(entity);
        relevance
    }

    /// Undoes `remove_entity`, but does not restore the relevance.
    fn restore_entity(&mut self, entity: Entity) {
        self.living.insert(entity.slot(), true);
        self.entities.revive(entity);
    }

    /// Gives `entity` an output, in place of any that it has. Tells whether it had none.
    #[inline]
    fn put(&mut self, output: u32, entity: Entity, value: Owned<'_>) -> bool {
        let is_awake = self.is_awake(entity.slot());
        let store = &mut self.stores[output as usize];
        if !store.indexes.is_empty() {
            store.mend_indexes(&self.entities, (output, entity), &mut self.panics);
            for index in &mut store.indexes {
                index.write(output, &mut self.panics, |index, at_hand| {
                    at_hand.set(entity);
                    match store.table.get(entity.slot()) {
                        Some(previous) => index.update(entity, previous, value.borrow()),
                        None => index.insert(entity, value.borrow()),
                    }
                });
            }
        }
        let is_new = store.table.insert(entity.slot(), value);
        if is_new {
            store.holders.insert(entity.slot(), is_awake);
            self.holdings.add(entity.slot(), output);
        }
        if output == self.relevance_output {
            self.follow_relevance(entity);
        }
        is_new
    }

    /// Exchanges the value of each row from `first` on with the one that its entity has.
    #[inline]
    fn exchange(&mut self, output: u32, rows: &mut Rows<Entity>, first: usize) {
        if self.has_indexes(output) && first < rows.len() {
            self.update_indexes(output, rows, first);
        }
        self.stores[output as usize].table.exchange(rows, first, Entity::slot);
        if output == self.relevance_output {
            (first..rows.len()).for_each(|row| self.follow_relevance(rows.head(row)));
        }
    }

    #[inline(never)]
    fn update_indexes(&mut self, output: u32, rows: &Rows<Entity>, first: usize) {
        let store = &mut self.stores[output as usize];
        store.mend_indexes(&self.entities, (output, rows.head(first)), &mut self.panics);
        for index in &mut store.indexes {
            index
                .write(output, &mut self.panics, |index, at_hand| index.update_all(&store.table, rows, first, at_hand));
        }
    }

    fn take(&mut self, output: u32, entity: Entity) -> Option<Owned<'_>> {
        self.stores[output as usize].table.contains(entity.slot()).then(|| {
            self.holdings.remove(entity.slot(), output);
            self.take_value(output, entity)
        })
    }

    #[inline]
    fn take_all(&mut self, entity: Entity, mut take: impl FnMut(u32, Owned<'_>)) {
        while let Some(output) = self.holdings.pop(entity.slot()) {
            take(output, self.take_value(output, entity));
        }
    }

    /// Takes the value of an output that the caller has just removed from `holdings`.
    #[inline(always)]
    fn take_value(&mut self, output: u32, entity: Entity) -> Owned<'_> {
        let is_awake = self.is_awake(entity.slot());
        if output == self.relevance_output {
            self.store_relevance(entity, Relevance::default());
        }
        let store = &mut self.stores[output as usize];
        let value = store.table.remove(entity.slot()).expect("the holdings match the stores");
        for index in &mut store.indexes {
            index.write(output, &mut self.panics, |index, at_hand| {
                at_hand.set(entity);
                index.remove(entity, value.borrow());
            });
        }
        store.holders.remove(entity.slot(), is_awake);
        value
    }
}
