//! What a tick has made so far, and how calls add to it.

use std::{cell::Cell, ops::Range};

use super::{Flow, Guardrails, Rule, Schedule, hook::Halt, lending::Lender, prefetch, schedule::Counter};
use crate::{
    Schema,
    base::{Cells, NumberSet, ScratchMap, Stamp},
    facts::{Calls, FactStore, Outbox},
    param::Context,
    storage::{Lists, Sealed, Sinks, Slice},
    world::{Transaction, World},
};

pub(super) struct TickState {
    pub facts: FactStore,
    pub outbox: Outbox,
    pub transaction: Transaction,
    pub lender: Lender,
    /// The outputs that may have a plan, and the events that may have been published.
    pub planned: Vec<u32>,
    pub announced: NumberSet,
    /// The last serial of each earlier step that may have published events.
    pub step_ends: Vec<u32>,
    /// The running step's number, from 0.
    pub step: u32,
    /// Whether the running step is the first of a frame.
    pub has_roots: bool,
    pub counts: CallCounts,
    /// Kept for their capacity.
    flags: Vec<bool>,
    members: ScratchMap,
}

/// Each array is indexed by [`Counter`].
#[derive(Clone, Copy)]
pub(super) struct CallCounts {
    pub made: [u64; 4],
    pub skipped: [u64; 4],
    pub most: [u64; 4],
}

impl CallCounts {
    #[inline(always)]
    pub fn add(&mut self, counter: Counter, considered: u32, skipped: u32) {
        self.made[counter as usize] += u64::from(considered - skipped);
        self.skipped[counter as usize] += u64::from(skipped);
    }

    pub fn total(&self) -> u64 {
        self.made.iter().sum()
    }
}

impl TickState {
    pub fn new(schema: &Schema, schedule: &Schedule, limits: &Guardrails) -> Self {
        let most = [limits.reducer_calls.into(), limits.join_calls.into(), u64::MAX, u64::MAX];
        let mut outbox = Outbox::new(schema, limits.entities as usize);
        (outbox.last_serial, outbox.bytes.most) = (limits.facts, limits.bytes.into());
        Self {
            facts: FactStore::new(schema, schedule.fact_types.clone(), schedule.extra_lists.clone()),
            outbox,
            transaction: Transaction::new(schema),
            planned: Vec::new(),
            lender: Lender::new(schema),
            announced: NumberSet::new(schema.events().len()),
            step_ends: Vec::new(),
            step: 0,
            has_roots: false,
            counts: CallCounts { made: [0; 4], skipped: [0; 4], most },
            flags: Vec::new(),
            members: ScratchMap::default(),
        }
    }

    /// Starts a try in which rules may take up to `serials` serials.
    #[inline]
    pub fn begin(&mut self, serials: u32) {
        (self.outbox.serial, self.outbox.last_serial) = (Cell::new(0), serials);
        (self.outbox.unmatched, self.facts.last_stacked, self.facts.index.step) = Default::default();
        (self.outbox.bytes.total, self.outbox.must_stop) = Default::default();
        (self.step, self.counts.made, self.counts.skipped, self.facts.counts) = Default::default();
    }

    #[inline]
    pub fn next_step(&mut self) {
        self.step += 1;
        self.facts.index.step = self.step;
        if !self.announced.is_empty() {
            self.step_ends.push(self.outbox.serial.get());
        }
        self.facts.next_step(std::mem::take(&mut self.has_roots));
        self.transaction.allow_repeats();
    }

    /// Puts the tables where the calls of `rule` need them.
    #[inline(always)]
    pub fn lend(&mut self, world: &mut World, rule: &Rule) {
        if rule.reads_edited {
            self.lender.take_back_edits(world, &mut self.outbox);
        }
        if let Some(writes) = &rule.writes {
            self.lender.lend(world, &mut self.outbox, writes);
        }
    }

    /// After all the calls of `rule`, takes back any table that it was lent, and lists its plan.
    #[inline(always)]
    pub fn end_loan(&mut self, world: &mut World, rule: &Rule) {
        if let Some(writes) = &rule.writes {
            self.lender.finish(world, &mut self.outbox, &self.facts, writes);
            self.planned.push(writes.output);
        }
    }

    /// Makes the calls whose indexes are in `range`. Returns how many lacked an argument.
    #[inline(always)]
    pub fn call(&mut self, world: &World, rule: &Rule, calls: &Calls, range: Range<u32>) -> u32 {
        self.call_on(world, rule, calls, |lists| {
            let (closed, sinks) = lists.split();
            (closed, sinks, calls.rows(closed, range.end), range)
        })
    }

