//! Checks the guardrails.
//!
//! The totals are checked after every chunk of calls. Tracking depth and the counts for each entity would add a cost to
//! every fact, so they are counted only when a cheap bound is over the limit: at the end of the step and, in a cycle,
//! each time that bound has doubled.

use super::{
    Flow, Guardrail, Guardrails, Hook, Rule, TickState,
    failure::{Counted, Fault},
    hook::Halt,
    schedule::Counter,
    trace::Trace,
};
use crate::{
    base::Stamp,
    facts::{FactStore, Outbox},
    world::World,
};

pub(super) struct Limits {
    pub guardrails: Guardrails,
    /// No entity is past a limit while the step has at most this many facts.
    safe_facts: u32,
    /// How many facts the earlier steps have accepted.
    earlier_facts: u32,
    /// The step's number of facts and its bound on depth, as they were when each limit was last checked.
    counted: (u32, u32),
    /// By slot, a count of facts. All 0 between checks.
    per_entity: Vec<u32>,
}

impl Limits {
    pub fn new(guardrails: Guardrails) -> Self {
        let safe_facts = guardrails.facts_per_entity.min(guardrails.facts_per_type_and_entity);
        Self { guardrails, safe_facts, earlier_facts: 0, counted: (0, 0), per_entity: Vec::new() }
    }

    #[inline]
    pub fn begin(&mut self) {
        (self.earlier_facts, self.counted) = (0, (0, 0));
    }

    /// Counts the `roots` that a frame begins with toward the guardrail `facts`.
    #[inline]
    pub fn count_roots(&self, outbox: &mut Outbox, roots: u32, hook: &mut impl Hook) -> Flow {
        if roots + outbox.serial.get() > outbox.last_serial {
            return hook.fail(|| [Fault::overload(Guardrail::Facts, &self.guardrails, Counted::ALL)]);
        }
        outbox.last_serial -= roots;
        Ok(())
    }

    /// Checks the guardrail `steps`, before another step begins.
    #[inline]
    pub fn count_step(&mut self, state: &TickState, hook: &mut impl Hook) -> Flow {
        (self.earlier_facts, self.counted) = (state.facts.counts.accepted, (0, 0));
        if state.step + 1 < self.guardrails.steps {
            return Ok(());
        }
        let limits = &self.guardrails;
        match state.facts.waiting.is_empty() {
            true => hook.fail(|| [Fault::overload(Guardrail::Steps, limits, Counted::ALL)]),
            false => hook.fail(|| Fault::past(Guardrail::Steps, limits, state.facts.stamps_for_next_step())),
        }
    }

    /// Checks the depth and the counts for each entity, before a cycle repeats. No chain is deeper than `depth`.
    #[inline]
    pub fn check_round(&mut self, state: &mut TickState, world: &World, depth: u32, hook: &mut impl Hook) -> Flow {
        let facts = state.facts.counts.accepted - self.earlier_facts;
        if depth > self.guardrails.depth && depth / 2 >= self.counted.1 {
            self.counted.1 = depth;
            self.check_depth(&state.facts, hook)?;
        }
        if facts > self.safe_facts && facts / 2 >= self.counted.0 {
            self.counted.0 = facts;
            self.check_entities(&state.facts, state.outbox.slots(world), hook)?;
        }
        Ok(())
    }

    /// Checks the timers, the depth and the counts for each entity, after all the step's rules have run.
    #[inline]
    pub fn check_step(&mut self, state: &mut TickState, world: &World, depth: u32, hook: &mut impl Hook) -> Flow {
        if state.outbox.timers.settings.get() > 0 {
            self.check_timers(state, world, hook)?;
        }
        self.counted = (0, 0);
        self.check_round(state, world, depth, hook)
    }

    #[inline(never)]
    fn check_timers(&self, state: &mut TickState, world: &World, hook: &mut impl Hook) -> Flow {
        let (timers, limit) = (&mut state.outbox.timers, self.guardrails.timers as usize);
        let pending = world.timers.len() + timers.settings.get();
        if pending <= limit {
            return Ok(());
        }
        let cancelled = timers.cancelled.get_mut();
        cancelled.sort_unstable();
        cancelled.dedup();
        if pending - cancelled.iter().filter(|&&key| world.timers.get(key).is_some()).count() <= limit {
            return Ok(());
        }
        hook.fail(|| [Fault::overload(Guardrail::Timers, &self.guardrails, Counted::These(timers.stamps().collect()))])
    }

