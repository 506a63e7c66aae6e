//! Linking at start-up, for features that are chosen then.

use std::{error::Error, fmt, panic::Location};

use super::{
    Entry, Root, Totals,
    memory::link_on_heap,
    totals::{TOO_MANY, TOTALS_CELLS},
};
use crate::{
    Schema,
    schema::{Confinement, Data, Event, Fact, Feature, Item, Site, TypeInfo},
};

/// Links features that are chosen at start-up, such as mods, with the checks of
/// [`#[cascade::schema]`](crate::schema).
///
/// ```
/// # use cascade::{Linker, feature_of, prelude::*};
/// #[cascade::feature]
/// mod combat {}
///
/// #[cascade::feature]
/// mod effects {}
///
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let headless = true;
/// let mut linker = Linker::new().feature(feature_of!(combat));
/// if !headless {
///     linker = linker.feature(feature_of!(effects));
/// }
/// let sim = Simulation::builder(linker.link()?).build()?;
/// # Ok(())
/// # }
/// ```
#[derive(Default)]
#[must_use]
pub struct Linker {
    features: Vec<(&'static Feature<'static>, Option<(Confine, &'static Location<'static>)>)>,
    without: Vec<String>,
    again: Vec<&'static TypeInfo>,
}

impl Linker {
    /// A linker with no features.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a feature. One that is added twice counts once.
    pub fn feature(mut self, feature: &'static Feature<'static>) -> Self {
        self.features.push((feature, None));
        self
    }

    /// Adds a feature that may touch only its own types and what `confine` allows.
    #[track_caller]
    pub fn confined(mut self, feature: &'static Feature<'static>, confine: Confine) -> Self {
        self.features.push((feature, Some((confine, Location::caller()))));
        self
    }

    /// Leaves out the rule with this full path, such as `game::movement::collide`.
    pub fn without(mut self, rule: impl Into<String>) -> Self {
        self.without.push(rule.into());
        self
    }

    /// Lets the cycles through `F` run in passes, as `again = [F]` does.
    pub fn again<F: Fact>(mut self) -> Self {
        self.again.push(F::INFO);
        self
    }

    /// Links the features.
    ///
    /// # Errors
    ///
    /// If `#[cascade::schema]` would refuse these features. The error has the same message as the compiler's.
    pub fn link(&self) -> Result<Schema, LinkError> {
        let features: Vec<Item<'_>> = self.features.iter().map(|&(feature, _)| Item::Feature(feature)).collect();
        let wrappers: Vec<Feature<'_>> = (self.features.iter().zip(features.chunks(1)).zip(1..))
            .filter_map(|(((_, confine), items), salt)| {
                let (Confine { may_emit, may_read }, at) = confine.as_ref()?;
                Some(Feature {
                    site: Site::new("Linker::confined", at.file(), at.line(), salt),
                    items,
                    again: &[],
                    confinement: Confinement { may_emit: Some(may_emit), may_read: may_read.as_deref() },
                })
            })
            .collect();
        let items: Vec<Item<'_>> = features.iter().copied().chain(wrappers.iter().map(Item::Feature)).collect();
        self.link_items(&items)
    }

    /// A schema of these types, without rules.
    #[cfg(feature = "remote")]
    pub(crate) fn link_types(types: impl Iterator<Item = &'static TypeInfo>) -> Result<Schema, LinkError> {
        Self::new().link_items(&Vec::from_iter(types.map(Item::Type)))
    }

    fn link_items(&self, items: &[Item<'_>]) -> Result<Schema, LinkError> {
        let site = Site::new("Linker", "", 0, 0);
        let feature = &Feature { site, items, again: &self.again, confinement: Confinement::NONE };
        let without: Vec<Item<'_>> =
            self.without.iter().map(|path| find_rule(feature, path)).collect::<Result<_, _>>()?;

        let root = Root { feature, without: &without };
        let totals = Totals::take(&root, &mut vec![Entry::EMPTY; TOTALS_CELLS]);
        link_on_heap(&root, totals.ok_or_else(|| LinkError(TOO_MANY.to_owned()))?).map_err(LinkError)
    }
}

fn find_rule<'a>(root: &'a Feature<'a>, path: &str) -> Result<Item<'a>, LinkError> {
    let (mut pending, mut seen) = (vec![root], hashbrown::HashSet::new());
    while let Some(feature) = pending.pop() {
        for &item in feature.items {
            match item {
                Item::Rule(rule) if rule.site.path == path => return Ok(item),
                Item::Feature(inner) if seen.insert(inner.site.key) => pending.push(inner),
                _ => {}
            }
        }
    }
    Err(LinkError(format!("`without` names `{path}`, which is not the full path of a rule in these features")))
}

/// What a feature added by [`Linker::confined`] may touch, besides its own types.
///
/// A new `Confine` lets the feature read everything, and emit only its own types.
#[derive(Clone, Default)]
#[must_use]
pub struct Confine {
    may_emit: Vec<Item<'static>>,
    may_read: Option<Vec<Item<'static>>>,
}

impl Confine {
    /// Lets the feature read everything, and emit only its own types.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets the feature emit, modify, veto or wait for the fact `T`. If `T` is an output, lets it spawn with or commit
    /// `T`.
    pub fn may_emit<T: Data>(mut self) -> Self {
        self.may_emit.push(Item::Type(T::INFO));
        self
    }

    /// Allows publishing `E`.
    pub fn may_publish<E: Event>(mut self) -> Self {
        self.may_emit.push(Item::Type(E::INFO));
        self
    }

    /// Lets the feature read `T`. Once this has been called, the feature may read only its own facts and outputs, and
    /// those that are named in this way. Resources are not confined: any rule can take any [`Res<T>`](crate::Res).
    pub fn may_read<T: Data>(mut self) -> Self {
        self.may_read.get_or_insert_default().push(Item::Type(T::INFO));
        self
    }
}

/// Why features could not be linked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkError(String);

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for LinkError {}
