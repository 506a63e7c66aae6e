//! The writes of one tick, however many steps it has.
//!
//! Each step writes to the world itself, so that the next step reads it like any committed state. The transaction
//! keeps what those writes displaced: one value for each entity and output. Those values undo the tick if it fails,
//! and become the previous values of its mutations if it commits.

use std::mem;

use super::{Changes, Edit, Key, NetChanges, OldReads, Published, Relevance, World, watch::Mark};
use crate::{
    Entity, Schema,
    base::{AtHand, Bitset, Cells, NumberSet, ScratchMap},
    schema::Policy,
    storage::{Borrowed, Owned, Rows, Stacks},
};

pub(crate) struct Transaction {
    /// By output.
    changes: Vec<Changes>,
    changed: NumberSet,
    spawned: Vec<Entity>,
    /// Their slots stay unused until the commit, so that a slot means one entity for the whole tick.
    destroyed: Vec<Entity>,
    /// The destroyed entities' last values of outputs that the tick had written. See [`Published::last_values`].
    last_values: Stacks,
    /// The relevance that each destroyed entity had, unless it was the default.
    relevances: Vec<(Entity, Relevance)>,
    /// Whether an entity's output may be written a second time.
    may_repeat: bool,
    /// By output, the slots that are in `changes`. It is filled only for the outputs in `tracked`.
    slots: Vec<Bitset>,
    tracked: NumberSet,
    /// Whether the world is as it was before the tick, and `hidden` has the tick's values.
    is_hidden: bool,
    /// By output.
    hidden: Vec<Hidden>,
    /// By output and slot, the position of the change in `changes`. It may be stale, so a look-up checks the entity.
    positions: Vec<ScratchMap>,
    /// The first has the derived calls' reads from before the tick or, while the tick is hidden, the tick's own reads.
    /// The second is scratch space.
    reads: [OldReads; 2],
    /// The hidden output that holds the waiting stacks. Its changes are not published.
    waiting_output: Option<u32>,
    /// The watchers' mark from just before they were told of the writes. `None` until they are told.
    told: Option<Mark>,
    /// Kept for their capacity.
    flags: Vec<bool>,
    newborn: Bitset,
}

/// One output's writes while they are out of the world. It keeps the order of [`Changes`], so that a
/// suspension does not change the order of mutations.
struct Hidden {
    values: Rows<Entity>,
    /// The entities of the lists `updated` and `removed`, whose values are back in the world.
    restored: [Vec<Entity>; 2],
}

impl Transaction {
    pub fn new(schema: &Schema) -> Self {
        Self {
            changes: Changes::for_outputs(schema),
            changed: NumberSet::new(schema.output_count),
            spawned: Vec::new(),
            destroyed: Vec::new(),
            last_values: Stacks::default(),
            relevances: Vec::new(),
            may_repeat: false,
            slots: vec![Bitset::default(); schema.output_count],
            tracked: NumberSet::new(schema.output_count),
            is_hidden: false,
            hidden: schema
                .outputs()
                .iter()
                .map(|output| Hidden { values: Rows::new(&output.info.shape), restored: Default::default() })
                .collect(),
            positions: Vec::new(),
            reads: Default::default(),
            waiting_output: schema.waiting_output(),
            told: None,
            flags: Vec::new(),
            newborn: Bitset::default(),
        }
    }

    /// Makes room for `count` updates of `output`.
    pub fn reserve(&mut self, output: usize, count: usize) {
        self.changes[output].updated.prepare(count);
    }

    /// Notes that from now on a write may be to an entity's output that the tick has already written.
    #[inline]
    pub fn allow_repeats(&mut self) {
        self.may_repeat = true;
    }

    /// Allows repeats if one of `entities` was spawned in this tick.
    pub fn allow_repeats_on_newborns(&mut self, mut entities: impl Iterator<Item = Entity>) {
        if !self.may_repeat {
            self.spawned.iter().for_each(|entity| _ = self.newborn.insert(entity.slot()));
            self.may_repeat = entities.any(|entity| self.newborn.contains(entity.slot()));
            self.newborn.clear();
        }
    }

    #[inline]
    pub fn spawn(&mut self, world: &mut World) {
        self.spawned.push(world.add_entity());
    }

    /// Writes the values in `rows`, each for an entity that has the output, and leaves `rows` empty. If
    /// they are `written` already, `rows` has the values that they displaced.
    #[inline]
    pub fn update(&mut self, world: &mut World, output: u32, rows: &mut Rows<Entity>, written: bool) {
        if !written {
            world.exchange(output, rows, 0);
        }
        if self.changed.insert(output) {
            self.changes[output as usize].updated.swap(rows);
        } else {
            self.keep_first_values(output, rows);
        }
    }

    pub fn has_changed(&self, output: u32) -> bool {
        self.changed.contains(output)
    }

