//! Lists and refills the queue.

use super::{Arrival, Queue, Waiting};
use crate::{
    Entity, Schema,
    base::Origin,
    facts::FactStore,
    storage::{Borrowed, Owned},
};

/// How a fact or an overwrite waits.
#[derive(Clone, Copy, PartialEq, Eq, crate::Value)]
pub(crate) enum Queued {
    /// It is in a frame that has ended.
    Late {
        opens_frame: bool,
    },
    Reaction,
    /// It is in the newest frame, which the next call of `tick` ends.
    Input,
}

/// A queued fact or overwrite, with the number of its type among all of the schema's.
pub(crate) type Entry<'a> = (Queued, u32, Entity, Borrowed<'a>);

/// Where an entry is stored.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Late(Waiting),
    Listed { root: u32, fact: u32, row: usize },
    Overwrite(Waiting),
}

impl Queue {
    /// Each entry, in the order in which [`refill`](Self::refill) wants them. The queue must not be sealed.
    pub fn contents<'a>(&'a self, facts: &'a FactStore) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        let mut places = Vec::new();
        self.find_places(facts, &mut places);
        (0..places.len()).map(move |position| self.entry(facts, &places, position))
    }

    /// Visits the [`contents`](Self::contents), each with its position. Allocates nothing once warm.
    pub fn for_each(&mut self, facts: &FactStore, mut visit: impl FnMut(usize, Entry<'_>)) {
        let mut places = std::mem::take(&mut self.places);
        self.find_places(facts, &mut places);
        (0..places.len()).for_each(|position| visit(position, self.entry(facts, &places, position)));
        self.places = places;
    }

    fn find_places(&self, facts: &FactStore, places: &mut Vec<Place>) {
        places.clear();
        places.extend(self.backlog.iter().map(Place::Late));
        for &fact in &facts.waiting {
            let stamps = facts.lists.get(fact).heads().iter().enumerate();
            places.extend(stamps.map(|(row, stamp)| Place::Listed { root: stamp.root, fact, row }));
        }
        places.extend(self.roots.overwrites.iter().filter_map(|held| held.waiting()).map(Place::Overwrite));
        places.sort_unstable_by_key(|place| match *place {
            Place::Late(input) => (0, input.arrival),
            Place::Listed { root, .. } => (1, Arrival { frame: 0, index: root }),
            Place::Overwrite(overwrite) => (2, overwrite.arrival),
        });
    }

    fn entry<'a>(&'a self, facts: &'a FactStore, places: &[Place], position: usize) -> Entry<'a> {
        let held =
            |queued, Waiting { entity, stored, .. }| (queued, stored.fact, entity, self.roots.values.get(stored));
        match places[..=position] {
            [.., Place::Late(before), Place::Late(input)] if before.arrival.frame == input.arrival.frame => {
                held(Queued::Late { opens_frame: false }, input)
            }
            [.., Place::Late(input)] => held(Queued::Late { opens_frame: true }, input),
            [.., Place::Overwrite(overwrite)] => held(Queued::Input, overwrite),
            [.., Place::Listed { fact, row, .. }] => {
                let (stamp, value) = (facts.lists.get(fact).head(row), facts.lists.get(fact).value(row));
                let queued = if stamp.origin() == Origin::Input { Queued::Input } else { Queued::Reaction };
                (queued, fact, stamp.entity, value)
            }
            [] => unreachable!("the range includes `position`"),
        }
    }

    /// The type and entity of each input in the backlog.
    pub fn backlogged(&self) -> impl Iterator<Item = (u32, Entity)> {
        self.backlog.iter().map(|input| (input.stored.fact, input.entity))
    }

    /// The type and entity of each input that came after the running tick began.
    pub fn parked(&self) -> impl Iterator<Item = (u32, Entity)> {
        self.parked.iter().map(|input| (input.stored.fact, input.entity))
    }

    /// The type and entity of each overwrite and of each `Destroy` that is in no list. Other inputs may be included
    /// too. The newest tend to come first.
    pub fn urgent(&self) -> impl Iterator<Item = (u32, Entity)> {
        let roots = self.roots.overwrites.iter().rev().chain(&self.roots.inputs).filter_map(|held| held.waiting());
        let all = self.parked.iter().rev().copied().chain(roots).chain(self.backlog.urgent());
        all.map(|input| (input.stored.fact, input.entity))
    }

    /// Drops all that is queued, and keeps the memory. No try may be under way.
    #[inline]
    pub fn clear(&mut self, facts: &mut FactStore) {
        while let Some(fact) = facts.waiting.pop() {
            facts.lists.clear(fact);
        }
        self.roots.clear();
        if self.waiting() > 0 {
            self.roots.values.clone_from(&Default::default());
            self.backlog.clear();
            self.parked.clear();
        }
        self.is_sealed = false;
        self.measure_room();
    }

    /// Puts back one entry of the [`contents`](Self::contents), after [`clear`](Self::clear).
    pub fn refill(
        &mut self,
        schema: &Schema,
        facts: &mut FactStore,
        (queued, number, entity): (Queued, u32, Entity),
        value: Owned<'_>,
    ) {
        match queued {
            Queued::Late { opens_frame } => {
                self.frame += u64::from(opens_frame || self.backlog.len() == 0);
                let arrival = Arrival { frame: self.frame - 1, index: self.backlog.len() as u32 };
                let stored = self.roots.values.put(schema, number as usize, value);
                self.backlog.push(schema, &self.roots.values, Waiting { entity, stored, arrival });
                self.measure_room();
            }
            Queued::Reaction => facts.inbox(number).push(self.roots.next_timer(entity), value),
            Queued::Input => self.push(schema, facts, number, entity, value),
        }
    }
}
