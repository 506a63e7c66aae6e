//! Programs that must compile, without a warning, and do what they say.

#![deny(warnings)]
#![forbid(unsafe_code)]

mod attributes;
mod crates;
mod generated;
mod generics;

/// The names of a schema's rules, in the order in which they run.
fn rule_names(schema: &cascade::Schema) -> Vec<&'static str> {
    schema.rules().map(cascade::Site::name).collect()
}
