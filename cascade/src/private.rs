//! What the macros' expansions use. It is no part of the API, and changes with the macros.

pub use core::{
    clone::Clone,
    concat,
    convert::{From, identity},
    file,
    fmt::{Debug, Formatter, Result as FmtResult},
    line,
    marker::{PhantomData, Send, Sync},
    matches,
    mem::MaybeUninit,
    module_path,
    option::Option::{self, None, Some},
    primitive::bool,
};

pub use cascade_macros::{Describe, followed_by};

pub use crate::{
    __site as site, __tables as tables,
    base::{ByPartialEq, ByValue, FieldType, Generated, Priority, Uncompared, Value, ValueHasher},
    param::{
        Call, Context, Decision, Derivation, Edited, FactSource, Judgement, Lent, Loop, Outcome, Param, Ports,
        Revision, Sequel, Verdict, clone_field, duplicate, role,
    },
    schema::{
        Access, Affecting, Changed, Confinement, Data, Event, Fact, Feature, IsFact, IsOutput, Item, Kind, Name, Named,
        Output, OutputInfo, Policy, PrivateRule, Probe, Required, Root, Rule, RuleKind, Schema, Site, Tables, Totals,
        TypeInfo, Usage,
    },
    storage::{Field, OwnOps, Pattern, Shape},
    world::{MultiIndex, SpatialIndex, UniqueIndex},
};

/// The traits that must be in scope, without their names.
pub mod traits {
    pub use crate::{
        param::Source as _,
        schema::{DeclaredData as _, DeclaredEvent as _, Fallback as _, OrNoCodec as _},
    };
}

/// The site of the item `$name` in the calling module, or of that module.
#[doc(hidden)]
#[macro_export]
macro_rules! __site {
    ($salt:literal $(, $name:literal)?) => {
        $crate::__private::Site::new(
            $crate::__private::concat!($crate::__private::module_path!() $(, "::", $name)?),
            $crate::__private::file!(),
            $crate::__private::line!(),
            $salt,
        )
    };
}

/// The type of the tables that `$totals` has counted.
#[doc(hidden)]
#[macro_export]
macro_rules! __tables {
    ($totals:ident) => {
        $crate::__private::Tables<
            { $totals.rules() },
            { $totals.types() },
            { $totals.schedule() },
            { $totals.ports() },
            { $totals.directory() },
        >
    };
}
