//! Jobs that take many ticks.

use cascade::{
    SaveFormat,
    prelude::*,
    process::{self, Advanced, Command, Completed, Job, Outcome, Process, Status, Stride},
};
use cascade_tests::simulation;
use fastrand::Rng as Dice;
use serde::{Deserialize, Serialize};

use Command::{Abort, Fail, Interrupt, Resume, Start, Wait};

#[fact]
struct Move(u32);

/// All the work that the entity has reported.
#[output]
#[derive(Serialize, Deserialize)]
struct Worked(u32);

#[event]
struct Answered(Outcome);

#[event]
struct Finished;

#[cascade::feature(include = [process])]
mod workshop {
    use super::*;

    #[reducer(on = Outcome)]
    fn answer(me: Entity, outcome: &Outcome, out: Publish<Answered>) {
        out.publish(me, Answered(*outcome));
    }

    #[reducer(on = Completed)]
    fn finish(me: Entity, out: Publish<Finished>) {
        out.publish(me, Finished);
    }

    #[committer]
    fn tally(worked: Option<&Worked>, advanced: &Advanced) -> Worked {
        Worked(worked.map_or(0, |worked| worked.0) + advanced.work)
    }

    #[committer]
    fn set_stride(to: &Move) -> Stride {
        Stride(to.0)
    }
}

fn job(work: u32) -> Job {
    Job { kind: 0, target: Entity::GLOBAL, work }
}

struct Worker {
    sim: Simulation,
    me: Entity,
}

impl Worker {
    fn new(stride: u32) -> Self {
        Self::of(simulation!(workshop), stride)
    }

    fn of(mut sim: Simulation, stride: u32) -> Self {
        let me = sim.spawn(Stride(stride));
        // The birth of `Stride` is a change, and would add a step.
        sim.tick().unwrap();
        Self { sim, me }
    }

    /// Runs a tick with these commands, and gives their outcomes.
    fn tick(&mut self, commands: &[Command]) -> Vec<Outcome> {
        self.sim.emit_all(commands.iter().map(|&command| (self.me, command)));
        self.sim.tick().unwrap();
        self.sim.events::<Answered>().map(|(_, answered)| answered.0).collect()
    }

    fn worked(&self) -> u32 {
        self.sim.get::<Worked>(self.me).map_or(0, |worked| worked.0)
    }

    fn has_finished(&self) -> bool {
        self.sim.events::<Finished>().count() == 1
    }

    /// The status and the exact progress.
    fn progress(&self) -> Option<(Status, u32)> {
        self.sim.get::<Process>(self.me).map(|process| (process.status(), process.done(self.sim.tick_number() - 1)))
    }

    /// Runs ticks up to the completion, and gives the work that was reported by the end of each.
    fn finish(&mut self) -> Vec<u32> {
        let mut worked = Vec::new();
        while worked.is_empty() || !self.has_finished() {
            assert!(worked.len() < 100, "it does not complete");
            self.tick(&[]);
            worked.push(self.worked());
        }
        worked
    }
}

#[test]
fn work_is_reported_each_stride_and_the_last_step_is_cut_short() {
    for (stride, worked) in
        [(0, [1, 2, 3, 4, 5]), (1, [1, 2, 3, 4, 5]), (2, [0, 2, 2, 4, 5]), (u32::MAX, [0, 0, 0, 0, 5])]
    {
        let mut worker = Worker::new(stride);
        assert_eq!(worker.tick(&[Start(job(5))]), [Outcome::Started(job(5))]);
        assert_eq!(worker.finish(), worked);
        assert_eq!((worker.progress(), worker.sim.timer_count()), (None, 0));
    }
}

#[test]
fn a_job_without_work_completes_in_the_next_tick() {
    let mut worker = Worker::new(9);
    worker.tick(&[Start(job(0))]);
    assert_eq!(worker.finish(), [0]);
}

#[test]
fn nothing_runs_between_coarse_steps() {
    let mut worker = Worker::new(10);
    worker.tick(&[Start(job(50))]);
    assert_eq!((0..30).filter(|_| worker.sim.tick().unwrap().calls > 0).count(), 3);
}

#[test]
fn a_process_that_comes_near_catches_up_in_the_next_tick() {
    let mut worker = Worker::new(100);
    worker.tick(&[Start(job(5))]);
    worker.tick(&[]);
    worker.sim.emit(worker.me, Move(1));
    assert_eq!(worker.finish(), [0, 3, 4, 5]);
}

