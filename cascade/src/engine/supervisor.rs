//! The hook of a tick that has a budget, is traced, looks for faults or has threads.

use std::panic::{self, AssertUnwindSafe};

#[cfg(feature = "parallel")]
use super::threads::Team;
use super::{
    Flow, Guardrails, Hook, Rule, Schedule, TickState, Trace, TracedCall,
    failure::{Diagnosis, Fault},
    hook::Halt,
    limits,
    meter::{Instant, Meter},
    trace::Tracer,
};
use crate::{
    Cause,
    facts::{Budget, Calls, Paused},
    schema::RuleKind,
    world::World,
};

pub(super) struct Supervisor<'a> {
    #[cfg_attr(not(feature = "parallel"), expect(dead_code, reason = "only threads look rules up"))]
    pub schedule: &'a Schedule,
    pub guardrails: &'a Guardrails,
    pub meter: &'a mut Meter,
    pub tracer: Option<&'a mut Tracer>,
    /// Present, along with the tracer, in a try that searches for the cause of a failure.
    pub diagnosis: Option<&'a mut Diagnosis>,
    #[cfg(feature = "parallel")]
    pub team: Option<&'a mut Team>,
}

impl Budget for Supervisor<'_> {
    #[inline(always)]
    fn allowance(&mut self) -> Result<u32, Paused> {
        self.meter.allowance()
    }

    #[inline(always)]
    fn call_allowance(&mut self) -> Result<u32, Paused> {
        self.meter.call_allowance()
    }

    #[inline(always)]
    fn spend(&mut self, work: u32) {
        self.meter.spend(work);
    }
}

