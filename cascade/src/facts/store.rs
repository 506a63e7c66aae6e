//! The facts and events of the running tick.

use std::mem;

use super::{Archive, Budget, Column, Dropped, EntityIds, Fate, Group, Members, ModifierLists, Pass, Paused, Veto};
use crate::{
    Entity, Schema,
    base::Stamp,
    schema::DESTROY,
    storage::{Borrowed, Lists, Owned, Rows},
    world::Entities,
};

/// What the schema's rules ask of one type of fact.
#[derive(Clone, Copy, Default)]
pub(crate) struct FactType {
    pub is_set: bool,
    /// Whether it is the hidden fact of an `on_change`.
    pub is_change: bool,
    /// Whether the fact can close more than once in a step.
    pub is_in_cycle: bool,
    /// Whether some rule always needs the rows grouped by entity.
    pub is_looked_up: bool,
    /// Whether a rule's `Rng` needs each fact's [place](Column::place).
    pub needs_places: bool,
    /// Whether such a fact for a newborn waits a step, because a rule needs the newborn's derived outputs.
    pub waits_for_birth: bool,
    /// The list in which rows wait for the next round or step. `None` if they never wait.
    pub next_list: Option<u32>,
    pub modifiers: Option<ModifierLists>,
}

impl FactType {
    /// Whether a row of `fact` is accepted as it is, if its entity is alive and has no equal row. That is not so for
    /// `Destroy`, which is rejected on the global entity.
    pub fn needs_only_life(self, fact: u32) -> bool {
        !self.is_in_cycle && !self.needs_places && !self.waits_for_birth && fact != DESTROY
    }
}

pub(crate) struct FactStore {
    /// A fact's list has the fact's number. The events' lists come next, and then the
    /// [`next_list`](FactType::next_list)s and any lists for single ports.
    pub lists: Lists<Stamp>,
    pub index: FactIndex,
    pub archive: Archive,
    pub types: Vec<FactType>,
    /// For each list after the events' lists, the fact that it holds.
    extra_lists: Vec<u32>,
    /// The facts that have rows for the step that begins next. Only committers can cause a fact to be listed twice.
    pub waiting: Vec<u32>,
    /// The facts that this step has closed.
    present: Vec<u32>,
    /// No entity has had more facts than this through pipes in the running step. Such facts leave no rows, and their
    /// columns stay unused.
    pub piped: u32,
    /// The facts that [need places](FactType::needs_places), and have had rows in this tick.
    pub(super) placed: Vec<u32>,
    /// In a step whose facts come off stacks, the last serial that such a fact can have. Otherwise 0.
    pub last_stacked: u32,
    /// Whether the archive gets every fact, and what became of it.
    pub is_traced: bool,
    pub counts: FactCounts,
}

/// How rules find facts by entity.
pub(crate) struct FactIndex {
    /// By fact.
    pub columns: Vec<Column>,
    pub ids: EntityIds,
    pub pass: Pass,
    /// The running step's number, from 0.
    pub step: u32,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct FactCounts {
    /// Includes the facts that were vetoed afterwards.
    pub accepted: u32,
    /// How many of the accepted facts are changes, which a report leaves out.
    pub changes: u32,
    pub duplicates: u32,
    pub rejected: u32,
    pub vetoed: u32,
}

impl FactStore {
    pub fn new(schema: &Schema, types: Vec<FactType>, extra_lists: Vec<u32>) -> Self {
        let extras = extra_lists.iter().map(|&fact| &schema.facts()[fact as usize]);
        let listed = schema.facts().iter().chain(schema.events()).chain(extras);
        let columns = types.iter().map(|_| Column::new()).collect();
        Self {
            lists: Lists::new(listed.map(|linked| &linked.info.shape)),
            index: FactIndex { columns, ids: EntityIds::default(), pass: Pass::default(), step: 0 },
            archive: Archive::new(schema),
            types,
            extra_lists,
            waiting: Vec::new(),
            present: Vec::new(),
            piped: 0,
            placed: Vec::new(),
            last_stacked: 0,
            is_traced: false,
            counts: FactCounts::default(),
        }
    }

    #[inline]
    pub fn column(&self, fact: u32) -> &Column {
        &self.index.columns[fact as usize]
    }

