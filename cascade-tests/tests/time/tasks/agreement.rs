//! Tasks against a model that has no timers and no reservations, and visits each pawn in each tick.

use std::{collections::HashSet, mem::discriminant};

use cascade::{
    Relevance, SaveFormat,
    prelude::*,
    process::{Begin, Command, Ending, Interruption, Job, Outcome, Proceed, Stride},
    reservation::{Denial, Holders, Keyed},
};
use cascade_tests::schema;
use fastrand::Rng as Dice;

use super::game::*;

#[derive(Clone, Copy)]
enum Action {
    Begin(Chore),
    Proceed(Chore),
    Command(Command),
    Skill(u32),
    Dark(bool),
    Destroy(Entity),
}

#[derive(Clone, Copy)]
struct Stage {
    chore: Chore,
    done: u32,
    wait: u32,
    is_interrupted: bool,
    is_complete: bool,
}

struct Pawn {
    me: Entity,
    skill: u32,
    worked: u32,
    stage: Option<Stage>,
}

impl Pawn {
    /// The chore whose needs it has.
    fn holding(&self) -> Option<Chore> {
        self.stage.filter(|it| !it.is_interrupted || it.chore.interruption == Interruption::Pause).map(|it| it.chore)
    }

    fn job(&self) -> Job {
        Job { kind: Job::TASK, target: self.me, work: self.stage.unwrap().chore.work }
    }
}

#[derive(Default)]
struct Model {
    pawns: Vec<Pawn>,
    is_dark: bool,
    dead: Vec<Entity>,
    seen: Vec<(Entity, Seen)>,
}

impl Model {
    fn holders(&self, has: impl Fn(Chore) -> bool) -> Vec<Entity> {
        self.pawns.iter().filter(|pawn| pawn.holding().is_some_and(&has)).map(|pawn| pawn.me).collect()
    }

    fn denial(&self, who: usize, chore: Chore) -> Option<Denial> {
        let others = |holders: Vec<Entity>| holders.iter().filter(|&&other| other != self.pawns[who].me).count();
        if chore.tool.is_some_and(|tool| self.dead.contains(&tool)) {
            return Some(Denial::Rejected);
        }
        let lacks_tool = chore.tool.is_some() && others(self.holders(|it| it.tool == chore.tool)) > 0;
        let lacks_bench = chore.bench.is_some() && others(self.holders(|it| it.bench == chore.bench)) > 1;
        (lacks_tool || lacks_bench).then_some(Denial::Blocked)
    }

    fn answer(&mut self, who: usize, outcome: impl Fn(Job) -> Outcome) {
        self.seen.push((self.pawns[who].me, Seen::Outcome(outcome(self.pawns[who].job()))));
    }

    fn end(&mut self, who: usize, ending: Ending) {
        match ending {
            Ending::Completed => {}
            Ending::Aborted => self.answer(who, Outcome::Aborted),
            _ => self.answer(who, Outcome::Failed),
        }
        let chore = self.pawns[who].stage.take().unwrap().chore;
        self.seen.push((self.pawns[who].me, Seen::Ended(chore, ending)));
    }

    fn work(&mut self) {
        for Pawn { skill, worked, stage, .. } in &mut self.pawns {
            let Some(stage) = stage.as_mut().filter(|stage| !stage.is_interrupted) else { continue };
            if stage.wait > 0 {
                stage.wait -= 1;
            } else if !(stage.chore.needs_light && self.is_dark) {
                let work = (*skill + u32::from(stage.chore.tool.is_some())).min(stage.chore.work - stage.done);
                (stage.done, *worked) = (stage.done + work, *worked + work);
                stage.is_complete = stage.done == stage.chore.work;
            }
        }
    }