    /// Only a trace tells how deep a chain is, so an untraced try fails here and is made again with a trace.
    #[cold]
    fn check_depth(&self, facts: &FactStore, hook: &mut impl Hook) -> Flow {
        let trace: &Trace = hook.trace().ok_or(Halt::Failed)?;
        let depth_of = trace.depths_in_last_step();
        let too_deep = Vec::from_iter(accepted(facts).filter(move |&stamp| depth_of(stamp) > self.guardrails.depth));
        if too_deep.is_empty() {
            return Ok(());
        }
        hook.fail(|| Fault::past(Guardrail::Depth, &self.guardrails, too_deep.into_iter()))
    }

    #[cold]
    fn check_entities(&mut self, facts: &FactStore, slots: usize, hook: &mut impl Hook) -> Flow {
        // Piped facts are gone, so every entity counts as having `facts.piped`. If that is too many, a traced try decides.
        if facts.piped > self.safe_facts {
            return Err(Halt::Failed);
        }
        let limits = Guardrails { facts_per_entity: self.guardrails.facts_per_entity - facts.piped, ..self.guardrails };
        let most = |fact: u32| if facts.column(fact).is_distinct { 1 } else { facts.column(fact).len() };
        let mut crowded = facts.present().iter().filter(|&&fact| most(fact) > limits.facts_per_type_and_entity);
        let mut excess = crowded.find_map(|&fact| {
            let stamp = self.count(closed(facts, fact), limits.facts_per_type_and_entity, slots).1?;
            Some((Guardrail::FactsPerTypeAndEntity, stamp))
        });
        if excess.is_none() && facts.present().iter().map(|&fact| most(fact)).sum::<u32>() > limits.facts_per_entity {
            let stamp = self.count(accepted(facts), limits.facts_per_entity, slots).1;
            excess = stamp.map(|stamp| (Guardrail::FactsPerEntity, stamp));
        }
        let Some((guardrail, stamp)) = excess else { return Ok(()) };
        hook.fail(|| [Fault::overload(guardrail, &limits, Counted::On(stamp.entity))])
    }

    /// Whether the limits for each entity are so high that a rough count of piped facts will seldom reach them.
    pub fn are_loose(&self) -> bool {
        self.safe_facts >= 1 << 16
    }

    /// No entity has more of the rows of `fact` than this. The count is rough until the piped facts near a limit.
    pub fn most_on_one_entity(&mut self, facts: &FactStore, fact: u32, slots: usize) -> u32 {
        if facts.piped + facts.len(fact) <= self.safe_facts / 2 {
            return facts.len(fact);
        }
        self.count(facts.lists.get(fact).heads().iter(), u32::MAX, slots).0
    }

    /// Counts `stamps` by entity, until one takes its entity past `limit`. Returns the greatest count, and that stamp.
    fn count(&mut self, stamps: impl Iterator<Item = Stamp> + Clone, limit: u32, slots: usize) -> (u32, Option<Stamp>) {
        self.per_entity.resize(self.per_entity.len().max(slots), 0);
        let mut most = 0;
        let excess = stamps.clone().find(|stamp| {
            let count = &mut self.per_entity[stamp.entity.slot() as usize];
            *count += 1;
            most = most.max(*count);
            most > limit
        });
        stamps.for_each(|stamp| self.per_entity[stamp.entity.slot() as usize] = 0);
        (most, excess)
    }
}

/// The fault for a call of `rule` that has taken a total past its guardrail. Blame counts only what was made up to the
/// first excess, since a runaway call goes on for a while.
pub(super) fn total_fault(state: &TickState, world: &World, rule: &Rule, limits: &Guardrails) -> Fault {
    let TickState { outbox, counts, .. } = state;
    let spawn = outbox.spawns.borrow().get(limits.entities as usize - world.entities.len()).copied();
    let (guardrail, last_serial) = match spawn {
        Some(spawn) if spawn.serial <= outbox.last_serial => (Guardrail::Entities, spawn.serial),
        _ if outbox.serial.get() > outbox.last_serial => (Guardrail::Facts, outbox.last_serial + 1),
        _ if !outbox.bytes.is_within_limit() => {
            return Fault {
                rule: Some(rule.bound.number),
                ..Fault::overload(Guardrail::Bytes, limits, Counted::Bytes)
            };
        }
        _ if counts.made[Counter::Join as usize] > limits.join_calls.into() => (Guardrail::JoinCalls, u32::MAX),
        _ => (Guardrail::ReducerCalls, u32::MAX),
    };
    Fault { rule: Some(rule.bound.number), ..Fault::overload(guardrail, limits, Counted::UpTo(last_serial)) }
}

fn closed(facts: &FactStore, fact: u32) -> impl Iterator<Item = Stamp> + Clone {
    facts.lists.get(fact).heads().take(facts.column(fact).len() as usize).iter()
}

fn accepted(facts: &FactStore) -> impl Iterator<Item = Stamp> + Clone {
    facts.present().iter().flat_map(|&fact| closed(facts, fact))
}