#[test]
fn a_wait_ends_by_itself() {
    let mut worker = Worker::new(1);
    worker.tick(&[Start(job(3))]);
    assert_eq!(worker.tick(&[Wait(2)]), [Outcome::Waiting(job(3))]);
    assert_eq!(worker.progress(), Some((Status::Waiting(4), 1)));
    assert_eq!(worker.finish(), [1, 1, 2, 3]);
}

#[test]
fn an_interruption_keeps_the_work_and_costs_nothing_until_the_resumption() {
    let mut worker = Worker::new(8);
    worker.tick(&[Start(job(3))]);
    assert_eq!(worker.tick(&[Interrupt]), [Outcome::Interrupted(job(3))]);
    assert!((0..9).all(|_| worker.sim.tick().unwrap().calls == 0));
    assert_eq!((worker.progress(), worker.worked()), (Some((Status::Interrupted, 1)), 1));
    assert_eq!(worker.tick(&[Resume]), [Outcome::Resumed(job(3))]);
    assert_eq!(worker.finish(), [1, 3]);
}

#[test]
fn failing_or_aborting_reports_the_work_so_far_and_ends_the_process() {
    for (command, outcome) in [(Fail, Outcome::Failed(job(9))), (Abort, Outcome::Aborted(job(9)))] {
        let mut worker = Worker::new(8);
        worker.tick(&[Start(job(9))]);
        worker.tick(&[]);
        assert_eq!(worker.tick(&[command]), [outcome]);
        assert_eq!((worker.progress(), worker.worked(), worker.sim.timer_count()), (None, 2, 0));
    }
}

#[test]
fn a_second_start_loses_the_conflict_or_is_blocked_unless_the_first_is_aborted() {
    let (mut worker, [first, second]) = (Worker::new(1), [job(8), job(9)]);
    assert_eq!(worker.tick(&[Start(first), Start(second)]), [Outcome::Started(first), Outcome::LostConflict(second)]);
    assert_eq!(worker.tick(&[Start(second)]), [Outcome::Blocked(second)]);
    assert_eq!(worker.tick(&[Abort, Start(second)]), [Outcome::Aborted(first), Outcome::Started(second)]);
}

#[test]
fn a_command_that_does_not_fit_the_status_is_rejected() {
    let cases: [(&[Command], &[Command]); 3] = [
        (&[], &[Wait(1), Interrupt, Resume, Fail, Abort]),
        (&[Start(job(9))], &[Resume]),
        (&[Interrupt], &[Interrupt, Wait(1)]),
    ];
    let mut worker = Worker::new(1);
    for (setup, commands) in cases {
        worker.tick(setup);
        assert_eq!(worker.tick(commands), Vec::from_iter(commands.iter().copied().map(Outcome::Rejected)));
    }
}

#[test]
fn completion_comes_before_the_ticks_commands_and_may_lead_to_the_next_start() {
    #[reducer(on = Completed)]
    fn go_on(completed: &Completed) -> Command {
        Start(job(completed.job.work + 1))
    }

    let mut worker = Worker::of(simulation!(workshop, go_on), 1);
    worker.tick(&[Start(job(1))]);
    assert_eq!(worker.tick(&[Interrupt]), [Outcome::Started(job(2)), Outcome::Interrupted(job(2))]);
    assert!(worker.has_finished());
}

#[test]
fn a_process_whose_last_step_is_blamed_completes_a_tick_later() {
    #[reducer(on = Completed)]
    fn stumble(tick: Tick) {
        assert_ne!(tick.0, 2);
    }

    let mut worker = Worker::of(simulation!(workshop, stumble), 1);
    worker.tick(&[Start(job(1))]);
    worker.sim.tick().unwrap_err();
    assert_eq!(worker.finish(), [0, 1]);
}

