//! Closes a fact: removes the rows that do not count, and lets rules see the others.
//!
//! Most lists have one fact for each entity, and pass in [one scan](Stage::Scan). The stages that reject or compare
//! rows first flag the rows to drop, and then remove them.

use std::mem;

use hashbrown::HashMap;

use super::{
    Budget, Doomed, Dropped, FactStore, FactType, Fate, Paused,
    column::Details,
    duplicates::{Classes, Round},
};
use crate::{
    Entity,
    base::{Marker, Marks, Stamp},
    schema::DESTROY,
    storage::Heads,
    world::Entities,
};

/// Up to this many rows are compared in pairs, which keeps the large [`Marks`] out of the cache.
const FEW: usize = 4;

#[derive(Default)]
pub(crate) struct Closer {
    /// Where a paused close goes on.
    stage: Stage,
    next: u32,
    /// Whether it is known that no entity has two of the new rows.
    is_distinct: bool,
    /// For each new row, whether it stays. Empty until a row is flagged.
    keep: Vec<bool>,
    /// Whether the new rows checked so far are sorted by root, and the root of the last row checked.
    is_sorted: bool,
    last_root: u32,
    seen: Marks,
    /// While places are counted, the new rows oldest first. Empty if they can be counted in their stored order.
    by_age: Vec<u32>,
    classes: Classes,
    pub doomed: Doomed,
    /// Set when a close accepts a fact for an entity that this step has spawned.
    pub has_met_newborn: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Start,
    /// Checks whether all the new rows are for different living entities.
    Scan,
    /// Groups the rows by entity. Replaces the scan for a fact that will be looked up anyway.
    Group,
    RejectDead,
    /// Keeps each entity's newest row. Only for a set without fields, whose rows are sorted by root.
    KeepNewest,
    CompareWithEarlierRounds,
    CompareWithinRound,
    CountPlaces,
    Accept,
}

/// The fact that is being closed.
struct Closing<'a> {
    store: &'a mut FactStore,
    entities: &'a Entities,
    /// How many entities this step has spawned.
    spawns: usize,
    fact: u32,
    of: FactType,
    /// The first new row.
    start: u32,
}

impl Closing<'_> {
    #[inline]
    fn new_rows(&self) -> Heads<'_, Stamp> {
        self.store.lists.get(self.fact).heads().skip(self.start as usize)
    }

    #[inline]
    fn slots(&self) -> usize {
        self.entities.slots() + self.spawns
    }
}

impl Closer {
    /// Forgets a close that was under way.
    pub fn reset(&mut self) {
        (self.stage, self.next, self.has_met_newborn) = (Stage::Start, 0, false);
        self.keep.clear();
        self.classes.clear();
        self.doomed.reset();
    }

    /// Makes room for the slots below `slots`.
    pub fn prepare(&mut self, slots: usize) {
        self.seen.clear(slots);
    }

    /// Whether a close has run out of budget, and must be called again.
    pub fn is_paused(&self) -> bool {
        self.stage != Stage::Start
    }

    /// The fact whose `Eq` or `Hash` is running.
    pub fn suspect(&self) -> Option<Stamp> {
        self.classes.suspect
    }

    /// Closes `fact` if it has a single row that needs only its entity to be alive. Tells whether it did.
    #[inline(always)]
    pub fn close_at_once(&self, store: &mut FactStore, fact: u32, entities: &Entities) -> bool {
        let (of, stamps) = (&store.types[fact as usize], store.lists.get(fact).heads());
        let is_plain = !of.is_in_cycle && !of.needs_places && !self.has_exceptions(fact) && !self.is_paused();
        let is_done = is_plain && stamps.len() == 1 && entities.is_alive(stamps.get(0).entity);
        if is_done {
            store.counts.changes += u32::from(of.is_change);
            store.accept_unchecked(fact, 0);
        }
        is_done
    }

    /// Closes the new rows of `fact`, and returns how many it has accepted.
    #[inline]
    pub fn close(
        &mut self,
        store: &mut FactStore,
        fact: u32,
        (entities, spawns): (&Entities, usize),
        budget: &mut impl Budget,
    ) -> Result<u32, Paused> {
        let (of, start) = (store.types[fact as usize], store.column(fact).closed);
        self.accept(&mut Closing { store, entities, spawns, fact, of, start }, budget)
    }