impl Hook for Supervisor<'_> {
    #[inline(always)]
    fn watch_rule<R>(&mut self, rule: &Rule, run: impl FnOnce(&mut Self) -> R) -> R {
        self.meter.start_task();
        let started = self.tracer.as_ref().is_some_and(|tracer| tracer.is_timed).then(Instant::now);

        let result = rule.in_span(|| run(self));

        if let (Some(tracer), Some(started)) = (&mut self.tracer, started) {
            tracer.add_cost(rule.bound.number, 0, started.elapsed());
        }
        self.meter.start_task();
        result
    }

    #[inline(always)]
    fn call_rows(&mut self, state: &mut TickState, world: &World, rule: &Rule, fact: u32, calls: &mut Calls) -> Flow {
        if self.is_plain(rule) {
            return state.call_rows(world, rule, fact, calls);
        }
        calls.set_rows(fact, 0, state.facts.len(fact));
        self.call_and_count(state, world, rule, calls)
    }

    #[inline(always)]
    fn call(&mut self, state: &mut TickState, world: &World, rule: &Rule, calls: &Calls) -> Flow {
        if self.is_plain(rule) {
            state.call_all(world, rule, calls)
        } else {
            self.call_and_count(state, world, rule, calls)
        }
    }

    fn count_calls(&mut self, rule: &Rule, calls: u32) {
        if let Some(tracer) = self.tracer.as_mut().filter(|tracer| tracer.is_timed) {
            tracer.add_cost(rule.bound.number, calls.into(), Default::default());
        }
    }

    #[cfg(feature = "parallel")]
    fn has_threads(&self) -> bool {
        self.team.is_some()
    }

    #[cfg(feature = "parallel")]
    #[inline(always)]
    fn has_unfinished_calls(&self) -> bool {
        self.team.as_ref().is_some_and(|team| team.has_jobs())
    }

    #[cfg(feature = "parallel")]
    #[inline(always)]
    fn finish_calls(&mut self, state: &mut TickState, world: &World) -> Flow {
        match &mut self.team {
            Some(team) if team.has_jobs() => {
                team.finish(state, world, self.schedule, self.tracer.as_mut().map(|tracer| &mut tracer.current.calls))
            }
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn note_closed(&mut self, state: &TickState, fact: u32) {
        self.tracer.iter_mut().for_each(|tracer| tracer.note_closed(state, fact));
    }

    fn note_resumed(&mut self) {
        self.meter.note_resumed();
    }

    #[inline(always)]
    fn end_step(&mut self, state: &mut TickState, world: &World) -> Flow {
        self.finish_calls(state, world)?;
        // A committer whose calls were under way on other threads was assumed to have emitted. Now that is known.
        #[cfg(feature = "parallel")]
        state.facts.keep_waiting_with_rows();
        self.tracer.iter_mut().for_each(|tracer| tracer.end_step(state));
        Ok(())
    }

    fn trace(&self) -> Option<&Trace> {
        self.tracer.as_ref().map(|tracer| &tracer.current)
    }

    fn trace_mut(&mut self) -> Option<&mut Trace> {
        self.tracer.as_mut().map(|tracer| &mut tracer.current)
    }

    fn fail<F: IntoIterator<Item = Fault>>(&mut self, faults: impl FnOnce() -> F) -> Flow {
        if let Some(diagnosis) = &mut self.diagnosis {
            diagnosis.faults.extend(faults());
        }
        Err(Halt::Failed)
    }
}

impl Supervisor<'_> {
    /// Whether the calls of `rule` are neither traced nor of interest to the threads.
    #[inline(always)]
    #[cfg_attr(not(feature = "parallel"), expect(unused_variables, reason = "only threads ask about the rule"))]
    fn is_plain(&self, rule: &Rule) -> bool {
        #[cfg(feature = "parallel")]
        if self.team.as_ref().is_some_and(|team| team.wants(rule)) {
            return false;
        }
        self.tracer.is_none()
    }

    #[inline(never)]
    fn call_and_count(&mut self, state: &mut TickState, world: &World, rule: &Rule, calls: &Calls) -> Flow {
        let before = state.counts.total();
        self.share_or_call(state, world, rule, calls)?;
        self.count_calls(rule, (state.counts.total() - before) as u32);
        Ok(())
    }

    #[cfg(feature = "parallel")]
    fn share_or_call(&mut self, state: &mut TickState, world: &World, rule: &Rule, calls: &Calls) -> Flow {
        if let Some(team) = &mut self.team
            && !self.tracer.as_ref().is_some_and(|tracer| tracer.current.values.is_on)
            && team.take_job(rule, calls)
        {
            // A budget and a rule's cost must see each chunk as they would on one thread.
            let may_wait = self.tracer.is_none() && !self.meter.is_limited() && !team.is_full();
            return if may_wait { Ok(()) } else { self.finish_calls(state, world) };
        }
        self.finish_calls(state, world)?;
        let started = self.team.as_ref().is_some_and(|team| team.wants_sample(rule)).then(Instant::now);
        self.call_here(state, world, rule, calls)?;
        if let (Some(team), Some(started)) = (&mut self.team, started) {
            team.add_sample(rule, calls, started.elapsed());
        }
        Ok(())
    }

    #[cfg(not(feature = "parallel"))]
    fn share_or_call(&mut self, state: &mut TickState, world: &World, rule: &Rule, calls: &Calls) -> Flow {
        self.call_here(state, world, rule, calls)
    }

    fn call_here(&mut self, state: &mut TickState, world: &World, rule: &Rule, calls: &Calls) -> Flow {
        let Some(tracer) = &mut self.tracer else { return state.call_all(world, rule, calls) };
        let first_serial = state.outbox.serial.get() + 1;
        if calls.is_batch {
            tracer.note_members(world, rule.bound.number, calls, first_serial);
        }
        let mut conflicts = calls.conflicts().iter().peekable();
        for index in calls.ranges().flatten() {
            // A batch's conflicts have its members' indexes, which are all below the index of its single call.
            let mut is_refused = false;
            while let Some(&conflict) = conflicts.next_if(|conflict| conflict.index <= index) {
                let diagnosis = self.diagnosis.as_mut().ok_or(Halt::Failed)?;
                let fault = Fault::of_conflict(&state.facts, world, rule, conflict, diagnosis.has_room(state));
                diagnosis.pass_over(state, (rule, calls, index), fault)?;
                is_refused = true;
            }
            if !is_refused {
                self.call_one(state, world, rule, calls, index)?;
            }
        }
        Ok(())
    }

    /// Makes one call, notes it in the trace, and finds out what is wrong if it fails.
    #[inline]
    fn call_one(&mut self, state: &mut TickState, world: &World, rule: &Rule, calls: &Calls, index: u32) -> Flow {
        let trace = &mut self.tracer.as_mut().expect("only a traced try makes single calls").current;
        let (cause, first_serial) =
            (calls.causes(&state.facts.lists).get(index as usize), state.outbox.serial.get() + 1);
        let values =
            (trace.values.is_on && !calls.is_batch).then(|| trace.values.before_call(state, world, rule, cause.entity));
        let bytes = state.outbox.bytes.total.get();
        let ended = panic::catch_unwind(AssertUnwindSafe(|| state.call(world, rule, calls, index..index + 1)));
        trace.note_bytes(cause, state.outbox.bytes.total.get() - bytes);
        if let (Some(values), Ok(0)) = (values, &ended) {
            trace.values.after_call(state, world, (rule, cause.entity, trace.calls.len()), values);
        }
        if !matches!(ended, Ok(1)) {
            trace.calls.push(TracedCall { rule: rule.bound.number, cause, first_serial });
        }
        if calls.is_batch {
            let note = |serial: u32, cause| _ = trace.member_causes.insert(serial, cause);
            state.give_members_their_roots(world, rule, calls, first_serial, note);
        }

        let stop = match (ended, state.outbox.take_error()) {
            (Err(payload), _) => Some(Cause::of_panic(payload)),
            (_, Some(error)) if rule.needs.kind == RuleKind::Invariant => Some(Cause::Invariant(error)),
            (_, Some(error)) => Some(Cause::Committer(error)),
            (Ok(skipped), None) => {
                state.counts.add(rule.counter, 1, skipped);
                None
            }
        };
        if state.check_totals(rule).is_err() {
            let guardrails = self.guardrails;
            return self.fail(|| [limits::total_fault(state, world, rule, guardrails)]);
        }
        let Some(cause) = stop else { return Ok(()) };
        let diagnosis = self.diagnosis.as_mut().ok_or(Halt::Failed)?;
        let fault = Fault::of_call(state, world, (rule, calls, index), cause, diagnosis.has_room(state));
        diagnosis.pass_over(state, (rule, calls, index), fault)
    }
}