#[test]
fn an_outcome_or_an_advance_leads_to_a_command_in_its_tick_through_then() {
    #[reducer(on = Outcome::Blocked(next))]
    fn insist(me: Entity, next: Job, then: Then<Command>) {
        [Abort, Start(next)].into_iter().for_each(|command| then.emit(me, command));
    }

    #[reducer(on = Advanced)]
    fn tire(me: Entity, advanced: &Advanced, then: Then<Command>) {
        if advanced.job == job(2) {
            then.emit(me, Wait(1));
        }
    }

    let (mut worker, [old, new]) = (Worker::of(simulation!(workshop, insist, tire), 1), [job(9), job(2)]);
    worker.tick(&[Start(old)]);
    assert_eq!(worker.tick(&[Start(new)]), [Outcome::Blocked(new), Outcome::Aborted(old), Outcome::Started(new)]);
    assert_eq!((worker.worked(), worker.sim.timer_count()), (1, 2));
    assert_eq!(worker.tick(&[]), [Outcome::Waiting(new)]);
    assert_eq!(worker.finish(), [2, 3]);
    assert_eq!((worker.progress(), worker.sim.timer_count()), (None, 0));
}

#[test]
fn an_outcome_is_in_the_step_of_its_command() {
    #[reduce_when(Move, Outcome)]
    fn join(me: Entity, out: Publish<Finished>) {
        out.publish(me, Finished);
    }

    let mut worker = Worker::of(simulation!(workshop, join), 1);
    worker.sim.emit(worker.me, Move(2));
    worker.tick(&[Start(job(9))]);
    assert!(worker.has_finished());
}

#[test]
fn a_destroyed_entity_leaves_no_timer() {
    for stride in [1, 9] {
        let mut worker = Worker::new(stride);
        worker.tick(&[Start(job(20))]);
        worker.sim.destroy(worker.me);
        worker.tick(&[]);
        assert_eq!(worker.sim.timer_count(), 0);
    }
}

#[test]
fn a_process_survives_a_save_in_any_tick() {
    let script: [&[Command]; 8] = [&[Start(job(12))], &[], &[Wait(2)], &[], &[], &[Interrupt], &[], &[Resume]];
    for format in [SaveFormat::Binary, SaveFormat::Json] {
        let (mut straight, mut saved) = (Worker::new(4), Worker::new(4));
        for commands in script.into_iter().chain([&[][..]; 9]) {
            saved.sim.emit_all(commands.iter().map(|&command| (saved.me, command)));
            let save = saved.sim.save(format).unwrap();
            saved.sim = simulation!(workshop);
            saved.sim.load(&save).unwrap();
            assert_eq!(saved.tick(&[]), straight.tick(commands));
            assert_eq!(saved.sim.state_hash(), straight.sim.state_hash());
        }
        assert!(saved.has_finished() && saved.worked() == 12);
    }
}

#[test]
fn a_process_whose_save_was_edited_to_less_work_than_is_done_completes_when_it_was_due() {
    let mut worker = Worker::new(1);
    worker.tick(&[Start(job(77))]);
    (0..3).for_each(|_| _ = worker.tick(&[]));
    let save = String::from_utf8(worker.sim.save(SaveFormat::Json).unwrap()).unwrap();
    worker.sim.load(save.replace("77", "2").as_bytes()).unwrap();
    assert_eq!(worker.finish(), [3; 74]);
}

#[test]
fn at_random_any_strides_give_the_same_outcomes_progress_and_end_result() {
    let mut completed = 0;
    for seed in 0..60 {
        let mut dice = Dice::with_seed(seed);
        let (mut near, mut far) = (Worker::new(1), Worker::new(dice.u32(2..40)));
        for tick in 0..120 {
            let menu =
                [Start(job(dice.u32(..20))), Start(job(7)), Wait(dice.u32(..5)), Interrupt, Resume, Resume, Fail];
            let mut commands = Vec::from_iter(menu.into_iter().filter(|_| dice.u8(..20) == 0));
            dice.shuffle(&mut commands);
            commands.extend((tick == 119).then_some(Abort));
            if dice.u8(..15) == 0 {
                far.sim.emit(far.me, Move(dice.u32(..30)));
            }
            let [fine, coarse] = [&mut near, &mut far].map(|it| (it.tick(&commands), it.has_finished(), it.progress()));
            assert_eq!(fine, coarse, "seed {seed}, tick {tick}");
            if !commands.is_empty() || near.has_finished() {
                assert_eq!(near.worked(), far.worked(), "seed {seed}, tick {tick}");
            }
            completed += u32::from(near.has_finished());
        }
    }
    assert!(completed > 100, "{completed} completions are too tame");
}
