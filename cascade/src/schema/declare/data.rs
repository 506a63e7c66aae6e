//! Facts, outputs and events.

use super::{Codec, Name, Required, Site, changed::ChangeMethods, mutation::ReactionMethods};
use crate::{
    schema::IndexInfo,
    storage::{Borrowed, HasShape, Shape},
};

/// Something that happened or was requested. It lives for one step of a tick. Declare one with
/// [`#[fact]`](crate::fact).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a fact",
    label = "expected a fact",
    note = "to make it one, put `#[fact]` on its declaration",
    note = "if it is an output, read it as `&{Self}`, react to its changes with `on_change = {Self}`, \
            or change it by emitting a fact that its `#[committer]` reads"
)]
pub trait Fact: Data {}

/// Lasting state of an entity. After the spawn, only its committers, its derived rule or the host's
/// [`overwrite`](crate::Simulation::overwrite) can change it. Declare one with [`#[output]`](crate::output).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an output",
    label = "expected an output",
    note = "to make it one, put `#[output]` on its declaration"
)]
pub trait Output: Data {
    /// The outputs that this one requires. They are not in `INFO`, since two outputs may require each other, and two
    /// constants cannot contain each other.
    #[doc(hidden)]
    const REQUIRES: &'static [Required] = &[];

    /// Whether `next` is the same value. Unlike the comparison of facts it is typed, because every commit uses it.
    #[doc(hidden)]
    fn unchanged(&self, next: &Self) -> bool;
}

/// A notice for the host, delivered if its tick commits. Declare one with
/// [`#[event]`](crate::event).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event",
    label = "expected an event",
    note = "to make it one, put `#[event]` on its declaration; a fact is sent with `Emit`"
)]
pub trait Event: Sized + 'static {
    #[doc(hidden)]
    const INFO: &'static TypeInfo;
}

/// A fact or an output: what a rule can take by reference.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a fact nor an output",
    label = "expected a fact or an output",
    note = "put `#[fact]` or `#[output]` on its declaration, or take a value from the host as `Res<{Self}>`"
)]
pub trait Data: Sized + 'static {
    /// Its description.
    const INFO: &'static TypeInfo;
    /// [`IsFact`] or [`IsOutput`], by which a `&Self` parameter finds its source.
    type Class;
}

/// The [`Data::Class`] of a fact.
pub enum IsFact {}

/// The [`Data::Class`] of an output.
pub enum IsOutput {}

/// The built-in fact that destroys its entity at the end of the step.
///
/// Until then rules still see the entity. A rule can clean up with `on = Destroy`, or skip the entity with
/// `unless = Destroy`. That `unless` is a cycle, and does not compile, if the rule can itself lead to a `Destroy` in
/// the same step. Then use `unless` on a fact of your own, such as `Died`.
#[crate::fact(set)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Destroy;

/// The description of a fact, output or event.
pub struct TypeInfo {
    /// Its name and identity.
    pub name: Name,
    /// Whether it is a fact, an output or an event.
    pub kind: Kind,
    /// Its vtable.
    pub shape: Shape,
    /// How it is saved, if the macro could see that it implements serde's traits.
    pub codec: Option<Codec>,
}

impl std::fmt::Debug for TypeInfo {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(&self.name, f)
    }
}

impl HasShape for TypeInfo {
    #[inline]
    fn shape(&self) -> &Shape {
        &self.shape
    }
}

impl TypeInfo {
    pub(crate) const fn site(&self) -> &Site {
        &self.name.site
    }

    /// The name that stays the same when the type moves to another module or crate.
    #[cfg(feature = "serde")]
    pub(crate) fn stable_name(&self) -> impl std::fmt::Display {
        super::named::StableName(&self.name)
    }

    /// A value of this type as text. `Debug` leaves out an enum's name, without which a variant says little.
    pub(crate) fn text_of(&self, value: Borrowed<'_>) -> String {
        let (text, name) = (format!("{value:?}"), self.site().name());
        let word = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next();
        let is_variant = word != Some(name) && text.starts_with(char::is_uppercase) && !self.is_change();
        if is_variant { format!("{name}::{text}") } else { text }
    }

