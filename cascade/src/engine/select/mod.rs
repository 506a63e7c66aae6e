//! Finds the calls of a rule, a chunk at a time.
//!
//! A rule has one call for each row of a fact, for each entity that has certain facts, or for each holder of an output.
//! In each case, the [`Candidates`] then decide to which entities the rule applies, and [`resolve`] decides what each
//! call sees.

mod at_once;
mod candidates;
mod holders;
mod resolve;
mod runs;
mod singles;
mod turns;

use hashbrown::HashSet;

pub(super) use self::{at_once::rows_at_once, candidates::has_output, holders::subjects};
use self::{
    candidates::Candidates,
    runs::{Merger, Run},
    turns::Turns,
};
use super::{Rule, TickState, schedule::Window};
use crate::{
    Entity,
    base::{Bitset, Origin, Stamp},
    facts::{Budget, Calls, FactStore, Paused},
    schema::{DESTROY, RuleKind, Usage},
    world::World,
};

#[derive(Default)]
pub(super) struct Selector {
    pub turns: Turns,
    pub calls: Calls,
    /// The root calls that the tick skips, by rule and subject.
    pub blamed: HashSet<(u32, Entity)>,
    /// Which rule `calls` are for, as an offset among its siblings.
    sibling: usize,
    stage: Stage,
    /// The position in `runs` or among the sources, and the next row or slot there.
    position: usize,
    next: u32,
    runs: Vec<Run>,
    candidates: Candidates,
    /// In a later pass of a cycle, the slots that have had their call.
    called: Bitset,
    /// How many root calls the tick has had.
    root_calls: u32,
    singles: singles::Singles,
    merger: Merger,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Start,
    Runs,
    Entities,
    Holders,
    Done,
}

/// A rule whose calls are in [`Selector::calls`], and the units of work that finding and making them costs.
type Chunk<'a> = Option<(&'a Rule, u32)>;

impl Selector {
    #[inline]
    pub fn begin(&mut self) {
        self.root_calls = 0;
        self.singles.clear();
    }

    /// Forgets a task that was under way.
    pub fn reset(&mut self) {
        (self.calls.before, self.calls.after) = (0, 0);
        self.enter(Stage::Start);
    }

    #[inline(always)]
    fn enter(&mut self, stage: Stage) {
        (self.stage, self.position, self.next) = (stage, 0, 0);
    }