    /// Adds to a closed fact the rows in `list`, which one of its modifiers has emitted. These rows never collapse.
    #[inline(never)]
    pub fn admit(
        &mut self,
        store: &mut FactStore,
        (fact, list): (u32, u32),
        (entities, spawns): (&Entities, usize),
        budget: &mut impl Budget,
    ) -> Result<(), Paused> {
        let [rows, emitted] = store.lists.pair_mut([fact, list]);
        rows.append(emitted);
        let column = &mut store.index.columns[fact as usize];
        (column.is_distinct, column.is_sorted, column.partition) = (false, false, 0);
        let (start, round_start) = (column.closed, column.round_start);
        let of = FactType { is_set: false, is_in_cycle: false, ..store.types[fact as usize] };
        self.accept(&mut Closing { store, entities, spawns, fact, of, start }, budget)?;
        store.index.columns[fact as usize].round_start = round_start;
        Ok(())
    }

    #[inline(always)]
    fn accept(&mut self, closing: &mut Closing<'_>, budget: &mut impl Budget) -> Result<u32, Paused> {
        if self.stage == Stage::Start {
            self.start(closing);
        }
        if self.stage == Stage::Scan {
            self.is_distinct = self.scan(closing, budget)?;
            self.enter(if self.is_distinct && self.is_simple(closing) { Stage::Accept } else { Stage::RejectDead });
        }
        if self.stage != Stage::Accept {
            self.check(closing, budget)?;
        }
        self.enter(Stage::Start);
        Ok(closing.store.accept(closing.fact))
    }

    #[inline(always)]
    fn start(&mut self, closing: &mut Closing<'_>) {
        if closing.of.is_in_cycle {
            take_next_round(closing);
        }
        let (stamps, of) = (closing.new_rows(), closing.of);
        self.is_distinct = stamps.len() <= 1 || (stamps.len() <= FEW && are_distinct(stamps));
        self.stage = if self.is_distinct {
            let is_alive = stamps.iter().all(|stamp| closing.entities.is_alive(stamp.entity));
            if is_alive && self.is_simple(closing) { Stage::Accept } else { Stage::RejectDead }
        } else if of.is_in_cycle || self.has_exceptions(closing.fact) && of.is_looked_up {
            Stage::RejectDead
        } else if of.is_looked_up {
            Stage::Group
        } else {
            self.seen.clear(closing.entities.slots());
            Stage::Scan
        };
    }

    /// Whether the new rows can be accepted at once, if they are for different living entities.
    #[inline]
    fn is_simple(&self, Closing { of, fact, .. }: &Closing<'_>) -> bool {
        !of.is_in_cycle && !of.needs_places && !self.has_exceptions(*fact)
    }

    #[inline]
    fn enter(&mut self, stage: Stage) {
        (self.stage, self.next) = (stage, 0);
    }

    /// Whether a row of `fact` may be rejected although its entity is alive.
    #[inline]
    fn has_exceptions(&self, fact: u32) -> bool {
        fact == DESTROY || self.doomed.has_any()
    }

    #[inline]
    fn scan(&mut self, closing: &Closing<'_>, budget: &mut impl Budget) -> Result<bool, Paused> {
        let (stamps, entities) = (closing.new_rows(), closing.entities);
        budget.in_chunks(&mut self.next, stamps.len() as u32, |rows| {
            mark(self.seen.marker(), stamps.take(rows.end as usize).skip(rows.start as usize), entities)
        })
    }

    /// Groups the rows, and returns whether all are for living entities. If not, the groups are cleared.
    fn group(&mut self, closing: &mut Closing<'_>, budget: &mut impl Budget) -> Result<bool, Paused> {
        let (slots, FactStore { lists, index, .. }) = (closing.slots(), &mut *closing.store);
        let groups = &mut index.columns[closing.fact as usize].details_mut().groups;
        index.ids.reserve(slots);
        let are_alive =
            groups.extend(lists.get(closing.fact).heads(), &mut index.ids, closing.entities.liveness(), budget)?;
        self.is_distinct = are_alive && groups.links().is_empty();
        if !are_alive {
            groups.clear();
        }
        Ok(are_alive)
    }

