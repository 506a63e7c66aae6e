//! A schema's tables as text.

use std::fmt;

use super::{LinkedRule, Schema, Task};
use crate::schema::Usage;

/// Prints the dispatch map, the masks and the schedule.
impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "dispatch map")?;
        for (number, fact) in self.facts().iter().enumerate() {
            let mut steps = self.wakes[fact.wakes.range()].to_vec();
            steps.sort_unstable();
            steps.dedup();
            let rules: Vec<_> =
                steps.iter().map(|&step| self.describe(self.steps[step as usize].task, false)).collect();
            let rules = if rules.is_empty() { "nothing".to_owned() } else { rules.join(", ") };
            writeln!(f, "  {number:>4}  {} wakes {rules}", fact.info.name)?;
        }

        writeln!(f, "masks")?;
        for rule in self.scheduled_rules().filter(|rule| !rule.mask.is_empty()) {
            write!(f, "  {} needs", rule.rule.site.path)?;
            for mask in &self.masks[rule.mask.range()] {
                write!(f, " {:#b} << {}", mask.bits, 64 * mask.word)?;
            }
            writeln!(f)?;
        }

        writeln!(f, "schedule")?;
        for (number, step) in (0..).zip(self.steps.iter()) {
            let mut indent = String::new();
            for (cycle, heading) in [(step.passes, "in passes:"), (step.rounds, "in rounds:")] {
                if !cycle.is_empty() {
                    if cycle.start == number {
                        writeln!(f, "        {indent}{heading}")?;
                    }
                    indent.push_str("  ");
                }
            }
            writeln!(f, "  {number:>4}  {indent}{}", self.describe(step.task, true))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Schema {
    fn describe(&self, task: Task, in_full: bool) -> String {
        match task {
            Task::Close(fact) => format!("close {}", self.types[fact as usize].info.name),
            Task::Run(rule) => {
                let linked = &self.rules[rule as usize];
                let path = linked.rule.site.path;
                if in_full { format!("{} {path}: {}", linked.kind.noun(), self.uses(linked)) } else { path.to_owned() }
            }
        }
    }

    /// Names each use once, and the facts of an `any` as one use.
    fn uses(&self, rule: &LinkedRule) -> String {
        let edges = Vec::from_iter(self.edges_of(rule));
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
}
