//! The rules and types of a schema, as the page wants them.

use hashbrown::HashMap;
use serde::Serialize;

use crate::{
    Schema, Site,
    schema::{Access, Kind, LinkedRule, RuleKind, TypeInfo, Usage},
    tools::explain::terms,
};

#[derive(Serialize)]
pub(super) struct Graph {
    /// In the order in which they run.
    rules: Vec<Rule>,
    types: Vec<Type>,
    /// Maps the key of a rule's or type's site to its position in `rules` or `types`.
    #[serde(skip)]
    numbers: HashMap<u64, u32>,
}

#[derive(Serialize)]
struct Rule {
    path: &'static str,
    site: String,
    kind: &'static str,
    uses: Vec<Use>,
    /// The type names of the rule's resources.
    resources: Vec<&'static str>,
    /// The rule's parameters that reach other entities or the past, such as `State`.
    views: Vec<String>,
    /// Lists of types. A subject needs a fact or a change from each list. Empty for a rule that needs no fact.
    needs: Vec<Vec<u32>>,
    /// The outputs that a subject must have.
    holds: Vec<u32>,
    /// The rule's [`period`].
    every: Option<u32>,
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
            let (mut resources, mut views) = (Vec::new(), Vec::new());
            add_params(linked.rule.signature, &mut resources, &mut views);
            let (ports, number) = (schema.ports_of(linked), |info: &TypeInfo| numbers[&info.shown().site().key]);
            let of_facts = |facts: Vec<u32>| facts.iter().map(|&it| number(schema.facts()[it as usize].info)).collect();
            let holds = ports.iter().filter(|port| port.usage == Usage::Holds);
            Rule {
                path,
                site: format!("{file}:{line}"),
                kind: linked.kind.noun(),
                uses: uses.collect(),
                resources,
                views,
                needs: terms(linked.kind, ports).into_iter().map(of_facts).collect(),
                holds: holds.filter_map(|port| schema.type_at(port)).map(number).collect(),
                every: period(schema, linked),
            }
        });
        Self { rules: rules.collect(), types: types.map(Type::new).collect(), numbers }
    }

    /// Panics unless the graph has all of the schema's rules and types.
    #[track_caller]
    pub fn check(&self, schema: &Schema) {
        let mut sites = schema.rules().chain(schema.shown_types().map(TypeInfo::site));
        if let Some(site) = sites.find(|site| !self.numbers.contains_key(&site.key)) {
            panic!("the inspector was made for a schema without {site}: give `Inspector::new` this simulation");
        }
    }

    /// The number of the rule or type that is declared at `site`.
    pub fn number(&self, site: &Site) -> u32 {
        self.numbers[&site.key]
    }

    /// The number of the rule with this path, as a recording has it.
    #[cfg(feature = "serde")]
    pub fn find_rule(&self, path: &str) -> Option<u32> {
        self.rules.iter().position(|rule| rule.path == path).map(|number| number as u32)
    }
}

/// If the rule runs without a fact, the number of ticks over which it spreads those calls.
pub(super) fn period(schema: &Schema, rule: &LinkedRule) -> Option<u32> {
    match rule.kind {
        RuleKind::EachTick { every } => Some(every),
        _ => schema.ports_of(rule).iter().any(|port| port.usage == Usage::Missing).then_some(1),
    }
}

fn add_params(accesses: &[Access], resources: &mut Vec<&'static str>, views: &mut Vec<String>) {
    for access in accesses {
        match access {
            Access::Resource(resource) => resources.push((resource.name)()),
            Access::State => views.push("State".to_owned()),
            Access::Many([Access::Type(_, info), Access::Everyone]) => views.push(format!("StateOf<{}>", info.name)),
            Access::Many([Access::Type(_, info), Access::Past]) => views.push(format!("Previous<{}>", info.name)),
            access => add_params(access.parts(), resources, views),
        }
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
