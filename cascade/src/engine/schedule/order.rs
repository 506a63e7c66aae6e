//! The two orders in which a step can take its tasks. They give the same results.

use super::has_root_calls;
use crate::{
    Schema,
    engine::changes::watched_outputs,
    schema::{DESTROY, Usage},
};

#[derive(Clone, Copy)]
pub(in crate::engine) enum TaskOrder {
    /// The schema's own order: by depth, then by name. Independent rules are neighbours, and so can share threads.
    #[cfg(feature = "parallel")]
    ByDepth,
    /// By depth within each *component*: a set of rules and facts that shares no fact or changing output with the others.
    /// Finishing one component before starting the next keeps its data in the cache.
    ByComponent,
}

impl TaskOrder {
    /// The places of the schema's schedule, in this order.
    pub(super) fn places(self, schema: &Schema) -> Vec<u32> {
        let mut places = Vec::from_iter(0..schema.schedule.len() as u32);
        // Spawns and waits tie all components together. A spawn decides which handles are alive for every fact that
        // closes after it, and an answer can resume the facts of any component.
        let is_whole = schema.rules.iter().any(|rule| rule.rule.spawns()) || schema.waiting_output().is_some();
        if matches!(self, Self::ByComponent) && !is_whole {
            let mut components = components(schema);
            places.sort_by_cached_key(|&place| components.first_of(place));
        }
        places
    }
}

fn components(schema: &Schema) -> Components {
    let mut components = Components(Vec::from_iter(0..schema.schedule.len() as u32));
    for rule in schema.rules.iter() {
        let facts = schema.ports_of(rule).iter().filter(|port| port.usage.is_of_fact());
        facts.for_each(|port| components.join(rule.place, schema.facts()[port.index as usize].place));
        // A committer joins all the readers of its output, so that it comes after them and can write in place.
        let outputs =
            schema.ports_of(rule).iter().filter(|port| port.usage.is_output_param() || port.usage == Usage::Commit);
        let committers =
            outputs.filter_map(|port| schema.rules.get(schema.outputs()[port.index as usize].committer as usize));
        committers
            .filter(|_| !rule.kind.runs_after_write())
            .for_each(|committer| components.join(rule.place, committer.place));
        if rule.rule.takes_state() && !rule.kind.runs_after_write() {
            components.join(0, rule.place);
        }
    }

    for (output, fact, _) in watched_outputs(schema) {
        // Any committer may be behind a derived change.
        if schema.is_derived(output) {
            schema.rules.iter().for_each(|rule| components.join(0, rule.place));
        }
        if let Some(committer) = schema.rules.get(schema.outputs()[output as usize].committer as usize) {
            components.join(committer.place, schema.facts()[fact as usize].place);
        }
    }

    // Root calls are numbered as they are made, and events and timers are ordered by those numbers.
    let mut has_roots = vec![false; schema.schedule.len()];
    for rule in schema.rules.iter().filter(|rule| has_root_calls(schema, rule)) {
        has_roots[components.first_of(rule.place) as usize] = true;
    }
    let is_ordered = |usage: Usage| matches!(usage, Usage::Publish | Usage::Later);
    let ordered = schema.rules.iter().filter(|rule| schema.ports_of(rule).iter().any(|port| is_ordered(port.usage)));
    let mut first =
        Vec::from_iter(ordered.map(|rule| rule.place).filter(|&place| has_roots[components.first_of(place) as usize]));
    // Every committer reads which entities are destroyed.
    first.push(schema.facts()[DESTROY as usize].place);
    first.into_iter().for_each(|place| components.join(0, place));
    components
}

/// A union-find over places. Each entry points toward the first place of its component.
struct Components(Vec<u32>);

impl Components {
    fn first_of(&mut self, mut place: u32) -> u32 {
        while self.0[place as usize] != place {
            self.0[place as usize] = self.0[self.0[place as usize] as usize];
            place = self.0[place as usize];
        }
        place
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.first_of(a), self.first_of(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
