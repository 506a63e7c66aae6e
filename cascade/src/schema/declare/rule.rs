//! The description of a rule.

use std::any::Any;

use super::{Access, Kind, Site, Usage, committer, mix};
use crate::{base::each, schema::Message, storage::Pattern};

/// A reducer, join, batch, modifier, veto, committer, derived rule or invariant.
pub struct Rule {
    /// Where it is declared.
    pub site: Site,
    /// The name that the option `name` pins.
    pub pinned: Option<&'static str>,
    /// When it runs.
    pub kind: RuleKind,
    /// The facts named in its attribute.
    pub conditions: &'static [Access],
    /// The parameters except the trigger, then the return type. `run` binds them in this order.
    pub signature: &'static [Access],
    /// Whether it is a committer that reads its `&S` through the port of the `S` that it returns.
    pub replaces: bool,
    /// The `Loop` that calls the function. Its type belongs to a later layer.
    pub run: &'static (dyn Any + Send + Sync),
    /// Orders the rule among its fact's modifiers, and orders its `Then` facts on their stack. Highest first.
    pub priority: i32,
    /// Present if the rule takes only some values of its trigger.
    pub pattern: Option<Pattern>,
    /// The enum variants that the pattern matches whatever their fields hold.
    pub variants: &'static [&'static str],
}

/// When a rule runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    /// Once for each trigger.
    Reducer,
    /// Once for each trigger, as the modifiers of higher priority have left it.
    Modifier,
    /// Once for each trigger, after the modifiers and before any other reader.
    Veto,
    /// Once for each holder of its outputs.
    EachTick {
        /// Over how many ticks the holders are spread.
        every: u32,
    },
    /// Once for each entity that has the joined facts.
    Join {
        /// Whether it may run again in a later pass.
        each_pass: bool,
    },
    /// Once for all the entities that have the joined facts.
    Batch {
        /// Whether it may run again in a later pass.
        each_pass: bool,
    },
    /// Once for each entity that has an affecting fact, after closure.
    Committer,
    /// Once for each trigger, after closure, on the running value of its output.
    CommitterOn,
    /// After a write, once for each entity whose call the write may affect.
    Derived,
    /// Once for each entity on which the commit changes one of its outputs.
    Invariant,
}

impl RuleKind {
    /// Whether it runs for each fact of its first port, rather than for each entity.
    #[inline]
    pub(crate) const fn has_trigger(self) -> bool {
        matches!(self, Self::Reducer | Self::Modifier | Self::Veto | Self::CommitterOn)
    }

    /// Whether the rule sees its trigger before the fact's other readers, and may drop the fact.
    #[inline]
    pub(crate) const fn intercepts(self) -> bool {
        matches!(self, Self::Modifier | Self::Veto)
    }

    #[inline]
    pub(crate) const fn is_committer(self) -> bool {
        matches!(self, Self::Committer | Self::CommitterOn)
    }

    /// Whether the rule judges or derives from what a step has written, and so has no task in the step.
    #[inline]
    pub(crate) const fn runs_after_write(self) -> bool {
        matches!(self, Self::Derived | Self::Invariant)
    }

    pub(crate) const fn noun(self) -> &'static str {
        match self {
            Self::Reducer => "reducer",
            Self::Modifier => "modifier",
            Self::Veto => "veto",
            Self::EachTick { .. } => "each_tick reducer",
            Self::Join { .. } => "join",
            Self::Batch { .. } => "batch",
            Self::Committer | Self::CommitterOn => "committer",
            Self::Derived => "derived rule",
            Self::Invariant => "invariant",
        }
    }
}

impl Rule {
    /// A rule with the default priority and no pattern.
    pub const fn new(
        site: Site,
        kind: RuleKind,
        conditions: &'static [Access],
        signature: &'static [Access],
        replaces: bool,
        run: &'static (dyn Any + Send + Sync),
    ) -> Self {
        Self {
            site,
            pinned: None,
            kind,
            conditions,
            signature,
            replaces,
            run,
            priority: 0,
            pattern: None,
            variants: &[],
        }
    }

    /// Pins the name.
    pub const fn with_name(self, name: &'static str) -> Self {
        Self { pinned: Some(name), ..self }
    }