    #[inline(never)]
    fn check(&mut self, closing: &mut Closing<'_>, budget: &mut impl Budget) -> Result<(), Paused> {
        loop {
            let next = match self.stage {
                Stage::Group => match self.group(closing, budget)? {
                    true if closing.of.is_set && !self.is_distinct => Stage::CompareWithinRound,
                    true => Stage::CountPlaces,
                    false => Stage::RejectDead,
                },
                Stage::RejectDead => {
                    self.reject_dead(closing, budget)?;
                    closing.store.counts.rejected += self.remove_flagged(closing);
                    closing.store.index.columns[closing.fact as usize].is_sorted = self.is_sorted && closing.start == 0;
                    self.first_comparison(closing)
                }
                Stage::KeepNewest => {
                    self.keep_newest(closing, budget)?;
                    if closing.store.is_traced {
                        self.log_unit_duplicates(closing);
                    }
                    closing.store.counts.duplicates += self.remove_flagged(closing);
                    self.is_distinct = true;
                    Stage::CountPlaces
                }
                Stage::CompareWithEarlierRounds => {
                    self.compare_with_earlier_rounds(closing, budget)?;
                    closing.store.counts.duplicates += self.remove_flagged(closing);
                    Stage::CompareWithinRound
                }
                Stage::CompareWithinRound => {
                    self.compare_within_round(closing, budget)?;
                    closing.store.counts.duplicates += self.remove_flagged(closing);
                    note_round(closing);
                    Stage::CountPlaces
                }
                _ => {
                    self.count_places(closing, budget)?;
                    let column = &mut closing.store.index.columns[closing.fact as usize];
                    column.is_distinct &= self.is_distinct && (closing.of.is_set || closing.start == 0);
                    (self.next, self.classes.suspect) = (0, None);
                    return Ok(());
                }
            };
            self.enter(next);
        }
    }

    fn first_comparison(&self, closing: &Closing<'_>) -> Stage {
        let Closing { store, of, fact, .. } = closing;
        let is_unit = store.lists.get(*fact).shape().is_unit() && of.modifiers.is_none() && store.last_stacked == 0;
        match (of.is_set, of.is_in_cycle) {
            (false, _) => Stage::CountPlaces,
            (true, false) if self.is_distinct => Stage::CountPlaces,
            (true, _) if is_unit && self.is_sorted => Stage::KeepNewest,
            (true, true) => Stage::CompareWithEarlierRounds,
            (true, false) => Stage::CompareWithinRound,
        }
    }

    fn reject_dead(&mut self, closing: &mut Closing<'_>, budget: &mut impl Budget) -> Result<(), Paused> {
        let &mut Closing { entities, spawns, fact, start, .. } = closing;
        let (is_alive, has_exceptions) = (entities.liveness(), self.has_exceptions(fact));
        let is_excepted = |stamp: Stamp| match fact {
            DESTROY => stamp.entity == Entity::GLOBAL,
            _ => self.doomed.rejects(stamp),
        };
        let FactStore { lists, archive, is_traced, .. } = closing.store;
        let stamps = lists.get(fact).heads().skip(start as usize);
        let mut flags = Flags { keep: &mut self.keep, stamps, log: is_traced.then_some(&mut archive.dropped) };
        budget.in_chunks(&mut self.next, stamps.len() as u32, |rows| {
            let chunk = stamps.take(rows.end as usize).skip(rows.start as usize);
            if rows.start == 0 {
                (self.is_sorted, self.last_root) = (true, 0);
            }
            if has_exceptions || !are_alive_and_sorted(chunk, is_alive, &mut self.last_root) {
                self.is_sorted = self.is_sorted
                    && stamps
                        .take(rows.end as usize)
                        .skip((rows.start as usize).saturating_sub(1))
                        .iter()
                        .is_sorted_by_key(|stamp| stamp.root);
                self.last_root = chunk.get(chunk.len() - 1).root;
                for (row, stamp) in rows.zip(chunk.iter()) {
                    let is_newborn = !is_alive(stamp.entity) && entities.is_upcoming(stamp.entity, spawns);
                    self.has_met_newborn |= is_newborn;
                    if !(is_alive(stamp.entity) || is_newborn) || is_excepted(stamp) {
                        flags.drop_row(row, Fate::Rejected);
                    }
                }
            }
            true
        })?;
        Ok(())
    }

    /// All of an entity's facts are equal here, so this walks backwards and keeps the first row that it meets for each.
    fn keep_newest(&mut self, closing: &mut Closing<'_>, budget: &mut impl Budget) -> Result<(), Paused> {
        let (slots, FactStore { lists, index, .. }) = (closing.slots(), &mut *closing.store);
        let stamps = lists.get(closing.fact).heads().skip(closing.start as usize);
        if self.next == 0 {
            self.seen.clear(slots);
        }
        let earlier = &mut index.columns[closing.fact as usize].details_mut().earlier;
        let seen = if closing.of.is_in_cycle { &mut earlier.slots } else { &mut self.seen };
        self.keep.resize(stamps.len(), true);
        budget.in_chunks(&mut self.next, stamps.len() as u32, |done| {
            let rows = stamps.len() - done.end as usize..stamps.len() - done.start as usize;
            mark_backwards(seen.marker(), stamps.take(rows.end).skip(rows.start), &mut self.keep[rows]);
            true
        })?;
        Ok(())
    }