    /// How many rows `fact` has, closed or not.
    #[inline]
    pub fn len(&self, fact: u32) -> u32 {
        self.lists.get(fact).len() as u32
    }

    #[inline]
    pub fn stamp(&self, fact: u32, row: u32) -> Stamp {
        self.lists.get(fact).head(row as usize)
    }

    /// The facts that this step has closed.
    pub fn present(&self) -> &[u32] {
        &self.present
    }

    /// Takes the facts that have no rows for the next step out of [`waiting`](Self::waiting).
    #[cfg(feature = "parallel")]
    pub fn keep_waiting_with_rows(&mut self) {
        let next_list = |fact: u32| self.types[fact as usize].next_list;
        self.waiting.retain(|&fact| next_list(fact).is_some_and(|list| !self.lists.get(list).is_empty()));
    }

    /// The stamps of the facts that wait for the next step.
    pub fn stamps_for_next_step(&self) -> impl Iterator<Item = Stamp> {
        let lists = self.waiting.iter().filter_map(|&fact| self.types[fact as usize].next_list);
        lists.flat_map(|list| self.lists.get(list).heads().iter())
    }

    /// The roots of a tick that has run, each with the number of its type, in no order.
    #[cfg(feature = "serde")]
    pub fn roots(&self) -> impl Iterator<Item = (Stamp, u32, Borrowed<'_>)> {
        self.roots_among(self.present.iter().map(|&fact| (fact, self.lists.get(fact))))
    }

    /// The roots of a try that has stopped at any point. It goes over every list.
    pub fn all_roots(&self, schema: &Schema) -> impl Iterator<Item = (Stamp, u32, Borrowed<'_>)> {
        let extras = self.extra_lists.iter().copied().zip((schema.fact_count + schema.events().len()) as u32..);
        let has_facts =
            |&(fact, list): &(u32, u32)| self.types[fact as usize].modifiers.is_none_or(|lists| lists.results != list);
        let lists = (0..self.types.len() as u32).map(|fact| (fact, fact)).chain(extras.filter(has_facts));
        self.roots_among(lists.map(|(fact, list)| (fact, self.lists.get(list))))
    }

    /// The roots in these rows of facts, and in the archive.
    fn roots_among<'a>(
        &'a self,
        lists: impl Iterator<Item = (u32, &'a Rows<Stamp>)>,
    ) -> impl Iterator<Item = (Stamp, u32, Borrowed<'a>)> {
        let lists = lists.chain(self.archive.facts().map(|fact| (fact, self.archive.rows(fact))));
        let rows = lists.flat_map(|(fact, rows)| rows.iter().map(move |(stamp, value)| (stamp, fact, value)));
        let originals = self.archive.originals.of_roots();
        let roots = rows.filter(|(stamp, ..)| stamp.is_root());
        roots.map(move |(stamp, fact, value)| (stamp, fact, originals.get(&stamp.root).copied().unwrap_or(value)))
    }

    /// Makes room for `count` rows of `fact`.
    pub fn prepare(&mut self, fact: u32, count: usize) {
        let of = self.types[fact as usize];
        [fact].into_iter().chain(of.next_list).for_each(|list| self.lists.get_mut(list).prepare(count));
        if of.is_looked_up {
            self.index.columns[fact as usize].details.groups.prepare(count);
        }
    }

    /// The rows of a fact, for adding roots before the tick begins.
    #[inline]
    pub fn inbox(&mut self, fact: u32) -> &mut Rows<Stamp> {
        let rows = self.lists.get_mut(fact);
        if rows.is_empty() {
            self.waiting.push(fact);
        }
        rows
    }

    /// The rows of a fact that wait for the next step, for adding to them.
    #[inline]
    pub fn for_next_step(&mut self, fact: u32) -> &mut Rows<Stamp> {
        let rows = self.lists.get_mut(self.types[fact as usize].next_list.expect("the fact can come in a later step"));
        if rows.is_empty() {
            self.waiting.push(fact);
        }
        rows
    }

    /// Lets rules see all the rows of `fact`. Returns how many are new.
    #[inline]
    pub(super) fn accept(&mut self, fact: u32) -> u32 {
        let (column, len) = (&mut self.index.columns[fact as usize], self.lists.seal(fact) as u32);
        if !mem::replace(&mut column.is_present, true) {
            self.present.push(fact);
        }
        column.round_start = mem::replace(&mut column.closed, len);
        self.counts.accepted += len - column.round_start;
        len - column.round_start
    }

