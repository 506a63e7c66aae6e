//! Outputs that require others.

use super::{Bundle, Output, TypeInfo};
use crate::{base::each, schema::Message};

/// One entry of `requires`.
#[derive(Clone, Copy)]
pub struct Required(pub(crate) &'static TypeInfo);

impl Required {
    /// The output `S`.
    pub const fn of<S: Output>() -> Self {
        Self(S::INFO)
    }
}

/// What a bundle's type says of its outputs.
pub enum Contents {
    /// One output, and those that it requires.
    Output(&'static TypeInfo, &'static [Required]),
    /// A tuple.
    All(&'static [Contents]),
    /// An `Option`.
    Maybe(&'static Contents),
}

/// The bundles that enclose a part, innermost first. They are present whenever the part is.
struct Around<'a>(&'a Contents, Option<&'a Around<'a>>);

impl Contents {
    const fn always_has(&self, output: &TypeInfo) -> bool {
        match *self {
            Self::Output(info, _) => info.name.site.key == output.name.site.key,
            Self::All(parts) => {
                each!(part in parts => { if part.always_has(output) { return true } });
                false
            }
            Self::Maybe(_) => false,
        }
    }

    const fn check(&self, around: &Around<'_>) {
        match *self {
            Self::Output(info, requires) => each!(required in requires => {
                if !around.has(required.0) {
                    let mut error = Message::new();
                    error.of(info).text(" requires ").of(required.0).text(", which this `Spawn` may lack: ");
                    error.text("add it to the bundle, in no `Option` but one that holds both").fail();
                }
            }),
            Self::All(parts) => each!(part in parts => { part.check(around) }),
            Self::Maybe(part) => part.check(&Around(part, Some(around))),
        }
    }
}

impl Around<'_> {
    const fn has(&self, output: &TypeInfo) -> bool {
        self.0.always_has(output) || matches!(self.1, Some(outer) if outer.has(output))
    }
}

/// Fails the build if an output of `B` could be born without one that it requires.
pub(super) const fn check_bundle<B: Bundle>() {
    B::CONTENTS.check(&Around(&B::CONTENTS, None));
}
