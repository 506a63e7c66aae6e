//! What the macros describe: types, rules and features, as constant data.

mod access;
mod bundle;
mod codec;
mod data;
mod feature;
mod field;
mod hasher;
mod named;
mod prefab;
mod rule;
mod site;
mod value;

pub use access::{Access, ResourceInfo, Usage};
pub use bundle::Bundle;
pub use codec::{Codec, OrNoCodec};
pub use data::{Affecting, Data, Destroy, Event, Fact, Kind, Output, OutputInfo, Policy, TypeInfo};
pub use feature::{Confinement, DeclaredData, DeclaredEvent, Feature, Item};
pub use field::{ByHash, ByPartialEq, ByValue, FieldType, Generated, OrByHash, Priority, Probe, Uncompared, Way};
pub use hasher::ValueHasher;
pub use named::{Name, Named};
pub use prefab::Prefab;
pub use rule::{Rule, RuleKind};
pub use site::Site;
pub(crate) use site::mix;
pub use value::Value;
