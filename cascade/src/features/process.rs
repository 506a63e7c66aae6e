//! Jobs that take many ticks: a feature that ships with cascade, written as any game's would be.
//!
//! An entity runs one [`Process`] at a time, which does one unit of its [`Job`]'s work in each tick
//! after the one that starts it. Each [`Command`] is answered with an [`Outcome`]. What the job
//! means is up to the game's rules on [`Advanced`] and [`Completed`].
//!
//! An entity with a [`Stride`] advances in coarse strides, and costs nothing between them. It does the
//! same work, gets the same outcomes and completes in the same tick.
//!
//! ```
//! use cascade::{prelude::*, process::{self, Command, Completed, Job, Stride}};
//!
//! #[event]
//! struct Baked;
//!
//! #[reducer(on = Completed)]
//! fn serve(oven: Entity, out: Publish<Baked>) {
//!     out.publish(oven, Baked);
//! }
//!
//! #[cascade::schema(process, serve)]
//! struct Game;
//!
//! let mut sim = Simulation::new(Game);
//! let ovens = [sim.spawn(()), sim.spawn(Stride(8))];
//! sim.emit_all(ovens.map(|oven| (oven, Command::Start(Job { kind: 0, target: oven, work: 20 }))));
//! for _ in 0..=20 {
//!     sim.tick()?;
//! }
//! assert_eq!(sim.events::<Baked>().count(), 2);
//! # Ok::<(), TickError>(())
//! ```
//!
//! A tick's work comes before its commands, so `Completed` may lead to the next `Start` at once. A
//! rule that gives a command because of an `Outcome` or `Advanced` sends it through [`Then`].
//!
//! A process ends with its entity, without an outcome. If a failed tick blames its timer, it catches
//! up when that comes again.

use crate::prelude::*;

crate::register!(complete, run, change_stride, abandon, set_process);

/// What a process is to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, crate::Value)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Job {
    /// Tells the game's kinds of job apart.
    pub kind: u32,
    /// What it is done to. Only the game's rules look at it.
    pub target: Entity,
    /// How many ticks of work it takes. With 0 it still completes only in the next tick.
    pub work: u32,
}

/// Steers the entity's process. A step's commands are obeyed oldest first.
#[fact(bag, name = "process::Command")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Command {
    /// Starts a process, if there is none.
    Start(Job),
    /// Does no work in this many ticks from the next on, and then goes on by itself.
    Wait(u32),
    /// Stops the work until `Resume`, and keeps what is done.
    Interrupt,
    /// Ends an interruption or a wait.
    Resume,
    /// Ends the process, because the attempt has gone wrong.
    Fail,
    /// Ends the process, because it is no longer wanted.
    Abort,
}

/// The answer to a [`Command`], in its step.
#[fact(bag, name = "process::Outcome")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Outcome {
    /// To `Start`.
    Started(Job),
    /// To `Start`: the entity is busy with a process from an earlier step or tick.
    Blocked(Job),
    /// To `Start`: another one of this step came first.
    LostConflict(Job),
    /// To `Wait`.
    Waiting(Job),
    /// To `Interrupt`.
    Interrupted(Job),
    /// To `Resume`.
    Resumed(Job),
    /// To `Fail`.
    Failed(Job),
    /// To `Abort`.
    Aborted(Job),
    /// There is no process; or it is running and cannot resume; or it is interrupted, and can neither
    /// wait nor be interrupted again.
    Rejected(Command),
}

/// Work has been done since the last such fact. Over a whole process they add up to the job's.
#[fact(name = "process::Advanced")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Advanced {
    /// On what.
    pub job: Job,
    /// How much.
    pub work: u32,
}

/// All the work is done, and the process ends.
#[fact(name = "process::Completed")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Completed {
    /// What it has done.
    pub job: Job,
}

/// The most ticks between two advances of the entity's processes. Without it, 1.
///
/// A game may write a committer for it, for instance by distance. After a change the process catches
/// up in the next tick.
#[output(name = "process::Stride")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Stride(pub u32);

/// Whether a process is working.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, crate::Value)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Status {
    /// It works in each tick.
    Running,
    /// It works again after this tick.
    Waiting(u64),
    /// It waits for [`Command::Resume`].
    Interrupted,
}

/// The job that an entity is busy with.
#[output(name = "process::Process")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Process {
    job: Job,
    status: Status,
    done: u32,
    /// The tick up to which `done` counts.
    counted: u64,
    step: Option<Timer<Step>>,
}

impl Process {
    /// What it does.
    pub fn job(&self) -> Job {
        self.job
    }

    /// Whether it is working.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The work that is done by the end of `tick`, the last committed one or a later one, if no
    /// command comes first. It is exact between advances too.
    pub fn done(&self, tick: u64) -> u32 {
        let worked = match self.status {
            Status::Running => tick.saturating_sub(self.counted),
            Status::Waiting(until) => tick.saturating_sub(until),
            Status::Interrupted => 0,
        };
        self.done + worked.min(self.left().into()) as u32
    }

