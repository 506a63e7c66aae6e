//! What the macros' expansions use. It is no part of the API, and changes with the macros.

pub use core::{
    clone::Clone,
    concat,
    convert::From,
    file,
    fmt::{Debug, Formatter, Result as FmtResult},
    hash::Hash,
    line,
    marker::{Send, Sync},
    matches,
    mem::{discriminant, offset_of},
    module_path,
    option::Option::{None, Some},
    primitive::bool,
};

pub use cascade_macros::Describe;

pub use crate::{
    __site as site, __tables as tables,
    declare::{
        Access, Affecting, ByPartialEq, ByValue, Confinement, Data, Event, Fact, Feature, FieldType, Generated, Item,
        Kind, Name, Named, Output, OutputInfo, Policy, Priority, Probe, Rule, RuleKind, Site, TypeInfo, Uncompared,
        Usage, Value, ValueHasher,
    },
    index::{MultiIndex, SpatialIndex, UniqueIndex},
    link::{Census, Root, Tables},
    param::{Call, Context, Decision, FactSource, Judgement, Outcome, OutputSource, Param, Verdict, role},
    schema::Schema,
    storage::{Field, Shape},
};

/// The traits that must be in scope, without their names.
pub mod traits {
    pub use crate::{
        declare::{DeclaredData as _, DeclaredEvent as _, OrByHash as _, OrNoCodec as _},
        param::Source as _,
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

/// The type of the tables that `$census` has counted.
#[doc(hidden)]
#[macro_export]
macro_rules! __tables {
    ($census:ident) => {
        $crate::__private::Tables<
            { $census.rules() },
            { $census.types() },
            { $census.steps() },
            { $census.ports() },
            { $census.masks() },
            { $census.directory() },
        >
    };
}
