//! Checks that each output has the one committer that its declaration asks for.

use super::{Link, Message, NONE, each, key_map::look_up};
use crate::schema::{Access, Affecting, Rule, RuleKind, TypeInfo, Usage};

impl Link<'_> {
    pub(super) const fn check_committers(&mut self) {
        each!(rule in 0, self.rules.len() => {
            if self.error.is_empty() && matches!(self.rules[rule].kind, RuleKind::Committer) {
                self.assign_committer(rule);
            }
        });
        each!(output in self.census.facts, self.census.facts + self.census.outputs => {
            let info = self.types[output].info;
            if self.error.is_empty() && self.types[output].committer == NONE && !affected_by(info).is_empty() {
                self.error.text("the output ").site(info.site());
                self.error.text(" has `affected_by` but no committer in this schema: ");
                self.error.text("add a `#[committer]` that returns it, or drop `affected_by` to make it constant");
            }
        });
    }

    const fn assign_committer(&mut self, rule: usize) {
        let linked = self.rules[rule];
        let output = &mut self.types[self.census.facts + self.ports[linked.ports.end as usize - 1].index as usize];
        if output.committer != NONE {
            self.error.text("the output ").of(output.info).text(" has two committers:\n  ");
            self.error.site(&self.rules[output.committer as usize].rule.site).text("\n  ").site(&linked.rule.site);
            self.error
                .text("\nmerge them into one that takes the facts of both, or leave one out with `without = [..]`");
        }
        output.committer = rule as u32;
        self.rules[rule].policy = output.info.policy();
        each!(affecting in affected_by(output.info) => {
            let fact = look_up(self.directory, affecting.fact.name.site.key);
            each!(port in linked.ports.start + linked.conditions as u32, linked.ports.end => {
                if self.ports[port].usage.is_fact_param() && self.ports[port].index == fact {
                    self.ports[port].rank = affecting.rank;
                }
            });
        });
    }
}

const fn affected_by(output: &TypeInfo) -> &'static [Affecting] {
    match output.output() {
        Some(output) => output.affected_by,
        None => &[],
    }
}

/// The checks that need only the committer, so that its macro can point at the offending token.
impl Rule {
    /// Checks the committer's parameter at `position`.
    #[track_caller]
    pub const fn check_param(self, position: usize) -> Self {
        let (Some(output), Access::Type(usage, fact)) = (self.committed(), self.signature[position]) else {
            return self;
        };
        if !usage.is_fact_param() {
            return self;
        }
        let mut listed = affected_by(output).is_empty();
        each!(affecting in affected_by(output) => { listed |= affecting.fact.name.site.key == fact.name.site.key });
        if !listed {
            let mut error = Message::new();
            error.of(fact).text(" is not in the `affected_by` of ").of(output);
            error.text(": add it there, or drop this parameter").fail();
        }
        if let (Usage::One, [Access::Type(Usage::Missing, _)]) = (usage, self.conditions) {
            let mut error = Message::new();
            error.text("with `also_when_missing`, an entity may have no ").of(fact);
            error.text(": take `Option<&").name(&fact.name).text(">` or `Facts<").name(&fact.name).text(">`").fail();
        }
        each!(access in self.signature => {
            if let (Usage::One, Access::Type(other_usage, other)) = (usage, access)
                && other_usage.is_fact_param()
                && other.name.site.key != fact.name.site.key
            {
                let mut error = Message::new();
                error.of(other).text(" also affects ").of(output).text(", so an entity may have no ").of(fact);
                error.text(": take `Option<&").name(&fact.name);
                error.text(">` or `Facts<").name(&fact.name).text(">`").fail();
            }
        });
        self
    }

    /// Checks that the committer takes each fact that affects its output.
    #[track_caller]
    pub const fn check_output(self) -> Self {
        let Some(output) = self.committed() else { return self };
        each!(affecting in affected_by(output) => {
            if Access::Many(self.signature).count(affecting.fact) == 0 {
                let mut error = Message::new();
                error.of(output).text(" is `affected_by` ").of(affecting.fact);
                error.text(", but its committer does not take it: ");
                error.text("add a parameter `Facts<").name(&affecting.fact.name);
                error.text(">`, or drop it from the list").fail();
            }
        });
        let mut can_run = !self.conditions.is_empty();
        each!(access in self.signature => {
            can_run |= matches!(access, Access::Type(usage, _) if usage.is_fact_param());
        });
        if !can_run {
            let mut error = Message::new();
            error.text("the committer of ").of(output).text(" takes no fact, so it would never run: ");
            error.text("add a parameter `&F`, `Option<&F>` or `Facts<F>`").fail();
        }
        self
    }

    const fn committed(&self) -> Option<&'static TypeInfo> {
        match self.signature {
            [.., Access::Type(Usage::Commit, output)] => Some(output),
            _ => None,
        }
    }
}
