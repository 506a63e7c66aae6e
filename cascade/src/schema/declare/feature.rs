//! The description of a feature.

use std::marker::PhantomData;

use super::{Data, Event, Fact, Rule, Site, TypeInfo};

/// A named group of rules, types and other features.
///
/// Declare one with [`#[cascade::feature]`](crate::feature) or [`register!`](crate::register), and
/// get it as a value, for [`Linker`](crate::Linker), with [`feature_of!`](crate::feature_of).
pub struct Feature<'a> {
    #[doc(hidden)]
    pub site: Site,
    #[doc(hidden)]
    pub items: &'a [Item<'a>],
    #[doc(hidden)]
    pub again: &'a [&'static TypeInfo],
    #[doc(hidden)]
    pub confinement: Confinement<'a>,
}

impl Feature<'_> {
    /// Where it is declared. The path is its module's.
    pub const fn site(&self) -> &Site {
        &self.site
    }
}

/// What the rules of a feature may touch besides its own types. `None` allows everything.
#[derive(Clone, Copy)]
pub struct Confinement<'a> {
    /// What the rules may emit, spawn, publish, commit or veto.
    pub may_emit: Option<&'a [Item<'a>]>,
    /// What the rules may read.
    pub may_read: Option<&'a [Item<'a>]>,
}

impl Confinement<'_> {
    /// No limits.
    pub const NONE: Self = Self { may_emit: None, may_read: None };
}

/// Anything that a feature can list. Each is found as `path::__CASCADE_FEATURE_OR_ITEM`, whatever it is. That name is
/// worded as a hint, since it is all that the compiler reports for a module that lacks `#[cascade::feature]`.
#[derive(Clone, Copy)]
pub enum Item<'a> {
    /// A rule.
    Rule(&'static Rule),
    /// A fact, output or event.
    Type(&'static TypeInfo),
    /// Another feature.
    Feature(&'a Feature<'a>),
    /// A schema, which the linker refuses.
    Schema(&'static Site),
}

impl<'a> Item<'a> {
    /// The item as a feature, for `feature_of!`.
    #[track_caller]
    pub const fn feature(self) -> &'a Feature<'a> {
        match self {
            Self::Feature(feature) => feature,
            _ => panic!("expected a feature: a module with `#[cascade::feature]` or `cascade::register!`"),
        }
    }

    /// The item's path, for `rule_of!`.
    #[track_caller]
    pub const fn rule_path(self) -> &'static str {
        match self {
            Self::Rule(rule) => rule.site.path,
            _ => panic!("expected a rule: a function with `#[reducer]`, `#[committer]` or the like"),
        }
    }

    /// The item in a schema's `without`. See [`PrivateRule::left_out`].
    pub const fn left_out(self) -> Self {
        self
    }

    /// A fact named in `again`.
    pub const fn fact<F: Fact>() -> &'static TypeInfo {
        F::INFO
    }
}

/// Makes a fact or an output an [`Item`].
pub trait DeclaredData: Data {
    /// The item.
    const __CASCADE_FEATURE_OR_ITEM: Item<'static> = Item::Type(Self::INFO);
}

impl<T: Data> DeclaredData for T {}

/// Makes an event an [`Item`].
pub trait DeclaredEvent: Event {
    /// The item.
    const __CASCADE_FEATURE_OR_ITEM: Item<'static> = Item::Type(Self::INFO);
}

impl<T: Event> DeclaredEvent for T {}

/// What `without` finds in place of a description that is private to another crate. The compiler's
/// own error would speak of a constant that the user has never seen.
pub struct PrivateRule<T>(PhantomData<T>);

impl<T> PrivateRule<T> {
    /// The only value.
    pub const NEW: Self = Self(PhantomData);

    /// No call of it compiles.
    pub const fn left_out(self) -> Item<'static>
    where
        T: ExportedRule,
    {
        unreachable!()
    }
}

/// Nothing implements this trait. It exists only for its error message.
#[diagnostic::on_unimplemented(
    message = "`without` cannot name `{Self}`, which is private to its crate or is no rule",
    label = "not a rule that this crate can see",
    note = "to let other crates replace a rule, make its function `pub`"
)]
pub trait ExportedRule {}