    fn enter(&mut self, who: usize, chore: Chore, is_first: bool) {
        let (me, is_idle) = (self.pawns[who].me, self.pawns[who].stage.is_none());
        match self.denial(who, chore) {
            _ if is_first && !is_idle => self.seen.push((me, Seen::Ended(chore, Ending::Busy))),
            _ if !is_first && is_idle => self.seen.push((me, Seen::Ended(chore, Ending::Idle))),
            Some(denial) if is_first => self.seen.push((me, Seen::Ended(chore, Ending::Refused(denial)))),
            Some(denial) => self.end(who, Ending::Refused(denial)),
            None => {
                self.pawns[who].stage =
                    Some(Stage { chore, done: 0, wait: 0, is_interrupted: false, is_complete: false });
                if is_first {
                    self.answer(who, Outcome::Started);
                }
            }
        }
    }

    fn obey(&mut self, who: usize, command: Command) {
        let rejected = (self.pawns[who].me, Seen::Outcome(Outcome::Rejected(command)));
        let Some(old @ Stage { chore, is_interrupted, .. }) = self.pawns[who].stage else {
            return self.seen.push(rejected);
        };
        let interrupted = Stage { is_interrupted: true, wait: 0, ..old };
        let (stage, outcome): (_, fn(Job) -> Outcome) = match (command, chore.interruption) {
            (Command::Fail, _) => return self.end(who, Ending::Failed),
            (Command::Abort, _) | (Command::Interrupt, Interruption::Abort) => return self.end(who, Ending::Aborted),
            (Command::Wait(wait), _) if !is_interrupted => (Stage { wait, ..old }, Outcome::Waiting),
            (Command::Interrupt, Interruption::Pause | Interruption::Yield) if !is_interrupted => {
                (interrupted, Outcome::Interrupted)
            }
            (Command::Interrupt, Interruption::Restart) if !is_interrupted => {
                (Stage { done: 0, ..interrupted }, Outcome::Interrupted)
            }
            (Command::Resume, _) if is_interrupted && self.denial(who, chore).is_some() => (old, Outcome::Blocked),
            (Command::Resume, _) if is_interrupted || old.wait > 0 => {
                (Stage { is_interrupted: false, wait: 0, ..old }, Outcome::Resumed)
            }
            _ => return self.seen.push(rejected),
        };
        self.pawns[who].stage = Some(stage);
        self.answer(who, outcome);
    }

    fn end_each(&mut self, ending: Ending, applies: impl Fn(&Pawn) -> bool) {
        while let Some(who) = self.pawns.iter().position(&applies) {
            self.end(who, ending);
        }
    }

    fn tick(&mut self, who: usize, action: Action) {
        self.work();
        if let Action::Begin(chore) | Action::Proceed(chore) = action {
            self.enter(who, chore, matches!(action, Action::Begin(_)));
        }
        self.end_each(Ending::Completed, |pawn| pawn.stage.is_some_and(|stage| stage.is_complete));
        match action {
            Action::Command(command) => self.obey(who, command),
            Action::Skill(skill) => self.pawns[who].skill = skill,
            Action::Dark(is_dark) => self.is_dark = is_dark,
            Action::Destroy(tool) => {
                self.dead.push(tool);
                self.end_each(Ending::Lost(tool), |pawn| pawn.holding().is_some_and(|it| it.tool == Some(tool)));
            }
            Action::Begin(_) | Action::Proceed(_) => {}
        }
    }
}

fn random_action(dice: &mut Dice, tools: &[Entity]) -> Action {
    match dice.u8(..100) {
        ..35 => Action::Begin(Chore::random(dice, tools)),
        35..45 => Action::Proceed(Chore::random(dice, tools)),
        45..58 => Action::Command(Command::Interrupt),
        58..76 => Action::Command(Command::Resume),
        76..82 => Action::Command(Command::Wait(dice.u32(..6))),
        82..86 => Action::Command([Command::Fail, Command::Abort][dice.usize(..2)]),
        86..93 => Action::Skill(dice.u32(..4)),
        93..99 => Action::Dark(dice.bool()),
        _ => Action::Destroy(tools[dice.usize(..tools.len())]),
    }
}

