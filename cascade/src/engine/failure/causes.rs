//! Follows a tick's events back to their roots. It is all that a recording sees of the tick's facts.

use super::{ChainLink, error::Chain, trace::Trace};
use crate::{Schema, base::Stamp, engine::tick::Driver, schema::TypeInfo, storage::Rows};

/// An event that is about to be delivered.
pub(crate) struct Caused {
    pub stamp: Stamp,
    pub info: &'static TypeInfo,
    pub text: String,
    pub chain: Vec<ChainLink>,
    /// How many links are left out of the middle.
    pub omitted: usize,
}

impl Driver {
    /// The events of a try whose rules have all run, oldest first.
    pub fn events_with_causes(&mut self, schema: &Schema) -> Vec<Caused> {
        let mut events = Vec::new();
        for (sink, event) in self.outbox.events.iter_mut().zip(schema.events()) {
            events.extend(sink.rows().iter().map(|(stamp, value)| (stamp, event.info, format!("{value:?}"))));
        }
        if events.is_empty() {
            return Vec::new();
        }
        events.sort_unstable_by_key(|(stamp, ..)| stamp.order());
        // Every fact has closed.
        let open = Vec::from_iter(schema.facts().iter().map(|fact| Rows::new(&fact.info.shape)));
        let trace = Trace::new(schema, self, &open, false);
        let caused = events.into_iter().map(|(stamp, info, text)| {
            let Chain { links, omitted, .. } = trace.chain(stamp);
            Caused { stamp, info, text, chain: links, omitted }
        });
        caused.collect()
    }
}
