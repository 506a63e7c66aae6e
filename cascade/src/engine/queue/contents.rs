//! Lists and refills the queue, between ticks.

use super::{Backlog, Queue, Waiting};
use crate::{
    Entity,
    base::{Origin, Stamp},
    facts::FactStore,
    storage::{Borrowed, Owned},
    world::DeferredFacts,
};

/// How a fact waits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, crate::Value)]
pub(crate) enum Queued {
    /// Held back by an input budget.
    Held {
        /// Whether it is the first of its entity's inputs from one tick.
        opens_unit: bool,
    },
    Reaction,
    Input,
    /// Its value is an output.
    Overwrite,
}

/// A queued fact, with the number of its type among all of the schema's.
pub(crate) type Entry<'a> = (Queued, u32, Entity, Borrowed<'a>);

/// Orders the entries.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Held { arrival: u64 },
    Listed { root: u32 },
    Overwrite { position: usize },
}

impl Queue {
    /// Each fact, in the order in which [`refill`](Self::refill) wants them. The queue is not sealed.
    pub fn contents<'a>(&'a self, facts: &'a FactStore) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        let mut all = Vec::from_iter(self.entries(facts));
        all.sort_unstable_by_key(|&(place, _)| place);
        all.into_iter().map(|(_, entry)| entry)
    }

    /// Visits the [`contents`](Self::contents) in no order, each with its position. Allocates nothing once warm.
    pub fn for_each(&mut self, facts: &FactStore, mut visit: impl FnMut(usize, Entry<'_>)) {
        let mut places = std::mem::take(&mut self.places);
        places.clear();
        places.extend(self.entries(facts).map(|(place, _)| place));
        places.sort_unstable();
        for (place, entry) in self.entries(facts) {
            visit(places.partition_point(|&other| other < place), entry);
        }
        self.places = places;
    }

    /// The type and entity of each input that an input budget holds back.
    pub fn held(&self) -> impl Iterator<Item = (u32, Entity)> {
        self.backlog.iter().map(|(_, input, _)| (input.stored.fact, input.entity))
    }

    /// Likewise for those that came after the running tick began.
    pub fn parked(&self) -> impl Iterator<Item = (u32, Entity)> {
        self.parked.iter().map(|input| (input.stored.fact, input.entity))
    }

    #[inline]
    pub(super) fn has_deferred(&self) -> bool {
        self.waiting() + self.overwrites.len() > 0
    }

    /// Drops all that is queued, and keeps the memory. No try is under way.
    #[inline]
    pub fn clear(&mut self, facts: &mut FactStore) {
        while let Some(fact) = facts.waiting.pop() {
            facts.lists.clear(fact);
        }
        if self.has_deferred() {
            self.deferred.clone_from(&DeferredFacts::default());
            self.backlog.clone_from(&Backlog::default());
            self.overwrites.clear();
            self.parked.clear();
        }
        self.unseal();
    }

    /// Puts back one fact of the [`contents`](Self::contents), after [`clear`](Self::clear).
    /// [`end_refill`](Self::end_refill) follows the last.
    pub fn refill(
        &mut self,
        schema: &crate::Schema,
        facts: &mut FactStore,
        (queued, fact, entity): (Queued, u32, Entity),
        value: Owned<'_>,
    ) {
        match queued {
            Queued::Held { opens_unit } => {
                let priority = value.borrow().priority();
                let stored = self.deferred.put(schema, fact as usize, value);
                self.backlog.push(Waiting { entity, stored }, priority, opens_unit);
            }
            Queued::Reaction => self.push_timer(facts, fact, entity, value),
            Queued::Input => facts.inbox(fact).push(self.next_input(entity), value),
            Queued::Overwrite => self.push_overwrite(schema, fact - schema.fact_count as u32, entity, value),
        }
    }

    pub fn end_refill(&mut self) {
        self.backlog.end_tick();
        self.measure_room();
    }

    fn entries<'a>(&'a self, facts: &'a FactStore) -> impl Iterator<Item = (Place, Entry<'a>)> {
        let deferred = |queued, Waiting { entity, stored }| (queued, stored.fact, entity, self.deferred.get(stored));
        let held = self.backlog.iter().map(move |(arrival, input, opens_unit)| {
            (Place::Held { arrival }, deferred(Queued::Held { opens_unit }, input))
        });
        let overwrites = (self.overwrites.iter().enumerate())
            .map(move |(position, &input)| (Place::Overwrite { position }, deferred(Queued::Overwrite, input)));
        let listed = |fact: u32, (stamp, value): (Stamp, Borrowed<'a>)| {
            let queued = if stamp.origin() == Origin::Input { Queued::Input } else { Queued::Reaction };
            (Place::Listed { root: stamp.root }, (queued, fact, stamp.entity, value))
        };
        held.chain(overwrites).chain(
            facts.waiting.iter().flat_map(move |&fact| facts.lists.get(fact).iter().map(move |row| listed(fact, row))),
        )
    }
}