    /// Whether the selector has no task under way.
    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.stage == Stage::Start
    }

    /// Finds the next calls of `rules`: one rule, or some siblings.
    #[inline]
    pub fn next<'a>(
        &mut self,
        state: &mut TickState,
        world: &World,
        rules: &'a [Rule],
        budget: &mut impl Budget,
    ) -> Result<Chunk<'a>, Paused> {
        if self.calls.after > 0 {
            let count = budget.call_allowance()?.min(self.calls.after);
            (self.calls.before, self.calls.after) = (self.calls.part().end, self.calls.after - count);
            return Ok(Some((&rules[self.sibling], count)));
        }
        self.calls.before = 0;
        let Some((rule, work)) = self.next_chunk(state, world, rules, budget)? else { return Ok(None) };
        if !self.calls.is_batch {
            self.calls.after = self.calls.len.saturating_sub(budget.call_allowance()?);
        }
        Ok(Some((rule, work - self.calls.after)))
    }

    #[inline(always)]
    fn next_chunk<'a>(
        &mut self,
        state: &mut TickState,
        world: &World,
        rules: &'a [Rule],
        budget: &mut impl Budget,
    ) -> Result<Chunk<'a>, Paused> {
        self.sibling = 0;
        loop {
            let (chunk, then) = match self.stage {
                Stage::Start => (None, self.start(state, world, rules, budget)?),
                Stage::Runs => (self.next_rows(&state.facts, world, rules, budget)?, Stage::Done),
                Stage::Entities => {
                    let has_holders = rules[0].needs.missing.is_some() && state.step == 0;
                    let chunk = self.next_entities(state, world, &rules[0], budget)?;
                    (chunk, if has_holders { Stage::Holders } else { Stage::Done })
                }
                Stage::Holders => (self.next_holders(&state.facts, world, &rules[0], budget)?, Stage::Done),
                Stage::Done => {
                    self.enter(Stage::Start);
                    return Ok(None);
                }
            };
            if chunk.is_some() {
                return Ok(chunk);
            }
            self.enter(then);
        }
    }

    /// Groups the facts that the calls will look up, and tells how to find the calls.
    fn start(
        &mut self,
        state: &mut TickState,
        world: &World,
        rules: &[Rule],
        budget: &mut impl Budget,
    ) -> Result<Stage, Paused> {
        let (slots, facts, needs) = (state.outbox.slots(world), &mut state.facts, &*rules[0].needs);
        if needs.terms.iter().any(|term| term.iter().all(|&fact| facts.column(fact).len() == 0)) {
            return Ok(Stage::Done);
        }
        if needs.kind.is_committer() {
            facts.group(DESTROY, slots, budget)?;
        }
        if needs.kind == RuleKind::Committer && needs.missing.is_none() && !(needs.draws && state.step > 0) {
            // `Facts::of` can ask for any entity's facts, so they must be grouped.
            for read in needs.reads.iter().filter(|read| read.usage == Usage::All) {
                facts.group(read.fact, slots, budget)?;
            }
            if has_one_fact_an_entity(facts, &needs.sources) {
                self.runs.clear();
                let runs = needs.sources.iter().map(|&fact| Run { rule: 0, fact, rows: 0..facts.column(fact).len() });
                self.runs.extend(runs);
                return Ok(Stage::Runs);
            }
        }
        for fact in rules.iter().flat_map(|rule| rule.needs.looked_up()) {
            facts.group(fact, slots, budget)?;
        }
        Ok(match needs.kind {
            RuleKind::EachTick { .. } => Stage::Holders,
            kind if kind.has_trigger() => {
                self.list_triggers(facts, rules, slots);
                Stage::Runs
            }
            _ => {
                self.called.clear();
                self.calls.start_list(needs.reads.len());
                Stage::Entities
            }
        })
    }

    /// Lists the new triggers of `rules`. Committers get each entity's triggers oldest first.
    fn list_triggers(&mut self, facts: &FactStore, rules: &[Rule], slots: usize) {
        self.runs.clear();
        for (offset, rule) in (0..).zip(rules) {
            let column = facts.column(rule.source);
            let first = match rule.needs.window {
                Window::Round => column.round_start,
                Window::Pass => column.first_row_of(facts.index.pass),
                Window::Step => 0,
            };
            let rows = first..column.len();
            if rows.clone().any(|row| rule.takes(facts, row)) {
                self.runs.push(Run { rule: offset, fact: rule.source, rows });
            }
        }
        match self.runs[..] {
            _ if rules[0].needs.kind != RuleKind::CommitterOn => {}
            [Run { fact, .. }] if facts.column(fact).is_distinct || facts.column(fact).is_sorted => {}
            _ => self.merger.merge(&mut self.runs, facts, rules, slots),
        }
    }

    fn next_rows<'a>(
        &mut self,
        facts: &FactStore,
        world: &World,
        rules: &'a [Rule],
        budget: &mut impl Budget,
    ) -> Result<Chunk<'a>, Paused> {
        while self.runs.get(self.position).is_some_and(|run| run.rows.is_empty()) {
            self.position += 1;
        }
        let Some(Run { rule, fact, rows }) = self.runs.get_mut(self.position) else { return Ok(None) };
        self.sibling = *rule as usize;
        let (rule, count) = (&rules[self.sibling], budget.allowance()?.min(rows.len() as u32));
        let (needs, fact, chunk) = (&*rule.needs, *fact, rows.start..rows.start + count);
        rows.start = chunk.end;

        self.calls.set_rows(fact, chunk.start, count);
        let has_reads = rule.has_trigger && (needs.draws || !needs.reads.is_empty());
        if has_reads || needs.unless.iter().any(|&fact| facts.column(fact).len() > 0) {
            self.calls.clear_details(needs.reads.len());
            self.candidates.set_rows(chunk.clone());
            self.candidates.identify(facts, fact);
            self.candidates.find_excluded(facts, needs, &mut self.calls.excluded);
            if rule.has_trigger {
                self.candidates.look_up(facts, needs, None, &mut self.calls);
                self.calls.places.extend(chunk.filter(|_| needs.draws).map(|row| facts.column(fact).place(row)));
                resolve::resolve(&mut self.calls, 0, facts, world, rule, &mut self.singles);
            } else {
                for (read, rows) in needs.reads.iter().zip(&mut self.calls.reads) {
                    rows.extend(chunk.clone().filter(|_| read.fact == fact));
                }
            }
        }
        Ok(Some((rule, count)))
    }

    fn next_entities<'a>(
        &mut self,
        TickState { facts, step, .. }: &TickState,
        world: &World,
        rule: &'a Rule,
        budget: &mut impl Budget,
    ) -> Result<Chunk<'a>, Paused> {
        let (needs, pass) = (&*rule.needs, facts.index.pass);
        let sources = if pass.is_first() { &needs.sources } else { &needs.later_sources };
        let is_batch = matches!(needs.kind, RuleKind::Batch { .. });
        while let Some(&fact) = sources.get(self.position) {
            let start = self.next.max(facts.column(fact).first_row_of(pass));
            let left = facts.column(fact).len() - start;
            if left == 0 {
                (self.position, self.next) = (self.position + 1, 0);
                continue;
            }
            let count = budget.allowance()?.min(left);
            self.next = start + count;
            if pass.is_first() {
                self.candidates.set_leaders(facts, fact, start..self.next);
            } else {
                self.candidates.set_rows(start..self.next);
                self.candidates.retain(|row| self.called.insert(facts.stamp(fact, row).entity.slot()));
            }
            let own = pass.is_first().then_some(fact);
            let is_other = |other: u32| own != Some(other) && facts.column(other).len() > 0;
            if is_batch || !needs.unless.is_empty() || needs.looked_up().any(is_other) {
                self.candidates.identify(facts, fact);
                // Skips the entities that an earlier source has already given a call.
                self.candidates.keep_without(facts, if pass.is_first() { &sources[..self.position] } else { &[] });
                self.candidates.keep_applying(
                    facts,
                    needs,
                    if pass.is_first() { &needs.untested_terms } else { &needs.terms },
                );
            }
            if is_batch {
                self.candidates.keep_with_arguments(facts, world, needs, fact);
            } else {
                self.calls.start_list(needs.reads.len());
            }
            let stamps = facts.lists.get(fact).heads();
            self.calls.causes.extend(self.candidates.rows().map(|row| stamps.get(row as usize)));
            if needs.draws && *step > 0 {
                // The offset keeps these places apart from those of the first step, and from those of other sources.
                let offset = (self.position as u32 + 1) << 24;
                self.calls.places.extend(self.candidates.rows().map(|row| offset + facts.column(fact).place(row)));
            }
            self.add_candidates(facts, world, rule, own);
            if !is_batch {
                return Ok(Some((rule, count)));
            }
            budget.spend(count);
        }
        if !is_batch || self.calls.is_batch || self.calls.len == 0 {
            return Ok(None);
        }
        // The batch's own call has the cause and the place of its newest member.
        let Calls { causes, places, .. } = &mut self.calls;
        let newest = (0..causes.len()).max_by_key(|&member| causes[member].order()).expect("it has a member");
        causes.push(causes[newest]);
        places.extend(places.get(newest).copied());
        self.calls.is_batch = true;
        Ok(Some((rule, 1)))
    }

    fn next_holders<'a>(
        &mut self,
        facts: &FactStore,
        world: &World,
        rule: &'a Rule,
        budget: &mut impl Budget,
    ) -> Result<Chunk<'a>, Paused> {
        let needs = &*rule.needs;
        let set = holders::considered(world, needs);
        if set.from(self.next).next().is_none() {
            return Ok(None);
        }
        let most = budget.allowance()?;
        self.calls.start_list(needs.reads.len());
        let work = holders::add(&mut self.calls, set, world, (needs, &self.turns.waiting), &mut self.next, most);
        self.calls.first_root = self.root_calls;
        let has_facts = !needs.reads.is_empty() || needs.unless.iter().any(|&fact| facts.column(fact).len() > 0);
        if has_facts || needs.missing.is_some() || facts.is_traced || !self.blamed.is_empty() {
            self.list_holders(facts, world, rule);
        }
        self.root_calls += self.calls.len;
        Ok(Some((rule, work)))
    }

    /// Goes over the subjects of the calls one by one: to leave some out, and to give the others causes and facts.
    fn list_holders(&mut self, facts: &FactStore, world: &World, rule: &Rule) {
        let (needs, in_slot) = (&*rule.needs, world.entities.in_slots());
        self.candidates.set_subjects(facts, &self.calls);
        if let Some((fact, _)) = needs.missing {
            self.candidates.keep_without(facts, &[fact]);
            self.candidates.keep_without(facts, &needs.sources);
        }
        self.candidates.keep_applying(facts, needs, &[]);
        if !self.blamed.is_empty() {
            self.candidates.retain(|slot| !self.blamed.contains(&(rule.bound.number, in_slot(slot))));
        }
        self.calls.start_list(needs.reads.len());
        for (number, slot) in (self.root_calls..).zip(self.candidates.rows()) {
            self.calls.add_subject(slot);
            self.calls.causes.push(Stamp::root(in_slot(slot), Origin::Call, number));
        }
        self.calls.len = 0;
        self.add_candidates(facts, world, rule, None);
    }

    /// Makes calls of the candidates, whose causes have been added.
    fn add_candidates(&mut self, facts: &FactStore, world: &World, rule: &Rule, own: Option<u32>) {
        let first = std::mem::replace(&mut self.calls.len, self.calls.causes.len() as u32);
        self.candidates.look_up(facts, &rule.needs, own, &mut self.calls);
        resolve::resolve(&mut self.calls, first as usize, facts, world, rule, &mut self.singles);
    }
}

/// Whether it is known that no entity has two facts among all the facts of these types.
fn has_one_fact_an_entity(facts: &FactStore, types: &[u32]) -> bool {
    let mut columns = types.iter().map(|&fact| facts.column(fact)).filter(|column| column.len() > 0);
    let Some(first) = columns.next() else { return true };
    first.is_distinct && columns.all(|column| first.partition != 0 && column.partition == first.partition)
}
