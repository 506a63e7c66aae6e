//! One tick: from the queued facts to closure, then to a plan, then to the commit.
//!
//! The [`Driver`] walks the woken steps of the schedule. Until [`commit`] it writes only to itself,
//! so a tick can pause after any chunk of work, and a failed one is simply forgotten.
//!
//! A step either closes a fact ([`close`]) or runs a rule ([`run`]). A rule runs a chunk at a time:
//! [`select`] finds the calls, [`resolve`] their arguments, and the rule's own loop makes them
//! ([`call`]). Where there is nothing to find, it goes straight to the loop ([`direct`]).

mod audit;
mod batch;
mod call;
mod clashes;
mod close;
mod commit;
mod direct;
mod guardrails;
mod judge;
mod later;
mod meter;
mod options;
mod outbox;
#[cfg(feature = "parallel")]
mod parallel;
mod picks;
mod prefetch;
mod published;
mod report;
mod resolve;
mod run;
mod select;
mod walk;

#[cfg(feature = "serde")]
pub(crate) use commit::publish_creations;
pub use guardrails::{Guardrail, Guardrails};
pub(crate) use judge::Draft;
pub(crate) use later::Setting;
pub(crate) use meter::{Instant, Meter};
pub use options::{Admission, OnFailure, OnIncomplete, TickOptions};
pub(crate) use outbox::{Outbox, Plan};
#[cfg(feature = "parallel")]
pub(crate) use parallel::Sharing;
#[cfg(feature = "parallel")]
pub use parallel::Threads;
pub(crate) use picks::Picks;
pub(crate) use published::{Changes, Published};
pub use report::{TickReport, TickStatus};
pub(crate) use walk::Passes;

use hashbrown::HashSet;

use crate::{
    Entity, Schema,
    base::{Bitset, Stamp},
    engine::failure::{Fault, LateRound},
    facts::{Column, EntityMap, Scratch},
    schema::{DESTROY, RuleKind, Usage},
    storage::{Owned, Sink},
    tools::explain::Tracer,
    world::World,
};

/// The state of the running tick.
pub(crate) struct Driver {
    pub guardrails: Guardrails,
    pub columns: Vec<Column>,
    pub outbox: Outbox,

    /// The steps that have work.
    pub woken: Bitset,
    /// The steps that have work in every tick.
    always_woken: Vec<u32>,
    cursor: walk::Cursor,
    passes: Passes,
    /// Whether the tick can take short cuts, having no budget to measure and no fault to step around.
    pub is_unhindered: bool,
    /// The facts that have closed.
    pub present: Bitset,
    /// The outputs that may have a plan, and the events that may have been published.
    pub planned: Bitset,
    announced: Bitset,
    /// The entities that the host has destroyed, numbered from 0.
    doomed: EntityMap,

    scratch: Scratch,
    picks: Picks,
    /// What a batch has gathered.
    batch: Picks,
    /// The entities that the running rule has met, where its sources cannot tell.
    seen: EntityMap,

    /// Who made what, for the chain of an error.
    pub log: Vec<Run>,
    /// The subject of each call that is a root.
    pub callers: Vec<Entity>,
    counts: report::Counts,
    audit: audit::Audit,
    claims: clashes::Claims,

    pub faults: Vec<Fault>,
    pub late_rounds: Vec<LateRound>,
    /// Whether to look for more faults after one.
    pub isolates: bool,
    /// The facts of which a faulty call may have left some out.
    pub incomplete: Bitset,
    /// What earlier tries of this tick have left: the blamed calls, by rule and subject, how
    /// many errors they gave, and how often a guardrail had to pick a root.
    pub blamed_calls: HashSet<(u32, Entity)>,
    pub failures: usize,
    pub overloads: u32,

    pub tracer: Option<Box<Tracer>>,
    #[cfg(feature = "parallel")]
    pub sharing: Sharing,
}

/// One run of a rule. It made all from `first_serial` and `first_caller` up to the next run's.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub rule: u32,
    pub first_serial: u32,
    pub first_caller: u32,
}

/// How far a tick, or one step of it, has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Progress {
    Done,
    /// The budget is spent.
    Paused,
    /// There are faults.
    Failed,
}

