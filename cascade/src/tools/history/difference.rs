//! Where two worlds differ.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use super::{RecordedInput, RecordedTick};
use crate::{Entity, world::World};

/// The first place where two recordings differ, from [`Simulation::compare`](crate::Simulation::compare). Each array
/// has the first recording's side, and then the second's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The first tick after which the states differ.
    pub tick: u64,
    /// The first entity with an output that differs. If no output differs, the first entity with another difference,
    /// such as a timer. A difference in the seed or in the next handles is reported on [`Entity::GLOBAL`].
    pub entity: Entity,
    /// The name of the output that differs, or words such as `relevance` or `timer 3 of Explode`.
    pub what: String,
    /// The two values as text. A side is `None` if the entity lacks the value in that recording.
    pub values: [Option<String>; 2],
    /// The tick's inputs from the first that differs to the last that does.
    pub inputs: [Vec<RecordedInput>; 2],
}

/// An entity, and the name of one part of its state.
type Subject = (Entity, String);

impl Difference {
    pub(super) fn between(worlds: [&World; 2], [ours, theirs]: [&RecordedTick; 2]) -> Option<Self> {
        let ((entity, what), values) = first_output(worlds).or_else(|| first_other(worlds))?;
        let (mut our_inputs, mut their_inputs) = (&ours.inputs[..], &theirs.inputs[..]);
        while !our_inputs.is_empty() && our_inputs.first() == their_inputs.first() {
            (our_inputs, their_inputs) = (&our_inputs[1..], &their_inputs[1..]);
        }
        let alike = our_inputs.iter().rev().zip(their_inputs.iter().rev()).take_while(|(a, b)| a == b).count();
        let inputs = [our_inputs, their_inputs].map(|inputs| inputs[..inputs.len() - alike].to_vec());
        Some(Self { tick: ours.tick, entity, what, values, inputs })
    }
}

fn first_output(worlds: [&World; 2]) -> Option<(Subject, [Option<String>; 2])> {
    let differences = worlds[0].schema.outputs().iter().enumerate().filter_map(|(output, linked)| {
        let values = |entity: Entity| {
            worlds
                .map(|world| world.stores[output].table.get(entity.slot()).filter(|_| world.entities.is_alive(entity)))
        };
        let differs =
            |&entity: &Entity| !matches!(values(entity), [Some(ours), Some(theirs)] if ours.is_identical(theirs));
        let firsts =
            worlds.map(|world| world.stores[output].iter(&world.entities).map(|(entity, _)| entity).find(differs));
        let entity = firsts.into_iter().flatten().min()?;
        Some((
            (entity, linked.info.name.to_string()),
            values(entity).map(|value| value.map(|value| format!("{value:?}"))),
        ))
    });
    differences.min()
}

fn first_other(worlds: [&World; 2]) -> Option<(Subject, [Option<String>; 2])> {
    let parts = worlds.map(other_parts);
    let mut subjects = Vec::from_iter(BTreeSet::from_iter(parts.iter().flat_map(BTreeMap::keys)));
    // Global differences come last, since they mostly follow from the others.
    subjects.sort_by_key(|(entity, _)| *entity == Entity::GLOBAL);
    let subject = subjects.into_iter().find(|&subject| parts[0].get(subject) != parts[1].get(subject))?;
    Some((subject.clone(), parts.each_ref().map(|parts| parts.get(subject).cloned())))
}

/// Everything that the hash covers except the outputs, as text.
fn other_parts(world: &World) -> BTreeMap<Subject, String> {
    let name = |fact: u32| world.schema.facts()[fact as usize].info.name;
    let mut parts = BTreeMap::new();
    let mut add = |entity: Entity, what: &str, text: String| parts.insert((entity, what.to_owned()), text);
    for slot in std::iter::once(0).chain(world.living.all().from(0)) {
        add(world.entities.in_slot(slot), "life", "alive".to_owned());
        add(world.entities.in_slot(slot), "relevance", format!("{:?}", world.relevance(slot)));
    }
    for (timer, value) in world.timers.iter() {
        let text = format!("{value:?} in tick {}, sequence {}", timer.due, timer.sequence);
        add(timer.entity, &format!("timer {} of {}", timer.key.1, name(timer.key.0)), text);
    }
    for (fact, count) in world.timers.counts() {
        add(Entity::GLOBAL, &format!("timers of {} set", name(fact)), count.to_string());
    }
    add(Entity::GLOBAL, "free ids", format!("{:?}", Vec::from_iter(world.entities.free())));
    add(Entity::GLOBAL, "seed", world.seed.to_string());
    parts
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [ours, theirs] = self.values.each_ref().map(|value| value.as_deref().unwrap_or("nothing"));
        write!(f, "after tick {}, `{}` of {} is {ours} against {theirs}", self.tick, self.what, self.entity)?;
        if self.inputs.iter().all(Vec::is_empty) {
            return f.write_str("; the tick's inputs are the same");
        }
        let [ours, theirs] =
            self.inputs.each_ref().map(|inputs| inputs.first().map_or("nothing".to_owned(), ToString::to_string));
        write!(f, "; the first input that differs is {ours} against {theirs}")
    }
}