    /// Closes a fact for the first time in its step. Its rows are known to be for different living entities.
    #[inline(always)]
    pub fn accept_unchecked(&mut self, fact: u32, partition: u32) {
        let (len, column) = (self.lists.seal(fact) as u32, &mut self.index.columns[fact as usize]);
        (column.closed, column.partition, column.is_present) = (len, partition, true);
        self.counts.accepted += len;
        self.present.push(fact);
    }

    /// Drops the rows of `fact` whose entities are not alive. None may be a root.
    #[inline(never)]
    pub fn reject_dead(&mut self, fact: u32, entities: &Entities) {
        let (rows, is_alive) = (self.lists.get_mut(fact), entities.liveness());
        if !rows.heads().all(|stamp| is_alive(stamp.entity)) {
            rows.retain(|stamp| is_alive(stamp.entity), |_, _| self.counts.rejected += 1);
        }
    }

    /// Closes a bag for the first time in its step. The bag has at most one row for each row of `trigger`, in order.
    #[inline]
    pub fn accept_results_of(&mut self, trigger: u32, fact: u32) {
        self.accept_unchecked(fact, 0);
        let (is_sorted, column) = (self.column(trigger).is_sorted, &mut self.index.columns[fact as usize]);
        (column.is_distinct, column.is_sorted) = (column.closed <= 1, is_sorted);
    }

    /// Merges the rows of list `from` into list `to`, in the order in which they were made.
    #[inline(never)]
    pub fn merge(&mut self, from: u32, to: u32) {
        let [from, to] = self.lists.pair_mut([from, to]);
        to.merge(from, |stamp| stamp.serial);
    }

    /// Makes the closed rows of `fact` ready to be looked up.
    #[inline]
    pub fn group(&mut self, fact: u32, slots: usize, budget: &mut impl Budget) -> Result<(), Paused> {
        let FactIndex { columns, ids, .. } = &mut self.index;
        let column = &mut columns[fact as usize];
        if column.closed > 0 {
            ids.reserve(slots);
            let stamps = self.lists.get(fact).heads().take(column.closed as usize);
            column.details_mut().groups.extend(stamps, ids, |_| true, budget)?;
            column.is_distinct = column.groups().links().is_empty();
        }
        Ok(())
    }

    /// The entity's rows of a grouped fact, oldest first.
    pub fn rows_of(&self, fact: u32, entity: Entity) -> Members<'_> {
        let groups = self.column(fact).groups();
        let leader = groups.leader_of(entity, self.lists.get(fact).heads(), &self.index.ids);
        Group::of(leader, groups.links()).members(groups.links())
    }

    /// Among the last `keep.len()` rows, removes each whose flag is `false`.
    #[inline]
    pub(super) fn remove(&mut self, fact: u32, keep: &[bool], archives_all: bool) {
        let (rows, details) = (self.lists.get_mut(fact), &mut self.index.columns[fact as usize].details);
        let start = (rows.len() - keep.len()) as u32;
        if details.groups.len() > start {
            details.groups.clear();
        }
        let archived = if archives_all || self.is_traced { usize::MAX } else { count_roots(rows, start as usize) };
        rows.retain_flagged(keep, archived, |stamp, value| self.archive.rows_mut(fact).push(stamp, value));
    }

