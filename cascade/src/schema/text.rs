//! A schema's tables as text.

use std::fmt;

use super::{LinkedRule, Node, Schema, TypeInfo};
use crate::schema::Usage;

/// Prints the dispatch map and the schedule.
impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut woken = vec![Vec::new(); self.fact_count];
        for rule in self.scheduled_rules() {
            self.facts_that_wake(rule).for_each(|fact| woken[fact as usize].push(rule.rule.site.path));
        }
        writeln!(f, "dispatch map")?;
        for (number, (fact, mut rules)) in self.facts().iter().zip(woken).enumerate() {
            rules.dedup();
            let rules = if rules.is_empty() { "nothing".to_owned() } else { rules.join(", ") };
            writeln!(f, "  {number:>4}  {} wakes {rules}", name_of(fact.info))?;
        }
        writeln!(f, "schedule")?;
        for (number, scheduled) in (0..).zip(self.schedule.iter()) {
            let mut indent = String::new();
            for (cycle, heading) in [(scheduled.passes, "in passes:"), (scheduled.rounds, "in rounds:")] {
                if !cycle.is_empty() {
                    if cycle.start == number {
                        writeln!(f, "        {indent}{heading}")?;
                    }
                    indent.push_str("  ");
                }
            }
            writeln!(f, "  {number:>4}  {indent}{}", describe(self, scheduled.node))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn name_of(fact: &TypeInfo) -> String {
    format!("{}{}", if fact.is_change() { "a change of " } else { "" }, fact.shown().name)
}

fn describe(schema: &Schema, node: Node) -> String {
    match node {
        Node::Fact(fact) => format!("close {}", name_of(schema.types[fact as usize].info)),
        Node::Rule(rule) => {
            let linked = &schema.rules[rule as usize];
            format!("{} {}: {}", linked.kind.noun(), linked.rule.site.path, uses(schema, linked))
        }
    }
}

/// Names each use once, and the facts of an `any` as one use.
fn uses(schema: &Schema, rule: &LinkedRule) -> String {
    let edges = Vec::from_iter(schema.edges_of(rule));
    let mut uses = Vec::new();
    for term in edges.chunk_by(|_, &(usage, _)| usage == Usage::OrJoined) {
        let names = Vec::from_iter(term.iter().map(|(_, info)| info.name.to_string()));
        let (usage, _) = term[0];
        let phrase = format!("{} {}", usage.verb(), names.join(" or "));
        if !uses.contains(&phrase) {
            uses.push(phrase);
        }
    }
    uses.join(", ")
}