    /// Like [`update`](Self::update), and quicker, if the tick has not written the output of any of these entities.
    pub fn update_others(&mut self, world: &mut World, output: u32, rows: &mut Rows<Entity>) {
        if self.has_changed(output) && !self.tracked.contains(output) {
            world.exchange(output, rows, 0);
            self.changes[output as usize].updated.append(rows);
        } else if !rows.is_empty() {
            self.update(world, output, rows, false);
        }
    }

    #[inline(never)]
    fn keep_first_values(&mut self, output: u32, rows: &mut Rows<Entity>) {
        self.track(output);
        let (slots, updated) = (&mut self.slots[output as usize], &mut self.changes[output as usize].updated);
        rows.drain(|entity, value| {
            if slots.insert(entity.slot()) {
                updated.push(entity, value);
            }
        });
    }

    /// Gives `entity` an output that it lacked when the step began.
    #[inline]
    pub fn create(&mut self, world: &mut World, output: u32, entity: Entity, value: Owned<'_>) {
        if world.put(output, entity, value) && self.is_first_write(output, entity) {
            self.changes[output as usize].created.push(entity);
        }
    }

    /// Sets the entity's output to `value`, or removes it for `None`, whether or not the entity has the output.
    pub fn set(&mut self, world: &mut World, output: u32, entity: Entity, value: Option<Owned<'_>>) {
        self.remove(world, output, entity);
        value.into_iter().for_each(|value| self.create(world, output, entity, value));
    }

    #[inline]
    pub fn remove(&mut self, world: &mut World, output: u32, entity: Entity) {
        if let Some(value) = world.take(output, entity)
            && self.is_first_write(output, entity)
        {
            self.changes[output as usize].removed.push(entity, value);
        }
    }

    #[inline]
    pub fn destroy(&mut self, world: &mut World, entity: Entity) {
        world.take_all(entity, |output, value| self.keep_last(output, entity, value));
        let relevance = world.remove_entity(entity);
        if relevance != Relevance::default() {
            self.relevances.push((entity, relevance));
        }
        self.destroyed.push(entity);
    }

    #[inline]
    fn keep_last(&mut self, output: u32, entity: Entity, value: Owned<'_>) {
        if self.is_first_write(output, entity) {
            self.changes[output as usize].removed.push(entity, value);
        } else if cfg!(feature = "remote") {
            self.last_values.push_owned(output, entity, value);
        }
    }

    #[inline]
    fn is_first_write(&mut self, output: u32, entity: Entity) -> bool {
        self.changed.insert(output);
        if !self.may_repeat {
            return true;
        }
        self.track(output);
        self.slots[output as usize].insert(entity.slot())
    }

    #[inline(always)]
    fn track(&mut self, output: u32) {
        if self.tracked.insert(output) {
            self.fill_slots(output);
        }
    }

    #[inline(never)]
    fn fill_slots(&mut self, output: u32) {
        let slots = &mut self.slots[output as usize];
        self.changes[output as usize].entities().for_each(|entity| _ = slots.insert(entity.slot()));
    }

    /// Replaces the reads of the derived `output`'s call for `slot` with `keys`.
    #[inline]
    pub fn set_reads(&mut self, world: &mut World, output: u32, slot: u32, keys: &[Key]) {
        if !world.reads.of(output).has_read(slot, keys) {
            world.reads.replace(output, slot, keys, &mut self.reads[0]);
        }
    }

    /// Exchanges the tick's reads with those from before it.
    fn exchange_reads(&mut self, world: &mut World) {
        let [old, redo] = &mut self.reads;
        world.reads.undo(old, Some(redo));
        mem::swap(old, redo);
    }

    #[cfg(feature = "serde")]
    pub fn births_and_deaths(&self) -> impl Iterator<Item = Entity> {
        self.spawned.iter().chain(&self.destroyed).copied()
    }

    /// Reduces the changes to net changes, each in the right list. Call it after the last step's write.
    #[inline]
    pub fn settle(&mut self, world: &mut World) {
        if !self.tracked.is_empty() {
            self.drop_unchanged(world);
        }
    }

    #[inline(never)]
    fn drop_unchanged(&mut self, world: &mut World) {
        for output in self.tracked.iter() {
            let Changes { updated, removed, .. } =
                self.changes[output as usize].reclassify(&world.stores[output as usize].table);
            if world.schema.outputs()[output as usize].info.policy() == Policy::Marker {
                continue;
            }
            let table = &world.stores[output as usize].table;
            self.flags.clear();
            self.flags.extend(updated.iter().map(|(entity, old)| {
                let is_same = || table.get(entity.slot()).is_some_and(|new| new.same(old));
                world.panics.catch(AtHand::Output(output, entity), is_same) != Some(true)
            }));
            if self.flags.contains(&false) {
                // An equal value may still differ, as 0.0 does from -0.0, so the old one goes back.
                let end = removed.len();
                updated.retain_flagged(&self.flags, usize::MAX, |entity, old| removed.push(entity, old));
                world.exchange(output, removed, end);
                removed.truncate(end);
            }
        }
        self.forget_slots();
        world.panics.raise();
    }

