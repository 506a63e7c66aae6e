//! A workshop whose one task can need anything.

use cascade::{
    Schema,
    prelude::*,
    process::{Advanced, Condition, Ended, Ending, Interruption, Need, Outcome, Process, Rate, Task, Tasks},
    reservation::{Key, Keyed, Mode},
};
use fastrand::Rng as Dice;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Named, Serialize, Deserialize)]
pub struct Bench(pub u8);

impl Key for Bench {
    fn capacity(&self) -> u32 {
        2
    }
}

#[output]
#[derive(Clone, Copy, Debug, Default, PartialEq, Named, Value, Serialize, Deserialize)]
pub struct Chore {
    pub work: u32,
    pub tool: Option<Entity>,
    pub bench: Option<Bench>,
    pub needs_light: bool,
    pub interruption: Interruption,
}

impl Chore {
    pub fn random(dice: &mut Dice, tools: &[Entity]) -> Self {
        use Interruption::*;
        Self {
            work: dice.u32(..30),
            tool: dice.bool().then(|| tools[dice.usize(..tools.len())]),
            bench: dice.bool().then(|| Bench(dice.u8(..2))),
            needs_light: dice.u8(..3) == 0,
            interruption: [Pause, Yield, Yield, Restart, Abort, Refuse][dice.usize(..6)],
        }
    }
}

impl Task for Chore {
    type Key = Bench;

    fn work(&self) -> u32 {
        self.work
    }

    fn needs(&self) -> impl IntoIterator<Item = Need<Bench>> {
        let tool = self.tool.map(|tool| Need::entity(tool, Mode::Exclusive));
        tool.into_iter().chain(self.bench.map(|bench| Need::key(bench, Mode::Units(1))))
    }

    fn interruption(&self) -> Interruption {
        self.interruption
    }
}

#[output]
#[derive(Serialize, Deserialize)]
pub struct Skill(pub u32);

/// On `Entity::GLOBAL`.
#[output]
#[derive(Serialize, Deserialize)]
pub struct Dark(pub bool);

/// All the work that the entity has reported.
#[output]
#[derive(Serialize, Deserialize)]
pub struct Worked(pub u32);

#[event]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seen {
    Outcome(Outcome),
    Ended(Chore, Ending),
}

#[cascade::feature(include = [Tasks<Chore>])]
pub mod workshop {
    use super::*;

    #[derived]
    fn pace(skill: &Skill, chore: &Chore) -> Rate {
        Rate(skill.0 + u32::from(chore.tool.is_some()))
    }

    #[derived]
    fn can_see(chore: &Chore, dark: StateOf<Dark>) -> Condition {
        Condition(!(chore.needs_light && dark.get(Entity::GLOBAL).is_some_and(|dark| dark.0)))
    }

    #[reducer(on = Outcome)]
    fn answer(me: Entity, outcome: &Outcome, out: Publish<Seen>) {
        out.publish(me, Seen::Outcome(*outcome));
    }

    #[reducer(on = Ended<Chore>)]
    fn end(me: Entity, ended: &Ended<Chore>, out: Publish<Seen>) {
        out.publish(me, Seen::Ended(ended.task, ended.ending));
    }

    #[committer]
    fn tally(worked: Option<&Worked>, advanced: &Advanced) -> Worked {
        Worked(worked.map_or(0, |worked| worked.0) + advanced.work)
    }
}

pub fn build(schema: Schema) -> Simulation {
    Simulation::builder(schema).saveable::<Keyed<Bench>>().build().unwrap()
}

pub fn seen(sim: &Simulation) -> Vec<(Entity, Seen)> {
    sim.events::<Seen>().map(|(pawn, &seen)| (pawn, seen)).collect()
}

/// The pawn's stage, and the work done on it.
pub fn progress(sim: &Simulation, pawn: Entity) -> Option<(Chore, u32)> {
    let (chore, process) = (sim.get::<Chore>(pawn), sim.get::<Process>(pawn));
    assert_eq!(chore.is_some(), process.is_some());
    Some((*chore?, process?.done(sim.tick_number() - 1)))
}
