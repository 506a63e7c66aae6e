//! What the macros describe: types, rules and features, as constant data.

mod access;
mod any_fact;
mod bundle;
mod changed;
pub(crate) mod codec;
mod committer;
mod data;
mod feature;
mod index;
mod mutation;
mod named;
mod prefab;
mod probe;
mod required;
mod rule;
mod site;
mod waiting;

pub use access::{Access, ResourceInfo, Usage};
pub use any_fact::AnyFact;
pub use bundle::Bundle;
pub use changed::Changed;
pub use codec::{Codec, OrNoCodec};
pub use data::{Affecting, Data, Destroy, Event, Fact, IsFact, IsOutput, Kind, Output, OutputInfo, Policy, TypeInfo};
pub use feature::{Confinement, DeclaredData, DeclaredEvent, Feature, Item};
pub use index::{AnyIndex, IndexInfo, Unique};
pub(crate) use mutation::React;
pub use mutation::{Mutation, MutationRef};
pub use named::{Name, Named};
pub use prefab::Prefab;
pub use probe::{Fallback, Probe};
pub use required::{Contents, Required};
pub use rule::{Pattern, Rule, RuleKind};
pub use site::Site;
pub(crate) use site::{key_of, mix};
pub use waiting::WaitingStack;
pub(crate) use waiting::{Remaining, Waiting};