impl Driver {
    pub fn new(schema: &Schema, guardrails: Guardrails) -> Self {
        let always_woken = schema.rules.iter().filter(|rule| {
            matches!(rule.kind, RuleKind::EachTick { .. })
                || schema.ports_of(rule).iter().any(|port| port.usage == Usage::Missing)
        });
        let most_ports = schema.rules.iter().map(|rule| rule.ports.range().len()).max().unwrap_or(0);
        Self {
            guardrails,
            columns: schema.facts().iter().map(Column::new).collect(),
            outbox: Outbox::new(schema),
            woken: Bitset::new(schema.steps.len()),
            always_woken: always_woken.map(|rule| rule.step).collect(),
            cursor: walk::Cursor::START,
            passes: walk::Passes::START,
            is_unhindered: false,
            present: Bitset::new(schema.fact_count),
            planned: Bitset::new(schema.output_count),
            announced: Bitset::new(schema.events().len()),
            doomed: EntityMap::default(),
            scratch: Scratch::default(),
            picks: Picks::new(most_ports),
            batch: Picks::new(most_ports),
            seen: EntityMap::default(),
            log: Vec::new(),
            callers: Vec::new(),
            counts: report::Counts::default(),
            audit: audit::Audit::default(),
            claims: clashes::Claims::default(),
            faults: Vec::new(),
            late_rounds: Vec::new(),
            isolates: false,
            incomplete: Bitset::default(),
            blamed_calls: HashSet::new(),
            failures: 0,
            overloads: 0,
            tracer: None,
            #[cfg(feature = "parallel")]
            sharing: Sharing::default(),
        }
    }

    /// Whether a tick without facts would call no rule and leave no trace.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.always_woken.is_empty() && self.tracer.is_none()
    }

    /// The inlet of a fact that is about to be queued.
    #[inline]
    pub fn wake_inlet(&mut self, fact: usize) -> &Sink<Stamp> {
        let inlet = &self.outbox.inlets[fact];
        if inlet.sink.is_empty() {
            self.woken.insert(inlet.step);
        }
        &inlet.sink
    }

    /// Starts a try at a tick, with `roots` facts in the inlets.
    #[inline]
    pub fn begin(&mut self, world: &World, roots: u32) {
        self.always_woken.iter().for_each(|&step| self.woken.insert(step));
        (self.cursor, self.passes, self.counts) = (walk::Cursor::START, walk::Passes::START, report::Counts::default());
        self.log.clear();
        self.callers.clear();
        self.audit.begin();
        #[cfg(feature = "parallel")]
        self.sharing.begin();
        self.tracer.iter_mut().for_each(|tracer| tracer.begin(world));
        self.outbox.begin(self.guardrails.facts.saturating_sub(roots));
        if !self.outbox.inlets[DESTROY].sink.is_empty() {
            self.find_doomed(world);
        }
        if roots > self.guardrails.facts {
            self.overload(Guardrail::Facts, None, |_| true);
        }
    }

    /// Forgets the try. The queued facts that `keep` wants are queued again, and `take` is offered
    /// the others with the number of their type.
    pub fn undo(&mut self, world: &World, keep: impl Fn(Stamp) -> bool, mut take: impl FnMut(usize, Stamp, Owned<'_>)) {
        self.woken.clear();
        for (fact, (column, inlet)) in self.columns.iter_mut().zip(&mut self.outbox.inlets).enumerate() {
            column.reopen(
                inlet,
                |stamp| stamp.is_root() && keep(stamp),
                |stamp, value| {
                    if stamp.is_root() {
                        take(fact, stamp, value);
                    }
                },
            );
            if !inlet.sink.is_empty() {
                self.woken.insert(inlet.step);
            }
        }
        self.outbox.discard();
        for set in [&mut self.present, &mut self.planned, &mut self.announced, &mut self.incomplete] {
            set.clear();
        }
        self.doomed.clear(self.doomed.len() as u32);
        self.faults.clear();
        self.late_rounds.clear();
        // A runaway has taken memory that the game itself will never need.
        if self.outbox.serial.get() > 1 << 20 {
            self.release_memory(&world.schema);
        }
    }

    fn release_memory(&mut self, schema: &Schema) {
        let mut old = std::mem::replace(self, Self::new(schema, self.guardrails));
        for (inlet, old) in self.outbox.inlets.iter_mut().zip(&mut old.outbox.inlets) {
            inlet.sink.rows().append(old.sink.rows());
        }
        (self.woken, self.blamed_calls, self.overloads) = (old.woken, old.blamed_calls, old.overloads);
        (self.failures, self.tracer) = (old.failures, old.tracer);
        #[cfg(feature = "parallel")]
        self.sharing.take_threads(old.sharing, schema);
    }

    /// Visits the stamp of each fact, event, timer and spawn of the tick.
    pub fn for_each_stamp(&mut self, mut visit: impl FnMut(Stamp)) {
        let Outbox { inlets, events, spawns, later, .. } = &mut self.outbox;
        let sinks = inlets.iter_mut().map(|inlet| &mut inlet.sink).chain(events).map(|sink| &*sink.rows());
        for rows in self.columns.iter().map(|column| &column.rows).chain(sinks) {
            (0..rows.len()).for_each(|row| visit(rows.head(row)));
        }
        spawns.get_mut().iter().copied().chain(later.stamps()).for_each(&mut visit);
    }
}
