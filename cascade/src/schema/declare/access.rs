//! What a rule reads and writes, according to its signature.

use std::any::{TypeId, type_name};

use super::{Bundle, Changed, Data, Fact, Kind, Output, TypeInfo, mix, required::check_bundle};
use crate::base::each;

/// The reads and writes of one parameter, return type or option.
#[derive(Clone, Copy)]
pub enum Access {
    /// One use of a fact, output or event.
    Type(Usage, &'static TypeInfo),
    /// A value from the host.
    Resource(ResourceInfo),
    /// All committed state.
    State,
    /// The tick's number.
    Tick,
    /// Marks the preceding use of an output as reading it on any entity, not only on the subject.
    Everyone,
    /// Marks the preceding use of an output as reading its value from before the tick.
    Past,
    /// A random stream.
    Random,
    /// Several accesses, in the order in which they are bound.
    Many(&'static [Access]),
    /// The sides of a `Result`.
    Either(&'static [Access]),
    /// A return type that can give more than one value per call.
    Repeated(&'static Access),
    /// New entities, and the outputs that they are born with.
    Spawn(&'static Access),
}

impl Access {
    /// Touches nothing.
    pub const NONE: Self = Self::Many(&[]);

    /// A fact named in a rule's attribute.
    pub const fn fact<F: Fact>(usage: Usage) -> Self {
        Self::Type(usage, F::INFO)
    }

    /// The trigger of `on_change = S`.
    pub const fn change<S: Output + Send + Sync>() -> Self {
        Self::Type(Usage::Trigger, Changed::<S>::INFO)
    }

    /// `&T`, or `Option<&T>` if not `required`.
    pub(crate) const fn reference(info: &'static TypeInfo, required: bool) -> Self {
        let usage = match (&info.kind, required) {
            (Kind::Output(_), true) => Usage::Holds,
            (Kind::Output(_), false) => Usage::MayHold,
            (_, true) => Usage::One,
            (_, false) => Usage::Maybe,
        };
        Self::Type(usage, info)
    }

    /// `Spawn<B>`. It does not compile if an output of `B` could be born without one that it requires.
    pub(crate) const fn spawn<B: Bundle>() -> Self {
        check_bundle::<B>();
        Self::Spawn(const { &B::ACCESS })
    }

    /// The accesses directly inside this one.
    pub(crate) const fn parts(&self) -> &'static [Access] {
        match *self {
            Self::Many(parts) | Self::Either(parts) => parts,
            Self::Repeated(part) | Self::Spawn(part) => std::slice::from_ref(part),
            _ => &[],
        }
    }

    /// How often `info` is used in this access.
    pub(crate) const fn count(&self, info: &TypeInfo) -> usize {
        let mut count = matches!(self, Self::Type(_, used) if used.name.site.key == info.name.site.key) as usize;
        each!(part in self.parts() => { count += part.count(info) });
        count
    }

    /// How many uses of types this access holds.
    pub(crate) const fn types(&self) -> usize {
        let mut count = matches!(self, Self::Type(..)) as usize;
        each!(part in self.parts() => { count += part.types() });
        count
    }

    /// Mixes the types that this access uses, and how it uses them, into `key`. A resource has no stable name, so only
    /// its position counts.
    pub(crate) const fn stable_key(&self, mut key: u64) -> u64 {
        key = match *self {
            Self::Type(usage, info) => mix(mix(key, usage as u64), info.name.stable_key()),
            Self::Resource(_) => mix(key, Usage::Resource as u64),
            Self::Random => mix(key, Usage::Random as u64),
            Self::State => mix(key, u64::MAX),
            _ => key,
        };
        each!(part in self.parts() => { key = part.stable_key(key) });
        key
    }

    /// Whether this is a choice among facts, of which a call returns at most one.
    pub(crate) fn is_exclusive(&self) -> bool {
        match *self {
            Self::Either(sides) => sides.iter().all(Self::is_exclusive),
            Self::Type(..) | Self::Many([]) => true,
            _ => false,
        }
    }

    /// Calls `visit` with each access that has no parts, in order.
    pub(crate) fn for_each(&self, visit: &mut impl FnMut(&Access)) {
        match self {
            Self::Many(_) | Self::Either(_) | Self::Repeated(_) | Self::Spawn(_) => {
                self.parts().iter().for_each(|part| part.for_each(visit))
            }
            _ => visit(self),
        }
    }
}

/// How a rule uses a type. The order of the variants is part of every schema's fingerprint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// `on = F`, or the fact of a veto or a modifier.
    Trigger,
    /// The output of `on_change = S`, as texts and graphs show it. The rule's port is a `Trigger`.
    Change,
    /// A fact in a join's list, or the first of an `any(..)`.
    Joined,
    /// A later fact of an `any(..)`.
    OrJoined,
    /// `unless = F`.
    Unless,
    /// `also_when_missing = F`.
    Missing,
    /// `Option<&F>` of the trigger, or `&F` through an alias. The linker converts `One` and `Maybe` to this.
    Itself,
    /// `&F`.
    One,
    /// `Option<&F>`.
    Maybe,
    /// `Facts<F>`.
    All,
    /// `&S`.
    Holds,
    /// `Option<&S>`, `StateOf<S>` or `Previous<S>`.
    MayHold,
    /// `Emit<F>`.
    Emit,
    /// A fact returned at most once a call.
    Return,
    /// A fact that may be returned several times a call. The linker converts `Return` to this.
    Returns,
    /// `Then<F>`.
    Then,
    /// `Wait<F>`.
    Wait,
    /// The value that a modifier returns.
    Modify,
    /// `Later<F>`.
    Later,
    /// An output of `Spawn<B>`.
    Spawn,
    /// `Publish<E>`.
    Publish,
    /// The output that a committer returns, or takes as `&mut`.
    Commit,
    /// `Res<T>`.
    Resource,
    /// `Rng`.
    Random,
}

impl Usage {
    /// Whether the rule must wait until no more of this fact can come.
    pub(crate) const fn is_closed_read(self) -> bool {
        self.is_joined() || self.is_fact_param() || matches!(self, Self::Unless | Self::Missing)
    }

    pub(crate) const fn is_joined(self) -> bool {
        matches!(self, Self::Joined | Self::OrJoined)
    }

    /// Whether this is a parameter that gives one of the subject's outputs.
    pub(crate) const fn is_output_param(self) -> bool {
        matches!(self, Self::Holds | Self::MayHold)
    }

    /// Whether this is a parameter that gives the subject's facts, other than the trigger.
    pub(crate) const fn is_fact_param(self) -> bool {
        matches!(self, Self::One | Self::Maybe | Self::All)
    }

    /// Whether this adds facts to the running tick: to this step or, in a committer, to the next.
    pub(crate) const fn emits(self) -> bool {
        matches!(self, Self::Emit | Self::Return | Self::Returns)
    }

    /// Whether this adds to a root's stack.
    pub(crate) const fn stacks(self) -> bool {
        matches!(self, Self::Then | Self::Wait)
    }

    pub(crate) const fn is_of_fact(self) -> bool {
        matches!(self, Self::Trigger | Self::Itself | Self::Modify | Self::Later)
            || self.is_closed_read()
            || self.emits()
            || self.stacks()
    }

    pub(crate) const fn writes(self) -> bool {
        self.emits()
            || matches!(self, Self::Then | Self::Modify | Self::Later | Self::Spawn | Self::Publish | Self::Commit)
    }

    /// The usage as the verb of "rule *verb* type".
    pub(crate) const fn verb(self) -> &'static str {
        match self {
            Self::Trigger | Self::Itself => "is triggered by",
            Self::Change => "is triggered by a change of",
            Self::Joined | Self::OrJoined => "joins",
            Self::Unless => "runs unless",
            Self::Missing => "also runs without",
            Self::One | Self::Maybe | Self::All | Self::Holds | Self::MayHold | Self::Resource | Self::Random => {
                "reads"
            }
            Self::Emit | Self::Return | Self::Returns => "emits",
            Self::Then => "then emits",
            Self::Wait => "waits for",
            Self::Modify => "modifies",
            Self::Later => "sets a timer for",
            Self::Spawn => "spawns",
            Self::Publish => "publishes",
            Self::Commit => "commits",
        }
    }
}

/// The type of a `Res<T>`. It has no key, so resources are matched when a simulation is built.
#[derive(Clone, Copy)]
pub struct ResourceInfo {
    pub(crate) type_id: TypeId,
    pub(crate) name: fn() -> &'static str,
}

impl ResourceInfo {
    pub(crate) const fn of<T: 'static>() -> Self {
        Self { type_id: TypeId::of::<T>(), name: type_name::<T> }
    }
}
