//! The description of a rule.

use std::any::Any;

use super::{Access, Site, committer};

/// A reducer, join, batch, veto, committer or invariant.
pub struct Rule {
    /// Where it is declared. Its path orders it among rules of equal depth.
    pub site: Site,
    /// When it runs.
    pub kind: RuleKind,
    /// The facts named in its attribute.
    pub conditions: &'static [Access],
    /// Its parameters but the trigger, then its return type: the order in which `run` binds them.
    pub signature: &'static [Access],
    /// Whether it is a committer that reads its `&S` through the port of the `S` that it returns.
    pub replaces: bool,
    /// The `Loop` that calls the function. Its type belongs to a later layer.
    pub run: &'static (dyn Any + Send + Sync),
}

/// When a rule runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    /// Once for each trigger.
    Reducer,
    /// Once for each trigger, before any other reader.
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
    /// Once for each entity on which the commit changes one of its outputs.
    Invariant,
}

impl RuleKind {
    /// Whether it runs for each fact of its first port, rather than for each entity.
    #[inline]
    pub(crate) const fn has_trigger(self) -> bool {
        matches!(self, Self::Reducer | Self::Veto | Self::CommitterOn)
    }

    #[inline]
    pub(crate) const fn is_committer(self) -> bool {
        matches!(self, Self::Committer | Self::CommitterOn)
    }

    pub(crate) const fn noun(self) -> &'static str {
        match self {
            Self::Reducer => "reducer",
            Self::Veto => "veto",
            Self::EachTick { .. } => "each_tick reducer",
            Self::Join { .. } => "join",
            Self::Batch { .. } => "batch",
            Self::Committer | Self::CommitterOn => "committer",
            Self::Invariant => "invariant",
        }
    }
}

impl Rule {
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
            _ => true,
        };
        assert!(
            only_reads_outputs,
            "an invariant only reads outputs: take `&S` for the next value and `Previous<S>` for the last, \
             or move this to a reducer"
        );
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
