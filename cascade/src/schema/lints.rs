//! Things in a schema that are legal but probably unintended.

use std::fmt;

use super::{DESTROY, Schema};
use crate::{Site, schema::Usage};

/// Something in a schema that is legal but probably unintended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lint {
    /// No rule reads this fact, so emitting it has no effect.
    UnreadFact {
        /// The fact's name, with any generic arguments.
        name: String,
        /// Where it is declared.
        site: Site,
    },
}

pub(super) fn find(schema: &Schema) -> Vec<Lint> {
    let mut read = vec![false; schema.fact_count];
    read[DESTROY as usize] = true;
    for rule in schema.rules.iter() {
        for port in schema.ports_of(rule) {
            let triggers = (port.usage == Usage::Trigger && !rule.kind.intercepts()) || port.usage == Usage::Wait;
            if triggers || port.usage.is_closed_read() {
                read[port.index as usize] = true;
            }
        }
    }
    let unread = schema.facts().iter().zip(read).filter(|(_, read)| !read);
    unread.map(|(fact, _)| Lint::UnreadFact { name: fact.info.name.to_string(), site: *fact.info.site() }).collect()
}

impl fmt::Display for Lint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::UnreadFact { name, site } = self;
        write!(f, "nothing reads the fact `{name}` ({}:{})", site.file, site.line)
    }
}
