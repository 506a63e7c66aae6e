//! Looks things up in the last committed tick.

use std::ops::Range;

use super::{
    AnyValue, RuleCost, Tracer,
    trace::{Index, Place, Trace},
};
use crate::{
    Entity, Site,
    base::{Origin, Stamp},
    engine::{queue::Queue, tick::Published},
    facts::Fate,
    schema::{DESTROY, LinkedRule, Port},
    world::World,
};

/// A trace, with the state that its tick has left.
#[derive(Clone, Copy)]
pub(crate) struct Explainer<'a> {
    pub(super) trace: &'a Trace,
    pub(super) world: &'a World,
    pub(super) published: &'a Published,
    pub(super) queue: &'a Queue,
}

/// What a call was for.
#[derive(Clone, Copy)]
pub(super) enum Parent {
    /// Its trigger, or the newest of its facts.
    Fact(Place),
    /// Nothing but this subject: the call is a root.
    Subject(Entity),
}

impl<'a> Explainer<'a> {
    pub fn new(tracer: &'a Tracer, world: &'a World, published: &'a Published, queue: &'a Queue) -> Option<Self> {
        // A rebuild from a recording goes on without any rule.
        let trace = tracer.trace().filter(|trace| trace.report.tick + 1 == world.tick)?;
        Some(Self { trace, world, published, queue })
    }

    pub fn costs(self) -> impl Iterator<Item = RuleCost> + use<'a> {
        let tallies = self.trace.notes.tallies.iter();
        tallies.map(move |tally| RuleCost { rule: self.site(tally.rule), calls: tally.calls, time: tally.time })
    }

    /// The tick's counts, without its failures.
    #[cfg(feature = "inspector")]
    pub fn report(self) -> &'a crate::TickReport {
        &self.trace.report
    }

    pub(super) fn index(self) -> &'a Index {
        self.trace.index()
    }

    pub(super) fn rule(self, rule: u32) -> (&'a LinkedRule, &'a [Port]) {
        let rule = &self.world.schema.rules[rule as usize];
        (rule, self.world.schema.ports_of(rule))
    }

    pub(super) fn site(self, rule: u32) -> &'static Site {
        &self.world.schema.rules[rule as usize].rule.site
    }

    pub(super) fn value(self, (fact, row): Place) -> AnyValue<'a> {
        let info = self.world.schema.facts()[fact as usize].info;
        AnyValue { info, value: self.trace.facts[fact as usize].value(row as usize) }
    }

    /// The entity's facts of one type among `rows`, whatever their fate.
    pub(super) fn facts(self, fact: u32, entity: Entity, rows: Range<u32>) -> impl Iterator<Item = Place> + use<'a> {
        let own = self.index().rows.get(&(fact, entity)).map_or(&[][..], Vec::as_slice);
        let [start, end] = [rows.start, rows.end].map(|bound| own.partition_point(|&row| row < bound));
        own[start..end].iter().map(move |&row| (fact, row))
    }

    pub(super) fn is_accepted(self, place: Place) -> bool {
        self.trace.fate(place) == Fate::Accepted
    }

    /// The `Destroy` that the commit carried out on the entity.
    pub(super) fn destruction(self, entity: Entity) -> Option<Place> {
        self.facts(DESTROY as u32, entity, 0..u32::MAX).find(|&place| self.is_accepted(place))
    }

    /// The position in the log of the run that made `stamp`, which is no root.
    pub(super) fn run_of(self, stamp: Stamp) -> usize {
        self.trace.log.partition_point(|run| run.first_serial <= stamp.serial) - 1
    }

    /// `None` for a root.
    pub(super) fn parent(self, stamp: Stamp) -> Option<Parent> {
        (!stamp.is_root()).then(|| match (stamp.parent, stamp.origin()) {
            (0, Origin::Call) => Parent::Subject(self.trace.callers[stamp.count()]),
            (0, _) => Parent::Fact(self.index().roots[&stamp.root]),
            (serial, _) => Parent::Fact(self.index().made[&serial]),
        })
    }

    /// Whether the commit changed the output, and if so whether it had a published value before.
    pub(super) fn change(self, output: u32, entity: Entity) -> Option<bool> {
        let changes = self.trace.changes.get_or_init(|| {
            let all = self.published.changed.iter().flat_map(|output| {
                let changes = &self.published.changes[output as usize];
                let changes = (0..changes.len()).map(|position| changes.get(position));
                changes.map(move |(entity, previous)| ((output, entity), previous.is_some()))
            });
            all.collect()
        });
        changes.get(&(output, entity)).copied()
    }

    /// Whether the commit left the entity alive. The host may have spawned it since.
    pub(super) fn is_alive(self, entity: Entity) -> bool {
        self.world.entities.is_alive(entity) && !self.world.newborn.contains(entity.slot())
    }

    /// Whether the commit left the entity with the output.
    pub(super) fn holds(self, output: u32, entity: Entity) -> bool {
        self.is_alive(entity) && self.world.stores[output as usize].table.contains(entity.slot())
    }

    /// Whether the entity had the output while the rules ran.
    pub(super) fn held(self, output: u32, entity: Entity) -> bool {
        self.index().given.contains(&(output, entity))
            || self.change(output, entity).unwrap_or_else(|| self.holds(output, entity))
    }
}
