//! Jobs that take many ticks: a feature that ships with cascade, written as any game's would be.
//!
//! An entity runs one [`Process`] at a time, which works at its [`Rate`] in each tick after the one that starts it,
//! as long as its [`Condition`] holds. Each [`Command`] is answered with an [`Outcome`]. What the work means is up to the
//! game's rules on [`Advanced`] and [`Completed`].
//!
//! A [`Job`] is the plainest process. A [`Task`] is one with the game's own state, stages, reservations and a policy for
//! interruptions.
//!
//! An entity with a [`Stride`] is updated only once in so many ticks, and costs nothing in between. Its process does
//! the same work, gets the same outcomes and completes in the same tick.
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

mod holding;
mod machine;
mod progress;
mod rules;
mod task;

use crate::{prelude::*, reservation::Denial};
pub use progress::Process;
pub use task::{Begin, Ended, Need, Proceed, Task, Tasks};

crate::register!(rules);

/// What a process is to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, crate::Value)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Job {
    /// Tells the game's kinds of job apart.
    pub kind: u32,
    /// The entity that the work is done to. Only the game's rules look at it.
    pub target: Entity,
    /// How many units of work it takes. With 0 it still completes only in the next tick.
    pub work: u32,
}

impl Job {
    /// The `kind` of the job that stands for a stage of a [`Task`]. Its `target` is the task's entity.
    pub const TASK: u32 = u32::MAX;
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
    /// Stops the work until `Resume`, and keeps what is done. A task may have another [`Interruption`].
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
    /// The process has started, after `Start` or a [`Begin`].
    Started(Job),
    /// `Start` was refused, because the entity is busy with a process from an earlier step or tick. Or `Resume` was
    /// refused, because the task has not got its reservations back.
    Blocked(Job),
    /// `Start` was refused, because another process started first in this step.
    LostConflict(Job),
    /// The process waits, after `Wait`.
    Waiting(Job),
    /// The process is interrupted, after `Interrupt`.
    Interrupted(Job),
    /// The process works again, after `Resume`.
    Resumed(Job),
    /// The process has ended after `Fail`. A task also fails if it loses a reservation, or is refused one for its next
    /// stage.
    Failed(Job),
    /// The process has ended after `Abort`.
    Aborted(Job),
    /// The command does not apply. Either there is no process, or `Resume` came to a running one, or `Wait` or
    /// `Interrupt` came to an interrupted one, or `Interrupt` came to a task that refuses interruptions.
    Rejected(Command),
}

/// Reports the work that has been done since the last `Advanced`. Over a whole job these add up to [`Job::work`], or to
/// more if the job restarts.
#[fact(name = "process::Advanced")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Advanced {
    /// The job that has advanced.
    pub job: Job,
    /// How many units of work have been done.
    pub work: u32,
}

/// All the work is done. The process ends, unless it is a task and gets a [`Proceed`] in this step.
#[fact(name = "process::Completed")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Completed {
    /// The job that is done.
    pub job: Job,
}

/// The most ticks that may pass between two [`Advanced`] facts of the entity's process. This is its level of detail.
/// Without this output, a job advances in each tick, and a task only when something else happens to it.
///
/// A game may derive it or write a committer for it, for instance by distance. After a change the process catches
/// up in the next tick.
#[output(name = "process::Stride")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Stride(pub u32);

/// Whether a process is working.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, crate::Value)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Status {
    /// It works in each tick in which its [`Condition`] holds.
    Running,
    /// It works again after the tick with this number.
    Waiting(u64),
    /// It waits for [`Command::Resume`].
    Interrupted,
}

/// How many units of work the entity's processes do in a tick. Without this output, the rate is 1.
///
/// A game may derive it or write a committer for it. A tick's work is done at the rate that the tick before ended with.
/// For finer rates, count work in smaller units.
#[output(name = "process::Rate")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rate(pub u32);

/// While this is false, the entity's process neither works nor completes. Without this output, the condition holds.
///
/// A game derives it from whatever the process waits for. As with [`Rate`], a change counts from the next tick.
#[output(name = "process::Condition")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Condition(pub bool);

/// What [`Command::Interrupt`] does to a [`Task`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, crate::Value)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Interruption {
    /// The task keeps its work and its reservations until it is resumed. So does a plain [`Job`].
    #[default]
    Pause,
    /// The task keeps its work and releases its reservations. It resumes only if it gets them all again.
    Yield,
    /// As `Yield`, and the work of its stage is lost.
    Restart,
    /// The task ends, as by [`Command::Abort`].
    Abort,
    /// The task goes on, and the command is rejected.
    Refuse,
}

impl Interruption {
    fn releases(self) -> bool {
        matches!(self, Self::Yield | Self::Restart)
    }
}

/// Why a [`Task`] has [`Ended`], or never began.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, crate::Value)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Ending {
    /// A stage was completed, and no [`Proceed`] followed.
    Completed,
    /// By [`Command::Fail`].
    Failed,
    /// By [`Command::Abort`], or by an interruption under [`Interruption::Abort`].
    Aborted,
    /// Its reservation of this target has expired, been displaced or been released, or the target is destroyed.
    Lost(Entity),
    /// A reservation that its first or its next stage needs was refused.
    Refused(Denial),
    /// A [`Begin`] was refused: the entity had a process when the step began, or another `Begin` came first.
    Busy,
    /// A [`Proceed`] was refused: the entity has no task of that type.
    Idle,
}
