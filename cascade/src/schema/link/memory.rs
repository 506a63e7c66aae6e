//! The memory that the linker works in: arrays at compile time, vectors at start-up.

use std::borrow::Cow;

use super::{
    Census, Entry, Message, Root,
    graph::{Edge, Node},
    sort::Sorter,
};
use crate::{
    Schema,
    schema::{Data, Destroy, LinkedRule, LinkedType, Mask, Port, Rule, Step, TypeInfo},
};

/// The state of one run of the linker.
pub(super) struct Link<'a> {
    pub census: Census,
    pub error: &'a mut Message,

    // The tables, as in `Schema`.
    pub rules: &'a mut [LinkedRule],
    pub types: &'a mut [LinkedType],
    pub steps: &'a mut [Step],
    pub ports: &'a mut [Port],
    pub wakes: &'a mut [u32],
    pub masks: &'a mut [Mask],
    pub directory: &'a mut [Entry],

    /// The features, rules and listed types that walks have visited.
    pub seen: &'a mut [Entry],
    /// The rules and the listed types, in the order of registration.
    pub listed_rules: &'a mut [&'static Rule],
    pub listed_types: &'a mut [&'static TypeInfo],
    pub sorter: Sorter<'a>,
    pub nodes: &'a mut [Node],
    pub edges: &'a mut [Edge],
    pub used: Used,
}

/// How much of each list is filled.
#[derive(Clone, Copy)]
pub(super) struct Used {
    pub listed_rules: usize,
    pub listed_types: usize,
    /// Facts, outputs and events.
    pub types: [u32; 3],
    pub ports: usize,
    pub resources: u32,
    pub nodes: usize,
    pub edges: usize,
    pub walks: u32,
}

impl Used {
    pub const NOTHING: Self =
        Self { listed_rules: 0, listed_types: 0, types: [0; 3], ports: 0, resources: 0, nodes: 0, edges: 0, walks: 1 };
}

/// Links `$root` into the tables `$t`, with working arrays made by `$array!(value; length)`, and
/// gives the [`Message`] of what went wrong.
macro_rules! link_into {
    ($t:ident, $root:ident, $census:ident, $array:ident, $rules:expr, $types:expr, $scratch:expr) => {{
        let mut error = Message::new();
        Link {
            census: $census,
            error: &mut error,
            rules: &mut $t.rules,
            types: &mut $t.types,
            steps: &mut $t.steps,
            ports: &mut $t.ports,
            wakes: &mut $t.wakes,
            masks: &mut $t.masks,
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
            used: Used::NOTHING,
        }
        .run($root);
        error
    }};
}

macro_rules! array {
    ($value:expr; $length:expr) => {
        [$value; $length]
    };
}

/// The tables of a schema linked at compile time. The lengths come from a [`Census`].
pub struct Tables<
    const RULES: usize,
    const TYPES: usize,
    const STEPS: usize,
    const PORTS: usize,
    const MASKS: usize,
    const DIRECTORY: usize,
> {
    rules: [LinkedRule; RULES],
    types: [LinkedType; TYPES],
    steps: [Step; STEPS],
    ports: [Port; PORTS],
    wakes: [u32; PORTS],
    masks: [Mask; MASKS],
    directory: [Entry; DIRECTORY],
    census: Census,
}

impl<
    const RULES: usize,
    const TYPES: usize,
    const STEPS: usize,
    const PORTS: usize,
    const MASKS: usize,
    const DIRECTORY: usize,
> Tables<RULES, TYPES, STEPS, PORTS, MASKS, DIRECTORY>
{
    /// Links `root`, or stops compilation with the reason why it cannot be linked.
    #[track_caller]
    pub const fn link<const SCRATCH: usize>(root: &Root<'_>, census: Census) -> Self {
        let mut tables = Self {
            rules: [LinkedRule::UNSET; RULES],
            types: [LinkedType::UNSET; TYPES],
            steps: [Step::UNSET; STEPS],
            ports: [Port::UNSET; PORTS],
            wakes: [0; PORTS],
            masks: [Mask::EMPTY; MASKS],
            directory: [Entry::EMPTY; DIRECTORY],
            census,
        };
        let error = link_into!(tables, root, census, array, RULES, TYPES, SCRATCH);
        if !error.is_empty() {
            error.fail();
        }
        tables
    }

    /// The schema that borrows these tables.
    pub const fn schema(&'static self) -> Schema {
        Schema {
            rules: Cow::Borrowed(&self.rules),
            types: Cow::Borrowed(&self.types),
            steps: Cow::Borrowed(&self.steps),
            ports: Cow::Borrowed(&self.ports),
            wakes: Cow::Borrowed(&self.wakes),
            masks: Cow::Borrowed(&self.masks),
            directory: Cow::Borrowed(&self.directory),
            fact_count: self.census.facts,
            output_count: self.census.outputs,
        }
    }
}

/// Links `root` into a schema that owns its tables.
pub(super) fn link_on_heap(root: &Root<'_>, census: Census) -> Result<Schema, String> {
    struct Vectors {
        rules: Vec<LinkedRule>,
        types: Vec<LinkedType>,
        steps: Vec<Step>,
        ports: Vec<Port>,
        wakes: Vec<u32>,
        masks: Vec<Mask>,
        directory: Vec<Entry>,
    }
    let mut tables = Vectors {
        rules: vec![LinkedRule::UNSET; census.rules()],
        types: vec![LinkedType::UNSET; census.types()],
        steps: vec![Step::UNSET; census.steps()],
        ports: vec![Port::UNSET; census.ports()],
        wakes: vec![0; census.ports()],
        masks: vec![Mask::EMPTY; census.masks()],
        directory: vec![Entry::EMPTY; census.directory()],
    };
    #[allow(clippy::useless_vec, reason = "the lengths are not constants")]
    let error = link_into!(tables, root, census, vec, census.rules(), census.types(), census.scratch());
    if !error.is_empty() {
        return Err(error.as_str().to_owned());
    }
    Ok(Schema {
        rules: tables.rules.into(),
        types: tables.types.into(),
        steps: tables.steps.into(),
        ports: tables.ports.into(),
        wakes: tables.wakes.into(),
        masks: tables.masks.into(),
        directory: tables.directory.into(),
        fact_count: census.facts,
        output_count: census.outputs,
    })
}
