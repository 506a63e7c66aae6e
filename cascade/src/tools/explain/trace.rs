//! A copy of the last committed tick.

use std::cell::OnceCell;

use hashbrown::{HashMap, HashSet};

use super::tracer::Notes;
use crate::{
    Entity, Schema, TickReport, TickStatus,
    base::Stamp,
    engine::tick::{Driver, Run},
    facts::Fate,
    storage::Rows,
};

/// A fact of the trace: the number of its type, and its row.
pub(super) type Place = (u32, u32);

/// It is filled again by every commit, so it has only flat lists, which keep their memory.
pub(super) struct Trace {
    pub report: TickReport,
    /// By the fact's number.
    pub facts: Vec<Rows<Stamp>>,
    /// The facts that have rows.
    present: Vec<u32>,
    /// The rows that did not count, in order. A duplicate has the row that it gave way to.
    dropped: Vec<(Place, Fate, u32)>,
    pub log: Vec<Run>,
    pub callers: Vec<Entity>,
    spawns: Vec<Stamp>,
    /// The calls that an earlier try had blamed, by rule and subject.
    pub blamed_calls: Vec<(u32, Entity)>,
    /// The inputs that came after the tick began, by type.
    pub late: Vec<(u32, Entity)>,
    pub notes: Notes,
    index: OnceCell<Index>,
    /// For each mutation, whether it has a previous value.
    pub changes: OnceCell<HashMap<(u32, Entity), bool>>,
    /// By batch rule, the facts of all its entities.
    pub batches: OnceCell<HashMap<u32, Vec<Place>>>,
}

/// Built by the first question about a tick.
#[derive(Default)]
pub(super) struct Index {
    /// By serial, the facts that rules made.
    pub made: HashMap<u32, Place>,
    /// By root, the inputs, timers and reactions.
    pub roots: HashMap<u32, Place>,
    /// By fact and entity, the rows in order, whatever their fate.
    pub rows: HashMap<(u32, Entity), Vec<u32>>,
    /// The duplicates that gave way to a fact.
    pub duplicates: HashMap<Place, Vec<Place>>,
    pub vetoes: HashMap<Place, u32>,
    pub spawns: HashMap<Entity, Stamp>,
    /// By rule, the positions of its runs in the log.
    pub runs: HashMap<u32, Vec<usize>>,
    /// The calls that are roots, by rule and subject.
    pub calls: HashSet<(u32, Entity)>,
    pub given: HashSet<(u32, Entity)>,
}

impl Trace {
    pub fn new(schema: &Schema, driver: &Driver) -> Self {
        Self {
            report: driver.report(0, TickStatus::Committed),
            facts: schema.facts().iter().map(|fact| Rows::new(&fact.info.shape)).collect(),
            present: Vec::new(),
            dropped: Vec::new(),
            log: Vec::new(),
            callers: Vec::new(),
            spawns: Vec::new(),
            blamed_calls: Vec::new(),
            late: Vec::new(),
            notes: Notes::default(),
            index: OnceCell::new(),
            changes: OnceCell::new(),
            batches: OnceCell::new(),
        }
    }

    /// Replaces the contents with the driver's tick.
    pub fn keep(&mut self, driver: &Driver, tick: u64) {
        self.report = driver.report(tick, TickStatus::Committed);
        (self.index, self.changes, self.batches) = Default::default();
        self.present.drain(..).for_each(|fact| self.facts[fact as usize].clear());
        self.dropped.clear();
        for fact in driver.present.iter() {
            let (column, rows) = (&driver.columns[fact as usize], &mut self.facts[fact as usize]);
            self.present.push(fact);
            column.rows.iter().for_each(|(stamp, value)| rows.push_clone(stamp, value));
            if column.has_dropped() {
                self.dropped.extend((0..column.len()).filter_map(|row| match column.fate(row) {
                    Fate::Accepted => None,
                    Fate::Duplicate => Some(((fact, row), Fate::Duplicate, column.survivor_of(row))),
                    fate => Some(((fact, row), fate, row)),
                }));
            }
        }
        self.log.clone_from(&driver.log);
        self.callers.clone_from(&driver.callers);
        self.spawns.clone_from(&driver.outbox.spawns.borrow());
        self.blamed_calls.clear();
        self.blamed_calls.extend(&driver.blamed_calls);
    }

    pub fn stamp(&self, (fact, row): Place) -> Stamp {
        self.facts[fact as usize].head(row as usize)
    }

    pub fn fate(&self, place: Place) -> Fate {
        let found = self.dropped.binary_search_by_key(&place, |&(place, ..)| place);
        found.map_or(Fate::Accepted, |position| self.dropped[position].1)
    }

    /// How many rows of `fact` the run at this position of the log could see.
    pub fn horizon(&self, run: usize, fact: u32) -> u32 {
        let horizons = &self.notes.horizons;
        let from = horizons.partition_point(|horizon| (horizon.run as usize) < run);
        let mut own = horizons[from..].iter().take_while(|horizon| horizon.run as usize == run);
        own.find(|horizon| horizon.fact == fact).map_or(u32::MAX, |horizon| horizon.rows)
    }

    pub fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            for &fact in &self.present {
                for (row, (stamp, _)) in (0..).zip(self.facts[fact as usize].iter()) {
                    index.rows.entry((fact, stamp.entity)).or_default().push(row);
                    if stamp.is_root() {
                        index.roots.insert(stamp.root, (fact, row));
                    } else {
                        index.made.insert(stamp.serial, (fact, row));
                    }
                }
            }
            for &(place @ (fact, _), _, survivor) in self.dropped.iter().filter(|row| row.1 == Fate::Duplicate) {
                index.duplicates.entry((fact, survivor)).or_default().push(place);
            }
            // Backwards, so that the first veto stays.
            index.vetoes.extend(self.notes.vetoes.iter().rev().copied());
            index.spawns.extend(self.spawns.iter().map(|&stamp| (stamp.entity, stamp)));
            for (position, run) in self.log.iter().enumerate() {
                let end = self.log.get(position + 1).map_or(self.callers.len(), |next| next.first_caller as usize);
                index
                    .calls
                    .extend(self.callers[run.first_caller as usize..end].iter().map(|&entity| (run.rule, entity)));
                index.runs.entry(run.rule).or_default().push(position);
            }
            index.given.extend(&self.notes.given);
            index
        })
    }
}