fn assert_agrees(sim: &Simulation, model: &Model, tools: &[Entity], context: &str) {
    let by_pawn = |mut seen: Vec<(Entity, Seen)>| {
        // Endings come a step after outcomes, and the timer that completes a task is older than any input.
        seen.sort_by_key(|&(pawn, seen)| match seen {
            Seen::Outcome(_) => (pawn, 0),
            Seen::Ended(_, Ending::Completed) => (pawn, 1),
            Seen::Ended(..) => (pawn, 2),
        });
        seen
    };
    assert_eq!(by_pawn(seen(sim)), by_pawn(model.seen.clone()), "{context}");
    for pawn in &model.pawns {
        assert_eq!(progress(sim, pawn.me), pawn.stage.map(|stage| (stage.chore, stage.done)), "{context}");
        if pawn.stage.is_none() {
            assert_eq!(sim.get::<Worked>(pawn.me).map_or(0, |worked| worked.0), pawn.worked, "{context}");
        }
    }
    for &tool in tools {
        let holders = sim.get::<Holders>(tool).into_iter().flat_map(Holders::iter).map(|held| held.owner);
        assert_eq!(Vec::from_iter(holders), model.holders(|chore| chore.tool == Some(tool)), "{context}");
    }
    for bench in [Bench(0), Bench(1)] {
        let mut holders = Vec::from_iter(Keyed::holders(sim.state(), &bench).map(|held| held.owner));
        holders.sort_unstable();
        assert_eq!(holders, model.holders(|chore| chore.bench == Some(bench)), "{context}");
    }
}

#[test]
fn at_random_tasks_agree_with_the_model_at_any_level_of_detail_and_across_saves() {
    let (mut outcomes, mut endings) = (HashSet::new(), HashSet::new());
    for seed in 0..40 {
        let (mut dice, mut sim, mut model) = (Dice::with_seed(seed), build(schema!(workshop)), Model::default());
        model.pawns.extend((0..5).map(|_| Pawn { me: sim.spawn(Skill(1)), skill: 1, worked: 0, stage: None }));
        let tools = [(); 3].map(|()| sim.spawn(()));
        for tick in 0..250 {
            let (who, action) = (dice.usize(..5), random_action(&mut dice, &tools));
            let (pawn, other) = (model.pawns[who].me, model.pawns[dice.usize(..5)].me);
            match action {
                Action::Begin(chore) => sim.emit(pawn, Begin(chore)),
                Action::Proceed(chore) => sim.emit(pawn, Proceed(chore)),
                Action::Command(command) => sim.emit(pawn, command),
                Action::Skill(skill) => sim.overwrite(pawn, Skill(skill)),
                Action::Dark(is_dark) => sim.overwrite(Entity::GLOBAL, Dark(is_dark)),
                Action::Destroy(tool) => sim.destroy(tool),
            }
            sim.tick().unwrap();
            model.tick(who, action);
            assert_agrees(&sim, &model, &tools, &format!("seed {seed}, tick {tick}"));
            for (_, seen) in model.seen.drain(..) {
                match seen {
                    Seen::Outcome(outcome) => outcomes.insert(discriminant(&outcome)),
                    Seen::Ended(_, ending) => endings.insert(discriminant(&ending)),
                };
            }
            match dice.u8(..20) {
                0 | 1 => sim.overwrite(other, Stride(dice.u32(..9))),
                2 | 3 => sim.set_relevance(other, [Relevance::Dormant, Relevance::Visible(1)][dice.usize(..2)]),
                4 => {
                    let save = sim.save([SaveFormat::Binary, SaveFormat::Json][dice.usize(..2)]).unwrap();
                    sim.load(&save).unwrap();
                }
                _ => {}
            }
        }
    }
    // All but `LostConflict`, which only a `Start` gets.
    assert_eq!((outcomes.len(), endings.len()), (8, 7));
}