    /// For each row that [`keep_newest`](Self::keep_newest) has flagged, logs the fact that it collapsed into.
    #[cold]
    fn log_unit_duplicates(&self, Closing { store, fact, start, .. }: &mut Closing<'_>) {
        let (rows, earlier) = (store.lists.get(*fact), &mut store.index.columns[*fact as usize].details.earlier);
        let new_rows = || (*start..).zip(rows.heads().skip(*start as usize).iter()).zip(&self.keep);
        let kept: HashMap<Entity, Stamp> =
            new_rows().filter(|&(_, &is_kept)| is_kept).map(|((_, stamp), _)| (stamp.entity, stamp)).collect();
        for ((row, stamp), _) in new_rows().filter(|&(_, &is_kept)| !is_kept) {
            let survivor =
                kept.get(&stamp.entity).copied().or_else(|| earlier.find(rows, *start, store.archive.rows(*fact), row));
            store
                .archive
                .dropped
                .push(Dropped { stamp, fate: Fate::Duplicate(survivor.expect("its slot has had a fact")) });
        }
    }

    fn compare_with_earlier_rounds(
        &mut self,
        closing: &mut Closing<'_>,
        budget: &mut impl Budget,
    ) -> Result<(), Paused> {
        let (fact, start, FactStore { lists, index, archive, is_traced, .. }) =
            (closing.fact, closing.start, &mut *closing.store);
        let (rows, earlier) = (lists.get(fact), &mut index.columns[fact as usize].details_mut().earlier);
        let stamps = rows.heads().skip(start as usize);
        // Modifiers may have changed the closed rows, so a fact with modifiers is compared with its original values.
        let originals = archive.originals.get(fact).filter(|_| closing.of.modifiers.is_some());
        let (closed, remembered) = originals.map_or((start, &archive.rows[fact as usize]), |rows| (0, rows));
        budget.in_chunks(&mut self.next, stamps.len() as u32, |chunk| {
            for row in chunk {
                self.classes.suspect = Some(stamps.get(row as usize));
                if let Some(survivor) = earlier.find(rows, closed, remembered, start + row) {
                    let log = is_traced.then_some(&mut archive.dropped);
                    Flags { keep: &mut self.keep, stamps, log }.drop_row(row, Fate::Duplicate(survivor));
                }
            }
            true
        })?;
        Ok(())
    }

    fn compare_within_round(&mut self, closing: &mut Closing<'_>, budget: &mut impl Budget) -> Result<(), Paused> {
        if self.is_distinct {
            return Ok(());
        }
        let (fact, start, slots) = (closing.fact, closing.start, closing.slots());
        let FactStore { lists, archive, is_traced, last_stacked, .. } = &mut *closing.store;
        let round = Round { rows: lists.get(fact), start, last_stacked: *last_stacked };
        let stamps = round.rows.heads().skip(start as usize);
        budget.in_chunks(&mut self.next, stamps.len() as u32, |chunk| {
            self.classes.add(round, chunk, slots);
            true
        })?;
        let mut flags = Flags { keep: &mut self.keep, stamps, log: is_traced.then_some(&mut archive.dropped) };
        self.classes.duplicates(round).for_each(|(row, survivor)| flags.drop_row(row, Fate::Duplicate(survivor)));
        self.is_distinct = !self.classes.has_several;
        self.classes.clear();
        Ok(())
    }

    fn count_places(&mut self, closing: &mut Closing<'_>, budget: &mut impl Budget) -> Result<(), Paused> {
        if !closing.of.needs_places {
            return Ok(());
        }
        let (fact, slots, FactStore { lists, index, placed, .. }) =
            (closing.fact, closing.slots(), &mut *closing.store);
        let (stamps, start) = (lists.get(fact).heads(), closing.start);
        if self.next == 0 {
            self.by_age.clear();
            if !self.is_distinct && !stamps.skip(start as usize).iter().is_sorted_by_key(Stamp::order) {
                self.by_age.extend(start..stamps.len() as u32);
                self.by_age.sort_unstable_by_key(|&row| stamps.get(row as usize).order());
            }
        }
        if placed.last() != Some(&fact) {
            placed.push(fact);
        }
        index.ids.reserve(slots);
        budget.in_chunks(&mut self.next, stamps.len() as u32 - start, |chunk| {
            let rows = chunk.map(|age| self.by_age.get(age as usize).map_or(start + age, |&row| row) as usize);
            index.columns[fact as usize].count_places(stamps, rows, &mut index.ids);
            true
        })?;
        Ok(())
    }

