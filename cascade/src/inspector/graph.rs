//! The rules and types of a schema, as the page wants them.

use hashbrown::HashMap;
use serde::Serialize;

use crate::{
    Schema, Site,
    schema::{Kind, TypeInfo},
};

#[derive(Serialize)]
pub(super) struct Graph {
    /// In the order in which they run.
    rules: Vec<Rule>,
    types: Vec<Type>,
    /// By the key of its site, the place of each rule or type in its list.
    #[serde(skip)]
    numbers: HashMap<u64, u32>,
}

#[derive(Serialize)]
struct Rule {
    path: &'static str,
    site: String,
    kind: &'static str,
    uses: Vec<Use>,
}

#[derive(Serialize)]
struct Use {
    r#type: u32,
    verb: &'static str,
    writes: bool,
}

#[derive(Serialize)]
struct Type {
    name: String,
    path: &'static str,
    kind: &'static str,
}

impl Graph {
    pub fn new(schema: &Schema) -> Self {
        let types = schema.shown_types();
        let mut numbers = HashMap::from_iter(types.clone().map(|info| info.site().key).zip(0..));
        numbers.extend(schema.rules().map(|site| site.key).zip(0..));
        let rules = schema.scheduled_rules().map(|linked| {
            let Site { path, file, line, .. } = linked.rule.site;
            let uses = schema.edges_of(linked).map(|(usage, info)| Use {
                r#type: numbers[&info.site().key],
                verb: usage.verb(),
                writes: usage.writes(),
            });
            Rule { path, site: format!("{file}:{line}"), kind: linked.kind.noun(), uses: uses.collect() }
        });
        Self { rules: rules.collect(), types: types.map(Type::new).collect(), numbers }
    }

    /// The number of the rule or type that is declared at `site`.
    pub fn number(&self, site: &Site) -> u32 {
        *self.numbers.get(&site.key).expect("an inspector records the schema that it was made for")
    }
}

impl Type {
    fn new(info: &TypeInfo) -> Self {
        let kind = match info.kind {
            Kind::Set { .. } | Kind::Bag | Kind::Reaction(..) | Kind::Change(..) => "fact",
            Kind::Output(_) => "output",
            Kind::Event => "event",
        };
        Self { name: info.name.to_string(), path: info.site().path, kind }
    }
}