    /// `split` gives the lists, the rows of the calls, and the indexes of those to make.
    #[inline(always)]
    fn call_on<'a>(
        &'a mut self,
        world: &'a World,
        rule: &'a Rule,
        calls: &'a Calls,
        split: impl FnOnce(&'a mut Lists<Stamp>) -> (Sealed<'a, Stamp>, Sinks<'a, Stamp>, Slice<'a, Stamp>, Range<u32>),
    ) -> u32 {
        let ((closed, sinks, rows, range), table) = (split(&mut self.facts.lists), self.lender.table(rule.writes));
        rule.call(
            Context {
                world,
                transaction: &self.transaction,
                closed,
                index: &self.facts.index,
                sinks,
                outbox: &self.outbox,
                rule: &rule.bound,
                calls,
                rows,
                start: range.start,
                end: range.end,
                skipped: Cell::new(0),
            },
            table,
        )
    }

    /// Makes and counts a call for each row of `fact`, and leaves those calls in `calls`.
    #[inline(always)]
    pub fn call_rows(&mut self, world: &World, rule: &Rule, fact: u32, calls: &mut Calls) -> Flow {
        let len = self.facts.len(fact);
        calls.set_rows(fact, 0, len);
        if len >= prefetch::MANY_CALLS {
            prefetch::outputs_of_calls(self, world, rule, calls);
        }
        let skipped = self.call_on(world, rule, calls, |lists| {
            let (closed, sinks, rows) = lists.split_at(fact);
            (closed, sinks, rows.all(), 0..len)
        });
        self.counts.add(rule.counter, len, skipped);
        self.check_totals(rule)
    }

    /// Makes and counts all of `calls`. It only finds out whether there is a fault, not where.
    #[inline]
    pub fn call_all(&mut self, world: &World, rule: &Rule, calls: &Calls) -> Flow {
        if !calls.conflicts().is_empty() {
            return Err(Halt::Failed);
        }
        if calls.len >= prefetch::MANY_CALLS && calls.before == 0 {
            prefetch::outputs_of_calls(self, world, rule, calls);
        }
        let first_serial = self.outbox.serial.get() + 1;
        for range in calls.ranges() {
            let skipped = self.call(world, rule, calls, range.clone());
            self.counts.add(rule.counter, range.len() as u32, skipped);
            self.check_totals(rule)?;
        }
        if calls.is_batch {
            self.give_members_their_roots(world, rule, calls, first_serial, |_, _| {});
        }
        Ok(())
    }

    /// Fails if the last calls, which were of `rule`, have left an error or gone past a guardrail.
    #[inline(always)]
    pub fn check_totals(&self, rule: &Rule) -> Flow {
        let Self { outbox, counts, .. } = self;
        let is_within = outbox.serial.get() <= outbox.last_serial
            && !outbox.must_stop.get()
            && counts.made[rule.counter as usize] <= counts.most[rule.counter as usize];
        if is_within { Ok(()) } else { Err(Halt::Failed) }
    }

    /// Gives each fact or event that a batch has made on one of its members that member's root. `note` is called with
    /// the serial of each, and the member's cause.
    pub fn give_members_their_roots(
        &mut self,
        world: &World,
        rule: &Rule,
        calls: &Calls,
        first_serial: u32,
        mut note: impl FnMut(u32, Stamp),
    ) {
        let members = &calls.causes[..calls.len as usize];
        self.members.reserve(self.outbox.slots(world), usize::MAX);
        (0..).zip(members).for_each(|(index, member)| _ = self.members.replace(member.entity.slot(), index));
        let member_of = |stamp: Stamp| {
            let member = members.get(self.members.get(stamp.entity.slot()) as usize);
            member.copied().filter(|member| member.entity == stamp.entity)
        };
        for &list in &rule.needs.written_lists {
            let rows = self.facts.lists.get_mut(list);
            for row in (0..rows.len()).rev() {
                let stamp = rows.head(row);
                if stamp.serial < first_serial {
                    break;
                }
                if let Some(member) = member_of(stamp) {
                    rows.set_head(row, Stamp { root: member.root, ..stamp });
                    note(stamp.serial, member);
                }
            }
        }
        let sent = self.outbox.sent.list.get_mut().iter_mut().rev();
        for sent in sent.take_while(|sent| sent.stamp.serial >= first_serial) {
            if let Some(member) = member_of(sent.stamp) {
                (sent.stamp.root, sent.call) = (member.root, member.serial);
                note(sent.stamp.serial, member);
            }
        }
        self.members.clear(calls.len);
    }

    #[inline(never)]
    pub fn remove_vetoed(&mut self, fact: u32) {
        self.facts.remove_vetoed(fact, self.outbox.vetoes.get_mut(), &mut self.flags);
    }

    /// The stamps of the tick's events and timers.
    pub fn stamps_besides_facts(&mut self, schema: &Schema) -> Vec<Stamp> {
        let events = (schema.fact_count..).take(schema.events().len()).map(|list| self.facts.lists.get(list as u32));
        let events = events.flat_map(|rows| rows.heads().iter());
        events.chain(self.outbox.timers.stamps()).collect()
    }

    /// Takes all the tick's writes out of the world, until the tick resumes.
    pub fn hide(&mut self, world: &mut World) {
        self.lender.pause(world, &mut self.outbox, &self.planned);
        self.transaction.hide(world);
    }

    pub fn abort(&mut self, world: &mut World) {
        self.lender.abort(world, &mut self.outbox, &self.planned);
        self.transaction.roll_back(world);
        self.facts.archive_all(&world.schema);
        let schema = &world.schema;
        (schema.fact_count..).take(schema.events().len()).for_each(|list| self.facts.lists.clear(list as u32));
        self.outbox.clear();
        self.planned.clear();
        self.announced.clear();
        self.step_ends.clear();
    }
}
