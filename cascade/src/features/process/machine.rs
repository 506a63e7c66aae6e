//! What one step's orders and commands make of a process.

use super::{Command, Ending, Interruption, Job, Outcome, Process, Status};
use crate::prelude::*;

/// The result of a task's requests for reservations. It is obeyed before the step's commands.
#[fact(set)]
pub(super) enum Order {
    /// The task has got these targets for its first or next stage.
    Stage { work: u32, interruption: Interruption, targets: Vec<Entity> },
    /// The task had yielded, and has got these targets back.
    Resume { targets: Vec<Entity> },
    /// The task had yielded, and has not got its targets back.
    StayInterrupted,
    /// The task cannot go on.
    End(Ending),
}

/// An entity's process, while a step changes it.
pub(super) struct Machine<'a> {
    pub process: Option<Process>,
    /// Why a task has ended. At most one task can end in a step, since a task begins only on an idle entity.
    pub ending: Option<Ending>,
    /// Whether a task that has yielded is to ask for its reservations again.
    pub is_resuming: bool,
    has_started: bool,
    me: Entity,
    tick: u64,
    outcomes: Emit<'a, Outcome>,
}

impl<'a> Machine<'a> {
    pub fn new(me: Entity, old: Option<&Process>, tick: u64, outcomes: Emit<'a, Outcome>) -> Self {
        let process = old.map(|old| old.caught_up(tick));
        Self { process, ending: None, is_resuming: false, has_started: false, me, tick, outcomes }
    }

    pub fn follow(&mut self, order: &Order) {
        match (order, &mut self.process) {
            (&Order::Stage { work, interruption, .. }, process) => {
                let job = Job { kind: Job::TASK, target: self.me, work };
                match process {
                    Some(process) => *process = Process::new(job, Some(interruption), self.tick),
                    None => self.start(job, Some(interruption)),
                }
            }
            (Order::Resume { .. }, Some(_)) => self.turn(Status::Running, Outcome::Resumed),
            (Order::StayInterrupted, Some(_)) => self.turn(Status::Interrupted, Outcome::Blocked),
            (&Order::End(ending), _) => self.end(ending),
            (_, None) => {}
        }
    }

    pub fn obey(&mut self, command: Command) {
        let Some(process) = self.process else {
            return match command {
                Command::Start(job) => self.start(job, None),
                _ => self.answer(Outcome::Rejected(command)),
            };
        };
        let is_interrupted = process.status == Status::Interrupted;
        match command {
            Command::Start(other) if self.has_started => self.answer(Outcome::LostConflict(other)),
            Command::Start(other) => self.answer(Outcome::Blocked(other)),
            Command::Wait(0) if !is_interrupted => self.turn(Status::Running, Outcome::Waiting),
            Command::Wait(ticks) if !is_interrupted => {
                self.turn(Status::Waiting(self.tick + u64::from(ticks)), Outcome::Waiting);
            }
            Command::Interrupt if !is_interrupted || self.is_resuming => self.interrupt(process),
            Command::Resume if process.status != Status::Running && !self.is_resuming => {
                if process.has_yielded() {
                    self.is_resuming = true;
                } else {
                    self.turn(Status::Running, Outcome::Resumed);
                }
            }
            Command::Fail => self.end(Ending::Failed),
            Command::Abort => self.end(Ending::Aborted),
            Command::Wait(_) | Command::Interrupt | Command::Resume => self.answer(Outcome::Rejected(command)),
        }
    }

    pub fn end(&mut self, ending: Ending) {
        self.call_off_resuming();
        let Some(process) = self.process.take() else { return };
        if process.is_task() {
            self.ending = Some(ending);
        }
        match ending {
            Ending::Completed => {}
            Ending::Aborted => self.answer(Outcome::Aborted(process.job)),
            _ => self.answer(Outcome::Failed(process.job)),
        }
    }

    fn start(&mut self, job: Job, interruption: Option<Interruption>) {
        (self.process, self.has_started) = (Some(Process::new(job, interruption, self.tick)), true);
        self.answer(Outcome::Started(job));
    }

    fn interrupt(&mut self, process: Process) {
        match process.interruption.unwrap_or_default() {
            Interruption::Refuse => return self.answer(Outcome::Rejected(Command::Interrupt)),
            Interruption::Abort => return self.end(Ending::Aborted),
            Interruption::Restart => self.process = Some(Process::new(process.job, process.interruption, self.tick)),
            Interruption::Pause | Interruption::Yield => {}
        }
        self.call_off_resuming();
        self.turn(Status::Interrupted, Outcome::Interrupted);
    }

    /// Cancels a pending `Resume` that a later command of the same step overrides, and answers it with `Blocked`.
    fn call_off_resuming(&mut self) {
        if std::mem::take(&mut self.is_resuming) {
            self.turn(Status::Interrupted, Outcome::Blocked);
        }
    }

    fn turn(&mut self, status: Status, outcome: fn(Job) -> Outcome) {
        if let Some(process) = &mut self.process {
            process.status = status;
            self.outcomes.emit(self.me, outcome(process.job));
        }
    }

    fn answer(&self, outcome: Outcome) {
        self.outcomes.emit(self.me, outcome);
    }
}