    /// Removes the rows of `fact` that are in `vetoes`, and takes them out of that list.
    pub fn remove_vetoed(&mut self, fact: u32, vetoes: &mut Vec<Veto>, keep: &mut Vec<bool>) {
        let Some(start) = vetoes.iter().filter(|veto| veto.fact == fact).map(|veto| veto.row).min() else { return };
        keep.clear();
        keep.resize((self.column(fact).closed - start) as usize, true);
        for Veto { row, rule, .. } in vetoes.extract_if(.., |veto| veto.fact == fact) {
            if mem::take(&mut keep[(row - start) as usize]) && self.is_traced {
                self.archive.dropped.push(Dropped { stamp: self.stamp(fact, row), fate: Fate::Vetoed(rule) });
            }
        }
        // In a cycle, an equal fact of a later round is still the duplicate of a vetoed one.
        let of = self.types[fact as usize];
        let is_remembered = of.is_in_cycle && of.is_set && of.modifiers.is_none();
        let first_archived = self.archive.rows(fact).len() as u32;
        self.remove(fact, keep, is_remembered);

        let (column, len) = (&mut self.index.columns[fact as usize], self.lists.get(fact).len() as u32);
        self.counts.vetoed += mem::replace(&mut column.closed, len) - len;
        if is_remembered {
            let earlier = &mut column.details_mut().earlier;
            earlier.vetoed.extend(first_archived..self.archive.rows(fact).len() as u32);
            earlier.forget_rows_from(start);
        }
        let mut is_kept = (0..start).map(|_| true).chain(keep.iter().copied());
        column.details.places.retain(|_| is_kept.next() == Some(true));
    }

    /// Ends a step, and makes ready the facts that [wait](Self::waiting) for the next.
    #[inline]
    pub fn next_step(&mut self, has_roots: bool) {
        if has_roots || self.is_traced {
            (0..self.present.len())
                .for_each(|position| self.archive_list(self.present[position], self.present[position]));
        }
        self.clear_columns();
        for &fact in &self.waiting {
            let next_list = self.types[fact as usize].next_list.expect("a waiting fact is in the next list");
            let [rows, next] = self.lists.pair_mut([fact, next_list]);
            if rows.is_empty() {
                rows.swap(next);
            }
        }
    }

    #[inline]
    fn archive_list(&mut self, fact: u32, list: u32) {
        let rows = self.lists.get_mut(list);
        if !self.is_traced {
            rows.truncate(count_roots(rows, 0));
        }
        if !rows.is_empty() {
            let archived = self.archive.rows_mut(fact);
            // A copy would double the memory of a runaway.
            if archived.is_empty() && self.is_traced { archived.swap(rows) } else { archived.append(rows) }
        }
    }

    #[inline]
    fn clear_columns(&mut self) {
        for &fact in &self.present {
            self.lists.clear(fact);
            self.index.columns[fact as usize].end_step();
        }
        self.present.clear();
        self.piped = 0;
    }

    /// Drops the facts of a tick that has committed.
    #[inline]
    pub fn clear(&mut self) {
        self.clear_columns();
        self.archive.clear();
        self.index.ids.clear();
        while let Some(fact) = self.placed.pop() {
            self.index.columns[fact as usize].forget_places();
        }
    }

    /// Archives the facts of the last step of a tick that will commit.
    pub fn archive_closed(&mut self) {
        self.next_step(true);
    }

    /// Archives the facts of a try that has stopped at any point.
    pub fn archive_all(&mut self, schema: &Schema) {
        self.types.iter().filter_map(|of| of.modifiers).for_each(|lists| self.lists.clear(lists.results));
        for (position, list) in (0..self.extra_lists.len()).zip(schema.fact_count + schema.events().len()..) {
            self.archive_list(self.extra_lists[position], list as u32);
        }
        for fact in 0..self.types.len() as u32 {
            self.archive_list(fact, fact);
            self.lists.clear(fact);
            self.index.columns[fact as usize].end_step();
        }
        self.present.clear();
        self.waiting.clear();
        (self.piped, self.index.pass) = Default::default();
    }

    /// Gives `take` each archived root with the number of its fact, and drops all else.
    pub fn take_roots(&mut self, mut take: impl FnMut(u32, Stamp, Owned<'_>)) {
        self.archive.restore_roots();
        self.archive.for_each_mut(|fact, archived| {
            archived.drain(|stamp, value| {
                if stamp.is_root() {
                    take(fact, stamp, value);
                }
            });
        });
        self.clear();
    }
}

/// How many rows at the start of a list are roots. Roots come first, since they are queued before any rule of their
/// step runs. The rows below `start` are counted whether they are roots or not.
#[inline]
fn count_roots(rows: &Rows<Stamp>, start: usize) -> usize {
    match rows.heads().try_get(rows.len().wrapping_sub(1)) {
        Some(last) if last.is_root() => rows.len(),
        _ => start + rows.heads().skip(start).iter().take_while(|stamp| stamp.is_root()).count(),
    }
}