    /// An edited save can have done more than there is to do.
    fn left(&self) -> u32 {
        self.job.work.saturating_sub(self.done)
    }

    fn is_complete(&self, tick: u64) -> bool {
        // A timer that has failed its tick comes late, perhaps long after the end of a wait.
        let has_worked =
            self.status == Status::Running || matches!(self.status, Status::Waiting(until) if until < tick);
        has_worked && self.done(tick) >= self.job.work
    }

    fn caught_up(self, tick: u64) -> Self {
        let has_waited = matches!(self.status, Status::Waiting(until) if until <= tick);
        let status = if has_waited { Status::Running } else { self.status };
        Self { status, done: self.done(tick), counted: tick, ..self }
    }

    /// The last advance is cut short, so that no stride puts the end off.
    fn ticks_to_next_step(&self, stride: u32) -> Option<u32> {
        match self.status {
            Status::Running => Some(stride.min(self.left())),
            Status::Waiting(until) => Some((until - self.counted) as u32),
            Status::Interrupted => None,
        }
    }
}

/// It is time to count the work.
#[fact(name = "process::Step")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Step;

/// The process after this step.
#[fact]
struct Stepped(Option<Process>);

/// Apart from `run`, so that it does not wait for the step's commands.
#[reducer(on = Step)]
fn complete(process: &Process, tick: Tick) -> Option<Completed> {
    process.is_complete(tick.0).then_some(Completed { job: process.job })
}

#[reduce_when(any(Step, Command))]
#[expect(clippy::too_many_arguments, reason = "a signature lists all that its rule reads and emits")]
fn run(
    me: Entity,
    step: Option<&Step>,
    commands: Facts<Command>,
    old: Option<&Process>,
    stride: Option<&Stride>,
    tick: Tick,
    later: Later<Step>,
    outcomes: Emit<Outcome>,
) -> (Option<Advanced>, Stepped) {
    let advanced = old.map(|old| Advanced { job: old.job, work: old.done(tick.0) - old.done });
    let mut process = old.filter(|old| step.is_none() || !old.is_complete(tick.0)).map(|old| old.caught_up(tick.0));

    let mut has_started = false;
    for &command in commands {
        let outcome = obey(command, &mut process, has_started, tick.0);
        has_started |= matches!(outcome, Outcome::Started(_));
        outcomes.emit(me, outcome);
    }

    old.and_then(|old| old.step).into_iter().for_each(|step| later.cancel(step));
    if let Some(process) = &mut process {
        let ticks = process.ticks_to_next_step(stride.map_or(1, |stride| stride.0));
        process.step = ticks.map(|ticks| later.after(ticks, me, Step));
    }
    (advanced.filter(|advanced| advanced.work > 0), Stepped(process))
}

fn obey(command: Command, process: &mut Option<Process>, has_started: bool, tick: u64) -> Outcome {
    let Some(Process { job, status, .. }) = *process else {
        let Command::Start(job) = command else { return Outcome::Rejected(command) };
        *process = Some(Process { job, status: Status::Running, done: 0, counted: tick, step: None });
        return Outcome::Started(job);
    };
    let (outcome, status) = match (command, status) {
        (Command::Start(other), _) if has_started => return Outcome::LostConflict(other),
        (Command::Start(other), _) => return Outcome::Blocked(other),
        (Command::Resume, Status::Running) | (Command::Wait(_) | Command::Interrupt, Status::Interrupted) => {
            return Outcome::Rejected(command);
        }
        (Command::Wait(0), _) => (Outcome::Waiting(job), Some(Status::Running)),
        (Command::Wait(ticks), _) => (Outcome::Waiting(job), Some(Status::Waiting(tick + u64::from(ticks)))),
        (Command::Interrupt, _) => (Outcome::Interrupted(job), Some(Status::Interrupted)),
        (Command::Resume, _) => (Outcome::Resumed(job), Some(Status::Running)),
        (Command::Fail, _) => (Outcome::Failed(job), None),
        (Command::Abort, _) => (Outcome::Aborted(job), None),
    };
    *process = process.zip(status).map(|(process, status)| Process { status, ..process });
    outcome
}

#[reducer(on = Mutation<Stride>)]
fn change_stride(_: &Process) -> Step {
    Step
}

#[reducer(on = Destroy)]
fn abandon(process: Option<&Process>, stepped: Option<&Stepped>, later: Later<Step>) {
    let process = stepped.map_or(process.copied(), |stepped| stepped.0);
    process.and_then(|process| process.step).into_iter().for_each(|step| later.cancel(step));
}

#[committer]
fn set_process(stepped: &Stepped) -> Commit<Process> {
    stepped.0.map_or(Commit::Remove, Commit::Set)
}
