//! Marks the derived calls that a change makes *dirty*: those that must be made again.

use super::DerivedRules;
use crate::{
    Entity,
    base::{AtHand, Bitset, ChurnMap, NONE, NumberSet, Panics, Stamp},
    engine::trace::{Dependency, Trace},
    storage::{Borrowed, Rows},
    world::{Key, Readers, Tag, World},
};

/// A trace names up to this many changes behind one read of a key. If there are more, it names only their output.
const NAMED_SOURCES: usize = 16;

/// Going over this many reads takes about as long as looking up the readers of one value.
const READS_A_LOOK_UP: usize = 4;

/// How many keys ahead their readers are prefetched.
const PREFETCHED_KEYS: usize = 16;

pub(super) struct Marks {
    /// By turn, the slots whose calls are dirty.
    pub dirty: Vec<Bitset>,
    /// The turns that may have dirty calls.
    pub stale: NumberSet,
    /// By output and slot, the newest root behind a change, for the outputs that have causes. The root behind a birth
    /// or a death is stored under the output [`NONE`].
    causes: ChurnMap<(u32, u32), Stamp>,
    /// The keys of `causes`, so that emptying that map takes no time for its unused capacity.
    caused: Vec<(u32, u32)>,
    /// The keys of indexes and whole outputs that have changed. Many changes may share one.
    shared: Vec<Shared>,
    /// Scratch space: the rows whose index keys change, and the slots whose values change.
    moved: Vec<usize>,
    changed: Bitset,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Shared {
    turn: u32,
    key: Key,
    output: u32,
    entity: Entity,
}

/// What marking needs besides the marks.
pub(in crate::engine) struct Marker<'a> {
    pub(super) marks: &'a mut Marks,
    pub rules: &'a DerivedRules,
    pub world: &'a World,
    pub trace: Option<&'a mut Trace>,
}

impl Marks {
    pub fn new(rules: &DerivedRules) -> Self {
        let (dirty, stale) = (vec![Bitset::default(); rules.by_turn.len()], NumberSet::new(rules.by_turn.len()));
        let (causes, caused, shared, moved, changed) = Default::default();
        Self { dirty, stale, causes, caused, shared, moved, changed }
    }

    /// Notes a root behind a change of `output` on the entity of `cause`. With `None`, behind its birth or death.
    pub fn note_cause(&mut self, output: Option<u32>, cause: Stamp) {
        self.add_cause((output.unwrap_or(NONE), cause.entity.slot()), cause);
    }

    fn add_cause(&mut self, change: (u32, u32), cause: Stamp) {
        self.caused.extend((!self.causes.contains_key(&change)).then_some(change));
        let newest = self.causes.get_or_insert(change, cause);
        *newest = std::cmp::max_by_key(*newest, cause, |stamp| stamp.order());
    }

    pub fn cause_of(&self, output: u32, entity: Entity) -> Option<Stamp> {
        let causes = [output, NONE].into_iter().filter_map(|output| self.causes.get(&(output, entity.slot())));
        causes.copied().max_by_key(|stamp| stamp.order())
    }

    /// Marks the calls of this turn that have read the value with `tag` of any of `slots`.
    #[inline]
    fn readers(&mut self, turn: u32, (readers, tag): (&Readers, Tag), slots: impl Iterator<Item = u32> + Clone) {
        let dirty = &mut self.dirty[turn as usize];
        if slots.size_hint().0 > readers.len() / READS_A_LOOK_UP {
            slots.for_each(|slot| _ = self.changed.insert(slot));
            let affected = readers.all().filter(|&(key, _)| self.changed.contains(tag.slot_for(key)));
            affected.for_each(|(_, reader)| _ = dirty.insert(reader));
            return self.changed.clear();
        }
        // Readers of a rule's own output need no prefetch, since the wave has just visited them.
        if tag != Tag::OWN {
            slots.clone().for_each(|slot| readers.prefetch(tag.value(slot)));
        }
        slots.for_each(|slot| readers.of(tag.value(slot)).for_each(|reader| _ = dirty.insert(reader)));
    }