    /// Sets the pattern.
    pub const fn with_pattern(self, variants: &'static [&'static str], pattern: Pattern) -> Self {
        Self { pattern: Some(pattern), variants, ..self }
    }

    /// Sets the priority, and checks that it orders something.
    #[track_caller]
    pub const fn with_priority(self, priority: i32) -> Self {
        let mut is_ordered = matches!(self.kind, RuleKind::Modifier);
        each!(access in self.signature => { is_ordered |= matches!(access, Access::Type(usage, _) if usage.stacks()) });
        assert!(
            is_ordered,
            "`priority` orders modifiers, and the facts of `Then` and `Wait`, and this rule has none of those: drop it"
        );
        Self { priority, ..self }
    }

    /// Checks that each fact that `access` counts says `set` or `bag`, if the fact is declared in the rule's crate.
    #[track_caller]
    const fn check_counted(&self, access: &Access) {
        if let Access::Type(Usage::All | Usage::Trigger, fact) = access
            && matches!(fact.kind, Kind::Set { is_chosen: false })
            && fact.site().is_in_crate_of(&self.site)
        {
            let mut error = Message::new();
            error.text("this rule counts each ").of(fact).text(", so that must say what equal ones do: write ");
            error.text("`#[fact(bag)]` if two equal ones on an entity are two, as hits are, ");
            error.text("or `#[fact(set)]` if they are one").fail();
        }
        each!(part in access.parts() => { self.check_counted(part) });
    }

    /// Checks the `Facts<F>` in the parameter at `position`.
    #[track_caller]
    pub const fn check_facts(self, position: usize) -> Self {
        self.check_counted(&self.signature[position]);
        self
    }

    /// Checks that the fact after a committer's `on =` says `set` or `bag` where it must.
    #[track_caller]
    pub const fn check_committed_fact(self) -> Self {
        self.check_counted(&self.conditions[0]);
        self
    }

    /// The name that orders the rule among rules of equal depth: the pinned name, or else the path without the crate.
    pub(crate) const fn stable_name(&self) -> &'static [u8] {
        match self.pinned {
            Some(name) => name.as_bytes(),
            None => self.site.path_in_crate(),
        }
    }

    /// A hash of when it runs and what it reads and writes, by the types' stable names.
    pub(crate) const fn signature_key(&self) -> u64 {
        let (kind, option) = match self.kind {
            RuleKind::Reducer => (0, 0),
            RuleKind::Veto => (1, 0),
            RuleKind::EachTick { every } => (2, every as u64),
            RuleKind::Join { each_pass } => (3, each_pass as u64),
            RuleKind::Batch { each_pass } => (4, each_pass as u64),
            RuleKind::Committer => (5, 0),
            RuleKind::CommitterOn => (6, 0),
            RuleKind::Invariant => (7, 0),
            RuleKind::Modifier => (8, 0),
            RuleKind::Derived => (9, 0),
        };
        let key = mix(mix(mix(mix(0, kind), option), self.priority as u64), self.pattern.is_some() as u64);
        Access::Many(self.signature).stable_key(Access::Many(self.conditions).stable_key(key))
    }

    pub(crate) fn takes_state(&self) -> bool {
        self.signature.iter().any(|access| matches!(access, Access::State))
    }

    /// Whether it takes a `Spawn`.
    pub(crate) fn spawns(&self) -> bool {
        self.signature.iter().any(|access| matches!(access, Access::Spawn(_)))
    }

    /// Checks the committer's parameter at `position`.
    #[track_caller]
    pub const fn check_param(self, position: usize) -> Self {
        committer::check_param(&self, position);
        self
    }

    /// Checks that the committer takes each fact that affects its output.
    #[track_caller]
    pub const fn check_output(self) -> Self {
        committer::check_output(&self);
        self
    }

    /// Checks a committer with `on =` against the output that it takes at `position`.
    #[track_caller]
    pub const fn check_edited(self, position: usize) -> Self {
        committer::check_edited(&self, position);
        self
    }

    /// Checks the invariant's parameter at `position`.
    #[track_caller]
    pub const fn check_invariant_param(self, position: usize) -> Self {
        let only_reads_outputs = match self.signature[position] {
            Access::Type(usage, _) => usage.is_output_param(),
            Access::Spawn(_) => false,
            _ => true,
        };
        assert!(
            only_reads_outputs,
            "an invariant only reads outputs: take `&S` for the next value and `Previous<S>` for the last, \
             or move this to a reducer"
        );
        self
    }

    /// Checks the derived rule's parameter at `position`.
    #[track_caller]
    pub const fn check_derived_param(self, position: usize) -> Self {
        committer::check_derived_param(&self, position);
        self
    }

    /// Checks that the invariant names an output.
    #[track_caller]
    pub const fn check_invariant(self) -> Self {
        assert!(
            Access::Many(self.signature).types() > 0,
            "this invariant names no output, so it would never run: add a parameter `&S` for the one that it judges"
        );
        self
    }
}
