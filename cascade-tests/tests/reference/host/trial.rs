//! Runs the model's tick without some of its roots.

use std::{collections::BTreeSet, rc::Rc};

use cascade::Entity;

use super::referee::Referee;
use crate::model::{Attempt, Counts, Decisions, Event, Fault, NewHandles, Root, Roots, Schedule, Value, World};

/// One tick that has begun.
pub struct Trials<'a> {
    pub world: &'a World,
    pub schedule: &'a Schedule<'a>,
    pub roots: Roots,
    handles: NewHandles,
}

#[derive(Clone, Default, PartialEq)]
pub struct LeftOut {
    pub ages: BTreeSet<usize>,
    /// Positions among the world's waiting stacks.
    pub stacks: BTreeSet<usize>,
    /// How many of the newest inputs are left to the next tick.
    pub postponed: usize,
}

pub struct Trial {
    /// As it was before the tick, without the spawns and stacks that are left out.
    pub world: World,
    pub decisions: Decisions,
    pub events: Vec<Event>,
    pub faults: Vec<Fault>,
    pub counts: Counts,
    pub reached: BTreeSet<&'static str>,
    /// Whether the last frame is late, and a veto has stopped a `Destroy` of the host's in it.
    pub has_spared_late: bool,
}

impl<'a> Trials<'a> {
    pub fn new(world: &'a World, schedule: &'a Schedule<'a>, handles: NewHandles) -> Self {
        Self { world, schedule, roots: Roots::new(world, schedule), handles }
    }

    pub fn run(&self, left_out: &LeftOut) -> Trial {
        let (mut world, mut roots) = (self.world.clone(), self.roots.clone());
        roots.by_age.split_off(&(roots.by_age.len() - left_out.postponed));
        for age in &left_out.ages {
            if let Some(Root::Spawn(entity)) = roots.by_age.remove(age) {
                world.outputs.remove(&entity);
                roots.by_age.retain(|_, root| !matches!(*root, Root::Call(_, subject) if subject == entity));
            }
        }
        world.stacks.retain(|stack| !left_out.stacks.iter().any(|&out| Rc::ptr_eq(stack, &self.world.stacks[out])));

        let last_frame = roots.frames().len() - 1;
        let Attempt { decisions, events, faults, counts, reached, spared, .. } =
            Attempt::run(&world, self.schedule, &roots, &self.handles);
        let has_spared_late = last_frame > 0 && spared.iter().any(|&(frame, _)| frame == last_frame);
        Trial { world, decisions, events, faults, counts, reached, has_spared_late }
    }

    /// The ways to end the tick that postpone at most so many inputs, with nothing blamed. The shortest tick is first.
    pub fn endings(&self, most: usize) -> impl Iterator<Item = LeftOut> {
        let ends = self.roots.frames().into_iter().map(|ages| ages.last().map_or(0, |last| last + 1));
        let counts = ends.map(|end| self.roots.by_age.len() - end).filter(move |&postponed| postponed <= most);
        counts.map(|postponed| LeftOut { postponed, ..LeftOut::default() })
    }

    /// Whether a try with other roots than the tick keeps may have spared an entity in the frame before the postponed.
    pub fn may_have_spared(&self, postponed: usize) -> bool {
        let last = self.roots.by_age.len() - postponed - 1;
        let frame = self.roots.frames().into_iter().skip(1).find(|ages| ages.last() == Some(&last));
        frame.is_some_and(|ages| ages.iter().any(|age| self.roots.by_age[age].destroys().is_some()))
            && self.can_fail(postponed)
    }

    /// Whether the model has a fault, with all the frames or without some of the postponed.
    pub fn can_fail(&self, postponed: usize) -> bool {
        self.endings(postponed).any(|ending| !self.run(&ending).faults.is_empty())
    }
}

/// Leaves out the inputs of a `storm` that would fail the coming tick, and all of their type on their entity.
///
/// Among hundreds of equal inputs, an error could stand for too many choices to try.
pub fn without_faults(referee: &Referee, mut storm: Vec<(Entity, Value)>) -> Vec<(Entity, Value)> {
    let mut world = referee.world.clone();
    // Those that wait already may be blamed.
    storm.retain(|(entity, fact)| world.waiting.iter().all(|input| (input.entity, &input.fact) != (*entity, fact)));
    storm.iter().cloned().for_each(|(entity, fact)| world.emit(entity, fact));
    world.admit(None);
    let (trials, mut left_out) = (Trials::new(&world, referee.schedule, NewHandles::default()), LeftOut::default());
    let first = trials.roots.by_age.len() - storm.len();
    let kind = |age: usize| age.checked_sub(first).map(|place| (storm[place].0, storm[place].1.ty));
    loop {
        let ages = BTreeSet::from_iter(trials.run(&left_out).faults.into_iter().filter_map(|fault| fault.root));
        if ages.is_empty() {
            break;
        }
        let kinds = BTreeSet::from_iter(ages.iter().map(|&age| kind(age)));
        left_out.ages.extend((first..first + storm.len()).filter(|&age| kinds.contains(&kind(age))).chain(ages));
    }
    let mut ages = first..;
    storm.retain(|_| ages.next().is_some_and(|age| !left_out.ages.contains(&age)));
    storm
}