    /// Called once all derived values are up to date.
    pub fn forget_causes(&mut self) {
        self.caused.drain(..).for_each(|change| _ = self.causes.remove(&change));
    }

    pub fn clear(&mut self) {
        self.stale.drain(|turn| self.dirty[turn as usize].clear());
        self.forget_causes();
        self.shared.clear();
    }
}

impl Marker<'_> {
    /// Marks the calls that have read `output` of these entities, which changes.
    #[inline]
    pub fn values(&mut self, output: u32, entities: impl Iterator<Item = Entity> + Clone) {
        let (users, reads) = (&self.rules.users[output as usize], &self.world.reads);
        if entities.clone().next().is_none() {
            return;
        }
        let is_explained = self.is_explained(output);
        for &turn in &users.of_subject {
            self.marks.stale.insert(turn);
            let dirty = &mut self.marks.dirty[turn as usize];
            entities.clone().for_each(|entity| _ = dirty.insert(entity.slot()));
            entities
                .clone()
                .take_while(|_| is_explained)
                .for_each(|it| self.explain(turn, it.slot(), (output, Some(it))));
        }
        for &(turn, tag) in &users.of_state {
            let readers = reads.of(self.rules.by_turn[turn as usize].output);
            self.marks.stale.insert(turn);
            let readers_of = |entity: Entity| readers.of(tag.value(entity.slot()));
            self.marks.readers(turn, (readers, tag), entities.clone().map(Entity::slot));
            for entity in entities.clone().take_while(|_| is_explained) {
                readers_of(entity).for_each(|reader| self.explain(turn, reader, (output, Some(entity))));
            }
            if readers.of(tag.whole()).next().is_some() {
                let sources = entities.clone().take(if is_explained { usize::MAX } else { 1 });
                self.marks.shared.extend(sources.map(|entity| Shared { turn, key: tag.whole(), output, entity }));
            }
        }
    }

    /// Whether a change of `output` must be told to [`keys`](Self::keys) too.
    #[inline]
    pub fn has_keys(&self, output: u32) -> bool {
        self.world.has_indexes(output) && !self.rules.users[output as usize].of_state.is_empty()
    }

    /// Notes the index keys that are affected when the entity's `output` changes between these two values.
    pub fn keys(&mut self, output: u32, entity: Entity, values: [Option<Borrowed<'_>>; 2]) {
        for &(turn, tag) in &self.rules.users[output as usize].of_state {
            let readers = self.world.reads.of(self.rules.by_turn[turn as usize].output);
            for (position, index) in self.world.indexes(output).enumerate() {
                Panics::handle(AtHand::Output(output, entity), || {
                    index.changed_parts(values, readers.levels, &mut |part| {
                        self.marks.shared.push(Shared { turn, key: tag.part(position, part), output, entity });
                    })
                });
            }
        }
    }

    /// Like `keys`, for the entities in `rows`, which have the output and are about to get the values in `rows`.
    pub fn keys_of_updates(&mut self, output: u32, rows: &Rows<Entity>) {
        let table = &self.world.stores[output as usize].table;
        let mut moved = std::mem::take(&mut self.marks.moved);
        Panics::handle_among(output, |at_hand| {
            self.world.indexes(output).for_each(|index| index.find_moved(table, rows, at_hand, &mut moved));
        });
        for row in moved.drain(..) {
            let entity = rows.head(row);
            self.keys(output, entity, [table.get(entity.slot()), Some(rows.value(row))]);
        }
        self.marks.moved = moved;
    }

    /// Marks the calls for an entity that is born or dies, in the rules without a `&S`, which run for every entity.
    pub fn entity(&mut self, entity: Entity) {
        for &turn in self.rules.of_everyone.iter().filter(|_| entity != Entity::GLOBAL) {
            self.marks.stale.insert(turn);
            self.marks.dirty[turn as usize].insert(entity.slot());
        }
    }

    /// Marks every call of the rule that has this turn.
    pub fn all(&mut self, turn: u32) {
        let (rule, world) = (&self.rules.by_turn[turn as usize], self.world);
        let holders = |output: u32| world.stores[output as usize].holders.all();
        let subjects = rule.holds.iter().map(|&it| holders(it)).min_by_key(|set| set.len());
        self.marks.stale.insert(turn);
        for set in [subjects.unwrap_or(world.living.all()), holders(rule.output)] {
            set.from(0).for_each(|slot| _ = self.marks.dirty[turn as usize].insert(slot));
        }
    }

    /// Marks every call of every rule, except the calls for entities that the next tick publishes.
    #[cfg(feature = "serde")]
    pub fn all_published(&mut self) {
        for turn in 0..self.rules.by_turn.len() {
            self.all(turn as u32);
            self.world.births.iter().for_each(|entity| self.marks.dirty[turn].remove(entity.slot()));
        }
    }

    /// Marks the readers of the keys in `shared`, once for each key however many changes share it.
    pub fn finish(&mut self) {
        if self.marks.shared.is_empty() {
            return;
        }
        let mut shared = std::mem::take(&mut self.marks.shared);
        let readers_of = |turn: u32| self.world.reads.of(self.rules.by_turn[turn as usize].output);
        let mut kept = 0;
        for position in 0..shared.len() {
            shared.get(position + PREFETCHED_KEYS).inspect(|later| readers_of(later.turn).prefetch(later.key));
            let change @ Shared { turn, key, output, .. } = shared[position];
            let mut readers = readers_of(turn).of(key);
            let Some(first) = readers.next() else { continue };
            self.marks.stale.insert(turn);
            self.marks.dirty[turn as usize].insert(first);
            // Only a key that has more readers, or whose changes must be explained, is worth sorting.
            shared[kept] = change;
            kept += usize::from(readers.next().is_some() || self.is_explained(output));
        }
        shared.truncate(kept);
        shared.sort_unstable();
        for changes in shared.chunk_by(|a, b| (a.turn, a.key, a.output) == (b.turn, b.key, b.output)) {
            let (Shared { turn, key, output, .. }, rules) = (changes[0], self.rules);
            let (target, is_named) = (rules.by_turn[turn as usize].output, changes.len() <= NAMED_SOURCES);
            let causes = changes.iter().filter(|_| rules.users[target as usize].has_causes);
            let cause = causes.filter_map(|it| self.marks.cause_of(output, it.entity)).max_by_key(|it| it.order());
            for reader in self.world.reads.of(target).of(key) {
                self.marks.dirty[turn as usize].insert(reader);
                cause.into_iter().for_each(|cause| self.marks.add_cause((target, reader), cause));
                if let Some(trace) = &mut self.trace {
                    let named = changes.iter().take_while(|_| is_named).map(|change| Some(change.entity));
                    let sources = named.chain((!is_named).then_some(None)).map(|entity| (output, entity));
                    trace.dependencies.extend(sources.map(|source| Dependency { target: (target, reader), source }));
                }
            }
        }
        shared.clear();
        self.marks.shared = shared;
    }

    /// Whether it must be noted which calls a change of `output` makes dirty.
    #[inline]
    fn is_explained(&self, output: u32) -> bool {
        self.rules.users[output as usize].has_causes || self.trace.is_some()
    }

    /// Notes that the call for `slot` is dirty because of `source`.
    #[inline(never)]
    fn explain(&mut self, turn: u32, slot: u32, source: (u32, Option<Entity>)) {
        let target = (self.rules.by_turn[turn as usize].output, slot);
        if self.rules.users[target.0 as usize].has_causes
            && let Some(cause) = source.1.and_then(|entity| self.marks.cause_of(source.0, entity))
        {
            self.marks.add_cause(target, cause);
        }
        self.trace.iter_mut().for_each(|trace| trace.dependencies.push(Dependency { target, source }));
    }
}