    fn forget_slots(&mut self) {
        self.tracked.drain(|output| self.slots[output as usize].clear());
    }

    /// The outputs that may have changed, each with its [settled](Self::settle) changes.
    pub fn changes(&self) -> impl Iterator<Item = (u32, &Changes)> {
        self.changed.iter().map(|output| (output, &self.changes[output as usize]))
    }

    /// Lets [`previous`](Self::previous) find the changes of `output`, whose entities' slots are below `slots`.
    pub fn index_changes(&mut self, output: u32, slots: usize) {
        self.positions.resize_with(self.changes.len(), ScratchMap::default);
        let (changes, positions) = (&self.changes[output as usize], &mut self.positions[output as usize]);
        positions.clear(0);
        positions.reserve(slots, changes.len());
        changes.entities().zip(0..).for_each(|(entity, position)| _ = positions.replace(entity.slot(), position));
    }

    /// The value before the tick, if the entity's output has changed.
    pub fn previous(&self, output: u32, entity: Entity) -> Option<Option<Borrowed<'_>>> {
        let (changes, position) =
            (&self.changes[output as usize], self.positions.get(output as usize)?.get(entity.slot()));
        let (changed, previous) = ((position as usize) < changes.len()).then(|| changes.get(position as usize))?;
        (changed == entity).then_some(previous)
    }

    /// Takes the writes out of the world, and keeps them for [`show`](Self::show).
    pub fn hide(&mut self, world: &mut World) {
        if mem::replace(&mut self.is_hidden, true) {
            return;
        }
        self.exchange_reads(world);
        self.destroyed.iter().for_each(|&entity| world.restore_entity(entity));
        self.relevances.iter().for_each(|&(entity, relevance)| world.store_relevance(entity, relevance));
        for output in self.changed.iter() {
            let (changes, hidden) = (&mut self.changes[output as usize], &mut self.hidden[output as usize]);
            for entity in changes.entities() {
                world.take(output, entity).into_iter().for_each(|value| hidden.values.push(entity, value));
            }
            for (rows, restored) in [&mut changes.updated, &mut changes.removed].into_iter().zip(&mut hidden.restored) {
                restored.extend(rows.heads().iter());
                rows.drain(|entity, value| _ = world.put(output, entity, value));
            }
        }
        self.spawned.iter().rev().for_each(|&entity| world.unspawn(entity));
        world.forget_panics();
    }

    /// Makes the hidden writes again.
    pub fn show(&mut self, world: &mut World) {
        if !mem::take(&mut self.is_hidden) {
            return;
        }
        self.exchange_reads(world);
        self.spawned.iter().for_each(|_| _ = world.add_entity());
        for output in self.changed.iter() {
            let (changes, hidden) = (&mut self.changes[output as usize], &mut self.hidden[output as usize]);
            for (rows, restored) in [&mut changes.updated, &mut changes.removed].into_iter().zip(&mut hidden.restored) {
                for entity in restored.drain(..) {
                    rows.push(entity, world.take(output, entity).expect("`hide` has put it back"));
                }
            }
            hidden.values.drain(|entity, value| _ = world.put(output, entity, value));
        }
        self.destroyed.iter().for_each(|&entity| _ = world.remove_entity(entity));
        world.panics.raise();
    }

    /// Leaves the world as it was before the tick.
    pub fn roll_back(&mut self, world: &mut World) {
        self.told.take().into_iter().for_each(|mark| world.watch.rewind(mark));
        self.hide(world);
        self.changed.drain(|output| {
            let hidden = &mut self.hidden[output as usize];
            hidden.values.clear();
            hidden.restored.iter_mut().for_each(Vec::clear);
            self.changes[output as usize].clear();
        });
        self.forget_slots();
        self.reads[0].clear();
        self.spawned.clear();
        self.destroyed.clear();
        self.last_values.clear();
        self.relevances.clear();
        (self.may_repeat, self.is_hidden) = (false, false);
    }

    /// Makes the derived calls' reads final, and notes that they are up to date with the resources.
    pub fn commit_reads(&mut self, world: &mut World) {
        world.watch.journal.note_reads(&mut self.reads[0]);
        world.reads.resource_changes = world.resources.changes;
    }

    /// Tells the watchers of the [settled](Self::settle) changes, and leaves any panic in `world.panics`. A roll-back
    /// makes the watchers forget these changes, and all that they hear afterwards.
    pub fn prepare(&mut self, world: &mut World) {
        world.given.iter().for_each(|output| _ = self.changed.insert(output));
        if world.watch.is_on() {
            self.told = Some(world.watch.mark());
            self.tell_watchers(world);
        }
    }

    /// What a [prepared](Self::prepare) transaction will publish.
    pub fn net_changes<'a>(&'a self, world: &'a World) -> NetChanges<'a> {
        NetChanges { world, changes: &self.changes, changed: &self.changed }
    }

    /// Prepares and commits writes that are made outside a try. Any panic goes to the host.
    #[cfg(feature = "serde")]
    pub fn commit_at_once(&mut self, world: &mut World, published: &mut Published) {
        self.prepare(world);
        world.panics.resume();
        self.commit(world, published);
    }

    /// Ends the tick: its [prepared](Self::prepare) changes replace those in `published`. Returns how many they are.
    #[inline]
    pub fn commit(&mut self, world: &mut World, published: &mut Published) -> usize {
        published.clear(&mut world.watch.journal);
        if self.told.take().is_some() && world.watch.journal.borrows() {
            let lent = self.changed.iter().filter(|&output| self.publishes_previous(&world.given, output));
            lent.for_each(|output| world.watch.journal.lend(output, published));
        }
        if !self.spawned.is_empty() || !self.destroyed.is_empty() {
            self.free_slots(world, published);
        }
        if !world.births.is_empty() {
            self.add_births(world, published);
        }
        let mut count = 0;
        self.changed.drain(|output| {
            let changes = &mut self.changes[output as usize];
            if Some(output) == self.waiting_output {
                changes.clear();
            } else if let len @ 1.. = changes.len() {
                published.changes[output as usize].take_from(changes);
                published.changed.insert(output);
                count += len;
            }
        });
        self.may_repeat = false;
        world.tick += 1;
        count
    }

    /// Whether the mutations will have all the previous values of `output`. A host's spawn publishes none.
    fn publishes_previous(&self, given: &NumberSet, output: u32) -> bool {
        Some(output) != self.waiting_output && !given.contains(output)
    }

    /// Tells the watchers of the net changes, in an order in which those could have been made.
    fn tell_watchers(&self, world: &mut World) {
        let World { schema, watch, stores, entities, given, panics, .. } = world;
        let mut free = entities.free().len() + self.spawned.iter().filter(|entity| entity.generation() > 1).count();
        for &entity in &self.spawned {
            free -= usize::from(entity.generation() > 1);
            watch.tell(schema, || Edit::Spawned(entity, free as u32));
        }
        for (output, Changes { updated, created, removed }) in self.changes() {
            let table = &stores[output as usize].table;
            watch.journal.set_borrowing(watch.journal.borrows() && self.publishes_previous(given, output));
            watch.tell_updates(schema, (output, updated, table), panics);
            if created.is_empty() && removed.is_empty() {
                continue;
            }
            let created = created.iter().map(|&entity| (entity, None, table.get(entity.slot())));
            for (entity, previous, next) in created.chain(removed.iter().map(|(entity, it)| (entity, Some(it), None))) {
                let edit = Edit::Output { output, entity, previous, next };
                watch.tell_in_try(schema, edit, AtHand::Output(output, entity), panics);
            }
        }
        watch.journal.set_borrowing(false);
        for &(entity, previous) in &self.relevances {
            watch.tell(schema, || Edit::Relevance { entity, previous, next: Relevance::default() });
        }
    }

    #[inline(never)]
    fn free_slots(&mut self, world: &mut World, published: &mut Published) {
        self.destroyed.iter().for_each(|&entity| world.free_slot(entity));
        published.destroyed.append(&mut self.destroyed);
        mem::swap(&mut published.last_values, &mut self.last_values);
        self.spawned.clear();
        self.relevances.clear();
    }

    /// A host's spawn has not been published yet, so each output that it has now counts as a creation.
    #[inline(never)]
    fn add_births(&mut self, world: &mut World, published: &mut Published) {
        let World { stores, entities, newborn, given, .. } = world;
        given.drain(|output| {
            let (store, changes) = (&mut stores[output as usize], &mut self.changes[output as usize]);
            self.changed.insert(output);
            for rows in [&mut changes.updated, &mut changes.removed] {
                self.flags.clear();
                self.flags.extend(rows.heads().iter().map(|entity| !newborn.contains(entity.slot())));
                rows.retain_flagged(&self.flags, usize::MAX, |entity, value| {
                    if cfg!(feature = "remote") && !entities.is_alive(entity) {
                        published.last_values.push_owned(output, entity, value);
                    }
                });
            }
            store.unpublished.retain(|&entity| entities.is_alive(entity) && store.table.contains(entity.slot()));
            store.unpublished.append(&mut changes.created);
            mem::swap(&mut store.unpublished, &mut changes.created);
        });
        world.set_births(&[]);
    }
}