    /// Returns how many rows it has removed.
    fn remove_flagged(&mut self, closing: &mut Closing<'_>) -> u32 {
        let before = closing.new_rows().len();
        if !self.keep.is_empty() {
            closing.store.remove(closing.fact, &self.keep, false);
            self.keep.clear();
        }
        (before - closing.new_rows().len()) as u32
    }
}

/// Flags the new rows that do not count.
struct Flags<'a> {
    keep: &'a mut Vec<bool>,
    stamps: Heads<'a, Stamp>,
    log: Option<&'a mut Vec<Dropped>>,
}

impl Flags<'_> {
    #[inline]
    fn drop_row(&mut self, row: u32, fate: Fate) {
        self.keep.resize(self.stamps.len(), true);
        self.keep[row as usize] = false;
        if let Some(log) = &mut self.log {
            log.push(Dropped { stamp: self.stamps.get(row as usize), fate });
        }
    }
}

#[inline(never)]
fn take_next_round(closing: &mut Closing<'_>) {
    let (slots, Closing { store, fact, of, start, .. }) = (closing.slots(), closing);
    let [rows, next] = store.lists.pair_mut([*fact, of.next_list.expect("a cycle emits to the next list")]);
    rows.append(next);
    let (pass, Details { passes, earlier, .. }) = (store.index.pass, store.index.columns[*fact as usize].details_mut());
    earlier.slots.reserve(slots);
    if !pass.is_first() && passes.last().is_none_or(|&(id, _)| id != pass.id) {
        passes.push((pass.id, *start));
    }
}

/// Remembers the new rows of a fact in a cycle, so that later rounds can be compared with them.
fn note_round(Closing { store, fact, of, start, .. }: &mut Closing<'_>) {
    if of.is_in_cycle {
        let column = &mut store.index.columns[*fact as usize];
        for stamp in store.lists.get(*fact).heads().skip(*start as usize).iter() {
            column.is_distinct &= column.details.earlier.slots.marker().mark(stamp.entity.slot());
        }
        if of.modifiers.is_some() {
            let rows = store.lists.get(*fact);
            let originals = store.archive.originals.rows_like(*fact, rows);
            for row in *start as usize..rows.len() {
                column.details.earlier.vetoed.push(originals.len() as u32);
                originals.push_clone(rows.head(row), rows.value(row));
            }
        }
    }
}

#[inline(never)]
fn are_distinct(stamps: Heads<'_, Stamp>) -> bool {
    let slots = stamps.iter().map(|stamp| stamp.entity.slot());
    slots.clone().enumerate().all(|(row, slot)| slots.clone().take(row).all(|earlier| earlier != slot))
}

/// Marks the stamps' slots. Returns whether every entity is alive and no slot was marked already.
#[inline(never)]
fn mark(seen: Marker<'_>, stamps: Heads<'_, Stamp>, entities: &Entities) -> bool {
    let (mut seen, is_alive) = (seen.below(entities.slots()), entities.liveness());
    stamps.all(|&Stamp { entity, .. }| is_alive(entity) && seen.mark(entity.slot()))
}

/// Marks the stamps' slots from the last row to the first. `are_new` gets `true` where the slot was still unmarked.
#[inline(never)]
fn mark_backwards(mut seen: Marker<'_>, stamps: Heads<'_, Stamp>, are_new: &mut [bool]) {
    let are_new = &mut are_new[..stamps.len()];
    (0..are_new.len()).rev().for_each(|row| are_new[row] = seen.mark(stamps.get(row).entity.slot()));
}

/// Whether all the stamps' entities are alive, and their roots never decrease, starting from `last_root`.
#[inline(never)]
fn are_alive_and_sorted(stamps: Heads<'_, Stamp>, is_alive: impl Fn(Entity) -> bool, last_root: &mut u32) -> bool {
    let mut last = *last_root;
    let are_fine = stamps.all(|stamp| is_alive(stamp.entity) && mem::replace(&mut last, stamp.root) <= stamp.root);
    *last_root = last;
    are_fine
}
