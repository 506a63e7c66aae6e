//! The rules that run a process.
//!
//! A process has two timers. `Step` ends its work or its wait, and `Report` only reports work. A stride affects only
//! `Report`, so it changes neither the tick of any other fact nor the order of processes within a tick.

use super::{
    Advanced, Command, Completed, Condition, Ending, Outcome, Process, Rate, Stride,
    machine::{Machine, Order},
};
use crate::prelude::*;

crate::register!(complete, run, report, plan_report, change_stride, change_rate, change_condition, set_process);

/// The work or the wait may be over.
#[fact(name = "process::Step")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Step;

/// It is time to report the work.
#[fact(name = "process::Report")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Report;

/// The rate or the condition has changed.
#[fact]
struct Retime;

/// The entity's task no longer has its reservation of this target.
#[fact(set)]
pub(super) struct Broken(pub Entity);

/// What the step has made of the process. The fields are those of [`Machine`].
#[fact]
pub(super) struct Stepped {
    pub process: Option<Process>,
    pub ending: Option<Ending>,
    pub is_resuming: bool,
}

/// The process after this step, with both its timers.
#[fact]
struct Reported(Option<Process>);

/// Separate from `run`, so that `Completed` does not wait for the step's commands.
///
/// The unused `Report` parameter puts this rule as deep in the rule graph as `report`. Otherwise `Completed` would come
/// before its `Advanced`.
#[reducer(on = Step)]
fn complete(process: &Process, _: Option<&Report>, tick: Tick) -> Option<Completed> {
    process.is_complete(tick.0).then_some(Completed { job: process.job })
}

#[reduce_when(any(Step, Command, Retime, Order, Broken))]
#[expect(clippy::too_many_arguments, reason = "a signature lists all that its rule reads and emits")]
fn run(
    me: Entity,
    step: Option<&Step>,
    order: Option<&Order>,
    broken: Facts<Broken>,
    commands: Facts<Command>,
    old: Option<&Process>,
    rate: Option<&Rate>,
    condition: Option<&Condition>,
    tick: Tick,
    later: Later<Step>,
    outcomes: Emit<Outcome>,
) -> Stepped {
    let mut machine = Machine::new(me, old, tick.0, outcomes);
    match order {
        Some(order) => machine.follow(order),
        None if step.is_some() && old.is_some_and(|old| old.is_complete(tick.0)) => machine.end(Ending::Completed),
        None => {}
    }
    if let Some(&Broken(target)) = broken.oldest() {
        machine.end(Ending::Lost(target));
    }
    commands.iter().for_each(|&command| machine.obey(command));

    let Machine { mut process, ending, is_resuming, .. } = machine;
    old.and_then(|old| old.step).into_iter().for_each(|step| later.cancel(step));
    if let Some(process) = &mut process {
        process.rate = condition.is_none_or(|condition| condition.0).then(|| rate.map_or(1, |rate| rate.0));
        process.step = process.ticks_to_step().map(|ticks| later.after(ticks, me, Step));
    }
    Stepped { process, ending, is_resuming }
}

#[reduce_when(any(Report, Step, Command, Retime, Order, Broken))]
fn report(process: &Process, tick: Tick) -> Option<Advanced> {
    let work = process.done(tick.0) - process.done;
    (work > 0).then_some(Advanced { job: process.job, work })
}

#[reduce_when(any(Report, Stepped))]
fn plan_report(
    me: Entity,
    stepped: Option<&Stepped>,
    old: Option<&Process>,
    stride: Option<&Stride>,
    tick: Tick,
    later: Later<Report>,
) -> Reported {
    let mut process = stepped.map_or_else(|| old.map(|old| old.caught_up(tick.0)), |stepped| stepped.process);

    old.and_then(|old| old.report).into_iter().for_each(|report| later.cancel(report));
    if let Some(process) = &mut process {
        let stride = stride.map_or(if process.is_task() { u32::MAX } else { 1 }, |stride| stride.0.max(1));
        let is_before_end = process.ticks_of_work().is_some_and(|ticks| stride < ticks);
        process.report = is_before_end.then(|| later.after(stride, me, Report));
    }
    Reported(process)
}

#[reducer(on = Mutation<Stride>)]
fn change_stride(_: &Process) -> Report {
    Report
}

#[reducer(on_change = Rate)]
fn change_rate(_: &Process) -> Retime {
    Retime
}

#[reducer(on_change = Condition)]
fn change_condition(_: &Process) -> Retime {
    Retime
}

#[committer]
fn set_process(reported: &Reported) -> Commit<Process> {
    reported.0.map_or(Commit::Remove, Commit::Set)
}