    /// A change of this output as text, such as `Health(10) -> none`.
    pub(crate) fn text_of_change(&self, values: [Option<Borrowed<'_>>; 2]) -> String {
        values.map(|value| value.map_or_else(|| "none".to_owned(), |value| self.text_of(value))).join(" -> ")
    }

    /// Whether this is the fact that `on_change` rules run for.
    pub(crate) const fn is_change(&self) -> bool {
        matches!(self.kind, Kind::Change(..))
    }

    /// The type by which users know this one: for a `Changed<S>` that is the output `S`.
    pub(crate) const fn shown(&self) -> &TypeInfo {
        if let Kind::Change(output, _) = self.kind { output } else { self }
    }

    /// Whether this type is internal to the engine.
    pub(crate) fn is_hidden(&self) -> bool {
        self.is_change() || self.site().key == super::Waiting::INFO.site().key
    }

    /// For a fact that the engine makes of changes, the output that has changed.
    pub(crate) const fn changed_output(&self) -> Option<&'static TypeInfo> {
        match self.kind {
            Kind::Reaction(output, _) | Kind::Change(output, _) => Some(output),
            _ => None,
        }
    }

    /// An output's policy. Any other type is treated as `Fold`.
    pub(crate) const fn policy(&self) -> Policy {
        match self.output() {
            Some(output) => output.policy,
            None => Policy::Fold,
        }
    }

    /// An output's `affected_by` list. Empty if it has none, and for any other type.
    pub(crate) const fn affected_by(&self) -> &'static [Affecting] {
        match self.output() {
            Some(output) => output.affected_by,
            None => &[],
        }
    }

    /// The outputs that a holder of this one must have too.
    #[inline]
    pub(crate) fn required(&self) -> impl Iterator<Item = &'static TypeInfo> {
        let required = self.output().and_then(|output| output.requires).map_or(&[][..], |list| list());
        required.iter().map(|required| required.0)
    }

    pub(crate) const fn output(&self) -> Option<&OutputInfo> {
        match &self.kind {
            Kind::Output(output) => Some(output),
            _ => None,
        }
    }
}

/// What a [`TypeInfo`] describes.
#[derive(Clone, Copy)]
pub enum Kind {
    /// A fact of which equal copies on one entity collapse.
    Set {
        /// Whether the declaration says `set`, rather than taking it as the default.
        is_chosen: bool,
    },
    /// A fact that keeps equal copies.
    Bag,
    /// The fact `Mutation<S>`, which the commit makes of changes to this output.
    Reaction(&'static TypeInfo, &'static ReactionMethods),
    /// The fact `Changed<S>`, which a step makes of its changes to this output.
    Change(&'static TypeInfo, &'static ChangeMethods),
    /// An output.
    Output(OutputInfo),
    /// An event.
    Event,
}

/// The options of an output.
#[derive(Clone, Copy)]
pub struct OutputInfo {
    /// Which facts its committer sees.
    pub policy: Policy,
    /// The facts that affect it. Empty if the list was left out.
    pub affected_by: &'static [Affecting],
    /// The indexes on its fields.
    pub indexes: &'static [IndexInfo],
    /// Whether any of its indexes is unique.
    pub has_unique_index: bool,
    /// Returns the output's `REQUIRES`. `None` if that list is empty.
    pub requires: Option<fn() -> &'static [Required]>,
    /// Whether saves leave it out.
    pub is_unsaved: bool,
}

/// One entry of `affected_by`.
#[derive(Clone, Copy)]
pub struct Affecting {
    pub(crate) fact: &'static TypeInfo,
    pub(crate) rank: i32,
}

impl Affecting {
    /// The fact `F`, with its rank under the `priority` policy.
    pub const fn of<F: Fact>(rank: i32) -> Self {
        Self { fact: F::INFO, rank }
    }
}

/// Which of an entity's affecting facts a committer sees.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Policy {
    /// All the facts.
    Fold,
    /// The fact of highest rank, then of highest priority. A tie is a conflict.
    Priority,
    /// The newest fact.
    Latest,
    /// All the facts, and a value is published even if it equals the old one.
    Marker,
}
