//! The memory that the linker works in: arrays at compile time, vectors at start-up.

use super::{
    Entry, Message, Root, Totals,
    graph::{Edge, Node},
    link,
    sort::Sorter,
};
use crate::{
    Schema,
    schema::{Data, Destroy, LinkedRule, LinkedType, Port, Rule, Scheduled, TypeInfo},
    storage::Shared,
};

/// All the memory of one run of the linker. Each stage borrows the parts that it needs.
pub(super) struct Memory<'a> {
    pub totals: Totals,
    pub error: &'a mut Message,

    // The tables, as in `Schema`.
    pub rules: &'a mut [LinkedRule],
    pub types: &'a mut [LinkedType],
    pub schedule: &'a mut [Scheduled],
    pub ports: &'a mut [Port],
    pub directory: &'a mut [Entry],

    /// The features, rules and listed types that walks have visited.
    pub seen: &'a mut [Entry],
    /// The rules and the listed types, in the order of registration.
    pub listed_rules: &'a mut [&'static Rule],
    pub listed_types: &'a mut [&'static TypeInfo],
    pub sorter: Sorter<'a>,
    pub nodes: &'a mut [Node],
    pub edges: &'a mut [Edge],
}

/// Links `$root` into the tables `$t`, with working arrays made by `$array!(value; length)`, and
/// gives the [`Message`] of what went wrong.
macro_rules! link_into {
    ($t:ident, $root:ident, $totals:ident, $array:ident, $rules:expr, $types:expr, $scratch:expr) => {{
        let mut error = Message::new();
        let mut memory = Memory {
            totals: $totals,
            error: &mut error,
            rules: &mut $t.rules,
            types: &mut $t.types,
            schedule: &mut $t.schedule,
            ports: &mut $t.ports,
            directory: &mut $t.directory,
            seen: &mut $array![Entry::EMPTY; $scratch],
            listed_rules: &mut $array![LinkedRule::UNSET.rule; $rules],
            listed_types: &mut $array![Destroy::INFO; $types],
            sorter: Sorter {
                keys: &mut $array![super::sort::Key::LEAST; $scratch],
                order: &mut $array![0; $scratch],
                spare: &mut $array![0; $scratch],
            },
            nodes: &mut $array![Node::NEW; $scratch],
            edges: &mut $array![Edge::UNSET; $scratch],
        };
        link($root, &mut memory);
        error
    }};
}

macro_rules! array {
    ($value:expr; $length:expr) => {
        [$value; $length]
    };
}

/// The tables of a schema linked at compile time. The lengths come from its [`Totals`].
pub struct Tables<
    const RULES: usize,
    const TYPES: usize,
    const SCHEDULE: usize,
    const PORTS: usize,
    const DIRECTORY: usize,
> {
    rules: [LinkedRule; RULES],
    types: [LinkedType; TYPES],
    schedule: [Scheduled; SCHEDULE],
    ports: [Port; PORTS],
    directory: [Entry; DIRECTORY],
    totals: Totals,
}

impl<const RULES: usize, const TYPES: usize, const SCHEDULE: usize, const PORTS: usize, const DIRECTORY: usize>
    Tables<RULES, TYPES, SCHEDULE, PORTS, DIRECTORY>
{
    /// Links `root`, or stops compilation with the reason why it cannot be linked.
    #[track_caller]
    pub const fn link<const SCRATCH: usize>(root: &Root<'_>, totals: Totals) -> Self {
        let mut tables = Self {
            rules: [LinkedRule::UNSET; RULES],
            types: [LinkedType::UNSET; TYPES],
            schedule: [Scheduled::UNSET; SCHEDULE],
            ports: [Port::UNSET; PORTS],
            directory: [Entry::EMPTY; DIRECTORY],
            totals,
        };
        let error = link_into!(tables, root, totals, array, RULES, TYPES, SCRATCH);
        if !error.is_empty() {
            error.fail();
        }
        tables
    }

    /// The schema that borrows these tables.
    pub const fn schema(&'static self) -> Schema {
        Schema {
            rules: Shared::borrowed(&self.rules),
            types: Shared::borrowed(&self.types),
            schedule: Shared::borrowed(&self.schedule),
            ports: Shared::borrowed(&self.ports),
            directory: Shared::borrowed(&self.directory),
            fact_count: self.totals.facts,
            output_count: self.totals.outputs,
        }
    }
}

/// Links `root` into a schema that owns its tables.
pub(super) fn link_on_heap(root: &Root<'_>, totals: Totals) -> Result<Schema, String> {
    struct Vectors {
        rules: Vec<LinkedRule>,
        types: Vec<LinkedType>,
        schedule: Vec<Scheduled>,
        ports: Vec<Port>,
        directory: Vec<Entry>,
    }
    let mut tables = Vectors {
        rules: vec![LinkedRule::UNSET; totals.rules()],
        types: vec![LinkedType::UNSET; totals.types()],
        schedule: vec![Scheduled::UNSET; totals.schedule()],
        ports: vec![Port::UNSET; totals.ports()],
        directory: vec![Entry::EMPTY; totals.directory()],
    };
    #[allow(clippy::useless_vec, reason = "the lengths are not constants")]
    let error = link_into!(tables, root, totals, vec, totals.rules(), totals.types(), totals.scratch());
    if !error.is_empty() {
        return Err(error.as_str().to_owned());
    }
    Ok(Schema {
        rules: tables.rules.into(),
        types: tables.types.into(),
        schedule: tables.schedule.into(),
        ports: tables.ports.into(),
        directory: tables.directory.into(),
        fact_count: totals.facts,
        output_count: totals.outputs,
    })
}
