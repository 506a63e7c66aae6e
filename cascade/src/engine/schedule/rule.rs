//! A rule, with all that running it needs worked out.

use crate::{
    facts::FactStore,
    param::{BoundRule, Context},
    schema::{Policy, RuleKind, Usage},
    storage::{Pattern, Table},
    world::World,
};

#[repr(align(64))]
pub(in crate::engine) struct Rule {
    pub(super) run: fn(&Context<'_>, Option<&mut Table>),
    pub bound: BoundRule,
    /// What must follow the rule's calls.
    pub effects: Box<[Effect]>,
    /// Set if the rule's facts may go straight to their reader.
    pub pipe: Option<Pipe>,
    /// Set for a committer.
    pub writes: Option<Writes>,
    /// Whether the rule or a sibling reads an output that is in place [until read](InPlace::UntilRead).
    pub reads_edited: bool,
    /// Whether it is a committer, and an `on_change` rule wants its output's changes.
    pub is_watched: bool,
    pub selection: Selection,
    /// The rule's trigger, or else the first fact that it runs for.
    pub source: u32,
    pub has_trigger: bool,
    pub counter: Counter,
    /// How many siblings follow this rule.
    pub later_siblings: u32,
    /// Up to two of the outputs that a subject must have, padded with [`NONE`](crate::base::NONE). A committer has none
    /// here, since the report counts the calls that it skips.
    pub needed: [u32; 2],
    pub needs: Box<Needs>,
}

const _: () = assert!(size_of::<Rule>() <= 128, "a large game's rules must fit the cache");

/// The way from a rule to the only reader of its fact.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Pipe {
    /// The reader's place among the schedule's rules.
    pub reader: u32,
    /// How many tasks lie between the two rules. One of them closes the fact.
    pub distance: u32,
    /// Whether an entity may get several of the facts, or be dead. Otherwise each call returns at most one.
    pub may_repeat: bool,
    /// Whether no result changes if the reader runs between two chunks of the rule's calls.
    pub may_interleave: bool,
}

/// How the committers of an output write it.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Writes {
    pub output: u32,
    /// Whether the committers have `on =`.
    pub edits: bool,
    pub in_place: InPlace,
}

/// How long the writes of an output's committers may stay in the world's own table, before the step ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::engine) enum InPlace {
    Never,
    /// Only while the committers run, since the output's indexes need to see both the old and the new value.
    WhileTheyRun,
    /// Until a later rule of the step that may read the output does run.
    UntilRead,
    ForGood,
}

/// How much work it takes to find a rule's calls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::engine) enum Selection {
    /// One call for each row of the rule's source.
    Rows,
    /// One call for each row, in a step in which no entity has two rows and no entity is destroyed.
    RowsIfDistinct,
    /// One call for each row, in a step that has only one of the rule's sources and none of its `blockers`.
    RowsIfAlone,
    /// The selector finds the calls from the rule's [`Needs`].
    General,
}

/// Which guardrail and which figure of the report a rule's calls count toward.
#[derive(Clone, Copy)]
pub(in crate::engine) enum Counter {
    Reducer,
    Join,
    Committer,
    /// Derived rules and invariants.
    AfterWrite,
}

/// What must follow a rule's calls. A task is known by its number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::engine) enum Effect {
    /// The rule may have added to `list`, which the task `close` closes.
    Emits {
        list: u32,
        close: u32,
    },
    /// The rule may have returned a fact that nothing else emits, at most one for each call. `partition` is not 0 if a
    /// call returns at most one fact of any type.
    Returns {
        fact: u32,
        close: u32,
        partition: u32,
    },
    EmitsToNextStep {
        fact: u32,
        list: u32,
    },
    /// The rule may have spawned an entity with this output.
    Spawns(u32),
    /// The rule returns a fact through several ports, or also emits it. The rows in list `from` are merged into `to`.
    Merges {
        from: u32,
        to: u32,
    },
    Publishes(u32),
    Wakes(u32),
}

/// For which entities a rule runs, and what its calls read. Each number is a fact's, unless it says otherwise.
pub(in crate::engine) struct Needs {
    #[cfg(feature = "tracing")]
    pub(super) path: &'static str,
    pub kind: RuleKind,
    pub pattern: Option<Pattern>,
    /// Each row of these facts may give a call. In a later pass of a cycle, each new row of `later_sources` may.
    pub sources: Vec<u32>,
    pub later_sources: Vec<u32>,
    pub window: Window,
    /// A subject needs one fact of each term of a join, and none of `unless`.
    pub terms: Vec<Vec<u32>>,
    /// The terms after the first, except those that a `&F` parameter tests anyway.
    pub untested_terms: Vec<Vec<u32>>,
    pub unless: Vec<u32>,
    /// The facts other than its sources that the rule, or a committer's write, has to look up.
    pub blockers: Vec<u32>,
    /// The outputs that a subject must have.
    pub holds: Vec<u32>,
    /// For `also_when_missing`, the fact and the committer's output.
    pub missing: Option<(u32, u32)>,
    /// The facts of the parameters, in order, and then the joined facts that are not parameters.
    pub reads: Vec<Read>,
    pub policy: Policy,
    /// Whether a call's cause must be searched among several facts.
    pub finds_cause: bool,
    /// Whether the rule takes an `Rng`.
    pub draws: bool,
    /// The lists of the facts and events that the rule makes.
    pub written_lists: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(in crate::engine) struct Read {
    pub fact: u32,
    pub usage: Usage,
    /// In a committer, the fact's rank in `affected_by`.
    pub rank: i32,
    /// Whether this fact can be the cause of a call.
    pub is_cause: bool,
}

/// Which rows of its trigger are new each time a rule runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::engine) enum Window {
    Round,
    Pass,
    Step,
}

impl Rule {
    /// Runs its loop, and returns how many calls lacked an argument.
    #[inline(always)]
    pub fn call(&self, cx: Context<'_>, table: Option<&mut Table>) -> u32 {
        (self.run)(&cx, table);
        cx.skipped.get()
    }

    /// Whether this row of its trigger matches its pattern, if it has one.
    #[inline]
    pub fn takes(&self, facts: &FactStore, row: u32) -> bool {
        self.needs.pattern.is_none_or(|pattern| pattern.matches(facts.lists.get(self.source).value(row as usize)))
    }

    /// Whether the rule needs an output that no entity has.
    #[inline(always)]
    pub fn lacks_subjects(&self, world: &World) -> bool {
        let mut stores = self.needed.iter().map_while(|&output| world.stores.get(output as usize));
        stores.any(|store| store.table.is_empty())
    }

    /// Whether its calls in this step were all for different entities.
    #[inline(always)]
    pub fn runs_once_an_entity(&self, facts: &FactStore) -> bool {
        !self.has_trigger || facts.column(self.source).is_distinct
    }

    /// Does `work` in a span named after the rule, for profilers.
    #[inline(always)]
    pub fn in_span<R>(&self, work: impl FnOnce() -> R) -> R {
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("rule", name = self.needs.path).entered();
        work()
    }
}

impl Needs {
    /// The facts that are looked up by entity for each call.
    pub fn looked_up(&self) -> impl Iterator<Item = u32> {
        let missing = self.missing.map(|(fact, _)| fact);
        self.reads.iter().map(|read| read.fact).chain(self.unless.iter().copied()).chain(missing)
    }
}
