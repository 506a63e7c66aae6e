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
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Queued {
    /// Held back by an input budget.
    Held {
        /// Whether it is the first of its entity's inputs from one tick.
        opens_unit: bool,
    },
    Reaction,
    Input,
}

/// A queued fact, with the number of its type.
pub(crate) type Entry<'a> = (Queued, u32, Entity, Borrowed<'a>);

/// Orders the entries.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Held { arrival: u64 },
    Listed { root: u32 },
}

impl Queue {
    /// Each fact, in the order in which [`refill`](Self::refill) wants them. The queue is not sealed.
    pub fn contents<'a>(&'a self, facts: &'a FactStore) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        let mut all = Vec::from_iter(entries(&self.backlog, &self.deferred, facts));
        all.sort_unstable_by_key(|&(place, _)| place);
        all.into_iter().map(|(_, entry)| entry)
    }

    /// Visits the [`contents`](Self::contents) in no order, each with its position. Allocates nothing once warm.
    pub fn for_each(&mut self, facts: &FactStore, mut visit: impl FnMut(usize, Entry<'_>)) {
        let Self { backlog, deferred, places, .. } = self;
        places.clear();
        places.extend(entries(backlog, deferred, facts).map(|(place, _)| place));
        places.sort_unstable();
        for (place, entry) in entries(backlog, deferred, facts) {
            visit(places.partition_point(|&other| other < place), entry);
        }
    }

    /// The type and entity of each input that an input budget holds back.
    pub fn held(&self) -> impl Iterator<Item = (u32, Entity)> {
        self.backlog.iter().map(|(_, input, _)| (input.stored.fact, input.entity))
    }

    /// Likewise for those that came after the running tick began.
    pub fn parked(&self) -> impl Iterator<Item = (u32, Entity)> {
        self.parked.iter().map(|input| (input.stored.fact, input.entity))
    }

    /// Drops every fact that is not in the engine's lists.
    pub fn clear(&mut self) {
        if self.waiting() > 0 {
            (self.deferred, self.parked, self.backlog) = Default::default();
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
        }
    }

    pub fn end_refill(&mut self) {
        self.backlog.end_tick();
        self.measure_room();
    }
}

fn entries<'a>(
    backlog: &'a Backlog,
    deferred: &'a DeferredFacts,
    facts: &'a FactStore,
) -> impl Iterator<Item = (Place, Entry<'a>)> {
    let held = backlog.iter().map(|(arrival, Waiting { entity, stored }, opens_unit)| {
        (Place::Held { arrival }, (Queued::Held { opens_unit }, stored.fact, entity, deferred.get(stored)))
    });
    let listed = |fact: u32, (stamp, value): (Stamp, Borrowed<'a>)| {
        let queued = if stamp.origin() == Origin::Input { Queued::Input } else { Queued::Reaction };
        (Place::Listed { root: stamp.root }, (queued, fact, stamp.entity, value))
    };
    held.chain(
        facts.waiting.iter().flat_map(move |&fact| facts.lists.get(fact).iter().map(move |row| listed(fact, row))),
    )
}
