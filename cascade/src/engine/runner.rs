//! Runs one rule: finds its calls, makes them, and passes on what they wrote.
//!
//! A fact that has one emitter and one reader can go through a [`Pipe`]: the reader runs at once, and the rows are then
//! dropped, so the fact is never closed. With many calls the two rules interleave, and the rows stay in the cache.

use std::slice;

use super::{
    Agenda, Changes, Flow, Halt, Hook, Limits, Rule, Schedule, Selector, TickState,
    schedule::{Effect, Pipe},
    select,
};
use crate::{
    facts::{CHUNK, Unlimited},
    schema::DESTROY,
    world::World,
};

/// The parts of the evaluator that running a rule needs.
pub(super) struct Runner<'a, 's> {
    pub state: &'a mut TickState,
    pub agenda: &'a mut Agenda,
    pub selector: &'a mut Selector,
    pub changes: &'a mut Changes,
    pub limits: &'a mut Limits,
    pub world: &'a mut World,
    pub schedule: &'s Schedule,
}

/// A rule that may emit many facts a call gets chunks of this size while it interleaves with their reader.
const SHORT_CHUNK: u32 = CHUNK / 8;

impl<'s> Runner<'_, 's> {
    /// Runs the rule at this `place` in the schedule, and those that it pipes facts to.
    #[inline(always)]
    pub fn run(mut self, place: u32, hook: &mut impl Hook) -> Flow {
        let mut rule = &self.schedule.rules[place as usize];
        if rule.lacks_subjects(self.world) {
            return Ok(());
        }
        if rule.later_siblings > 0 && !self.agenda.is_clear_for(rule.later_siblings) {
            return hook.watch_rule(rule, |hook| self.reborrow().run_siblings(place, hook));
        }
        rule = hook.watch_rule(
            rule,
            #[inline(always)]
            |hook| self.make_calls(rule, hook),
        )?;
        while let Some(reader) = self.pipe_at_once(rule, hook) {
            self.state.lend(self.world, reader);
            hook.watch_rule(
                reader,
                #[inline(always)]
                |hook| self.call_piped(reader, hook),
            )?;
            self.state.end_loan(self.world, reader);
            rule = reader;
        }
        self.pass_on(rule, hook)
    }

    /// For a method that is not inlined, so that only the paths that call one have to put the runner in memory.
    #[inline(always)]
    fn reborrow(&mut self) -> Runner<'_, 's> {
        let Self { state, agenda, selector, changes, limits, world, schedule } = self;
        Runner { state, agenda, selector, changes, limits, world, schedule }
    }

    /// Makes all the calls of `rule`. Returns that rule or, if it has interleaved with its reader, the reader.
    #[inline(always)]
    fn make_calls(&mut self, rule: &'s Rule, hook: &mut impl Hook) -> Result<&'s Rule, Halt> {
        self.state.lend(self.world, rule);
        let facts = &self.state.facts;
        let is_short = |rows: u32| rows <= SHORT_CHUNK || rule.pipe.as_ref().is_none_or(|pipe| !pipe.may_repeat);
        match select::rows_at_once(facts, rule).map(|fact| (fact, facts.len(fact))) {
            Some((fact, rows)) if self.selector.is_idle() && rows <= hook.call_allowance()? && is_short(rows) => {
                self.call_rows(rule, fact, hook)?;
            }
            _ => match self.reborrow().pipe_in_chunks(rule, hook)? {
                Some(reader) => return Ok(reader),
                None => self.reborrow().call_in_chunks(slice::from_ref(rule), hook)?,
            },
        }
        self.state.end_loan(self.world, rule);
        Ok(rule)
    }

    /// Makes a call for each row of `fact`.
    #[inline(always)]
    fn call_rows(&mut self, rule: &Rule, fact: u32, hook: &mut impl Hook) -> Flow {
        hook.call_rows(self.state, self.world, rule, fact, &mut self.selector.calls)?;
        hook.spend(self.selector.calls.len);
        self.note_calls(rule);
        Ok(())
    }

    #[inline(never)]
    fn call_in_chunks(mut self, rules: &[Rule], hook: &mut impl Hook) -> Flow {
        while let Some((rule, work)) = self.selector.next(self.state, self.world, rules, hook)? {
            hook.call(self.state, self.world, rule, &self.selector.calls)?;
            hook.spend(work);
            self.note_calls(rule);
        }
        Ok(())
    }

    #[inline(always)]
    fn note_calls(&mut self, rule: &Rule) {
        if rule.is_watched
            && let Some(writes) = &rule.writes
        {
            self.changes.note_calls(writes.output, self.state, self.world, rule, &self.selector.calls);
        }
    }

    /// Runs the committer at `place` and the later ones of its output, whose calls interleave.
    #[inline(never)]
    fn run_siblings(mut self, place: u32, hook: &mut impl Hook) -> Flow {
        let rules = &self.schedule.rules[place as usize..];
        let (first, rules) = (&rules[0], &rules[..=rules[0].later_siblings as usize]);
        self.state.lend(self.world, first);
        self.reborrow().call_in_chunks(rules, hook)?;
        self.agenda.take_next(first.later_siblings);
        self.state.end_loan(self.world, first);
        rules.iter().try_for_each(|rule| self.pass_on(rule, hook))
    }

    /// The pipe's reader, if it would be the next rule to run, and would have a call for each piped row.
    #[inline(always)]
    fn reader_of(&self, rule: &Rule, pipe: &Pipe) -> Option<&'s Rule> {
        let (reader, facts) = (&self.schedule.rules[pipe.reader as usize], &self.state.facts);
        let is_open = self.agenda.is_clear_for(pipe.distance)
            && (pipe.may_repeat || rule.runs_once_an_entity(facts))
            && (reader.writes.is_none() || facts.column(DESTROY).len() == 0);
        is_open.then_some(reader)
    }

    /// The reader of what `rule` has returned, if it can take all those rows now, as one chunk.
    #[inline(always)]
    fn pipe_at_once(&mut self, rule: &Rule, hook: &mut impl Hook) -> Option<&'s Rule> {
        let pipe =
            rule.pipe.as_ref().filter(|pipe| !pipe.may_repeat && hook.trace().is_none() && !hook.has_threads())?;
        let reader = self.reader_of(rule, pipe)?;
        (1..=hook.call_allowance().ok()?).contains(&self.state.facts.len(reader.source)).then(|| {
            self.agenda.pass(pipe.distance + 1);
            self.state.facts.piped += 1;
            reader
        })
    }

    /// Lets the reader of `rule` take each chunk's facts before the next chunk, if it can. If so, returns the reader.
    #[inline(never)]
    fn pipe_in_chunks<H: Hook>(mut self, rule: &Rule, hook: &mut H) -> Result<Option<&'s Rule>, Halt> {
        let pipe = rule.pipe.as_ref().filter(|pipe| H::IS_PLAIN && pipe.may_interleave && self.selector.is_idle());
        let pipe = pipe.filter(|pipe| !pipe.may_repeat || self.can_vouch_for_emitted(rule));
        let Some((pipe, reader)) = pipe.and_then(|pipe| Some((pipe, self.reader_of(rule, pipe)?))) else {
            return Ok(None);
        };
        self.agenda.pass(pipe.distance + 1);
        // A failure between two chunks takes back only the outputs in `planned`.
        self.state.planned.extend(reader.writes.map(|writes| writes.output));
        let (fact, rules) = (reader.source, slice::from_ref(rule));
        let chunks = &mut Unlimited(if pipe.may_repeat { SHORT_CHUNK } else { CHUNK });
        self.state.facts.piped += u32::from(!pipe.may_repeat);
        while self.selector.next(self.state, self.world, rules, chunks)?.is_some() {
            hook.call(self.state, self.world, rule, &self.selector.calls)?;
            if pipe.may_repeat {
                let (facts, entities) = (&mut self.state.facts, &self.world.entities);
                facts.reject_dead(fact, entities);
                facts.piped += self.limits.most_on_one_entity(facts, fact, entities.slots());
            }
            self.state.lend(self.world, reader);
            self.call_piped(reader, hook)?;
            self.state.lender.give_back(self.world);
        }
        // Ending the loan looks at all the edits, and needs the table for that.
        self.state.lend(self.world, reader);
        self.state.end_loan(self.world, reader);
        Ok(Some(reader))
    }

    /// Whether the facts that `rule` is about to emit will come oldest first, and be neither for newborns nor so close
    /// to a guardrail that they must be kept to be counted.
    fn can_vouch_for_emitted(&self, rule: &Rule) -> bool {
        let TickState { facts, outbox, .. } = &*self.state;
        let is_sorted = |fact: u32| {
            facts.column(fact).is_sorted || facts.lists.get(fact).heads().iter().is_sorted_by_key(|stamp| stamp.root)
        };
        self.limits.are_loose() && outbox.spawns.borrow().is_empty() && (!rule.has_trigger || is_sorted(rule.source))
    }

    /// Makes a call for each piped row, and drops the rows.
    #[inline(always)]
    fn call_piped(&mut self, reader: &Rule, hook: &mut impl Hook) -> Flow {
        self.state.facts.counts.accepted += self.state.facts.len(reader.source);
        self.call_rows(reader, reader.source, hook)?;
        self.state.facts.lists.clear(reader.source);
        Ok(())
    }

    /// Wakes the tasks that the calls of `rule` have given work.
    #[inline(always)]
    fn pass_on(&mut self, rule: &Rule, hook: &mut impl Hook) -> Flow {
        let Self { state, agenda, world, schedule, .. } = self;
        for &effect in &rule.effects {
            let is_empty = |list: u32| state.facts.len(list) == 0 && !hook.has_unfinished_calls();
            match effect {
                Effect::Emits { list, .. } | Effect::Returns { fact: list, .. } if is_empty(list) => {}
                // Returned facts are for living entities. A bag, or rows for different entities, need no check at all.
                Effect::Returns { fact, close, partition }
                    if (rule.runs_once_an_entity(&state.facts) || !state.facts.types[fact as usize].is_set)
                        && !agenda.is_woken(close)
                        && !hook.has_unfinished_calls() =>
                {
                    if rule.runs_once_an_entity(&state.facts) {
                        state.facts.accept_unchecked(fact, partition);
                    } else {
                        state.facts.accept_results_of(rule.source, fact);
                    }
                    hook.note_closed(state, fact);
                    schedule.wake_readers(fact, &state.facts, agenda);
                }
                Effect::Emits { close: task, .. } | Effect::Returns { close: task, .. } | Effect::Wakes(task) => {
                    agenda.wake(task)
                }
                Effect::EmitsToNextStep { list, .. } if is_empty(list) => {}
                Effect::EmitsToNextStep { fact, .. } => state.facts.waiting.push(fact),
                Effect::Spawns(output) => state.planned.push(output),
                Effect::Merges { from, to } => {
                    hook.finish_calls(state, world)?;
                    state.facts.merge(from, to);
                }
                Effect::Publishes(event) => _ = state.announced.insert(event),
            }
        }
        Ok(())
    }
}
