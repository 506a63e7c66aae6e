//! Checks that each output has the committers that its declaration asks for.

use super::{Entry, Memory, Message, NONE, each, key_map::look_up};
use crate::schema::{LinkedRule, LinkedType, Policy, Port, RuleKind, TypeInfo, Usage};

/// Records each committer's output and each output's first committer, and checks them.
pub(super) const fn assign(Memory { totals, error, rules, types, ports, directory, .. }: &mut Memory<'_>) {
    let outputs = types.split_at_mut(totals.facts).1.split_at_mut(totals.outputs).0;
    let mut committers = Committers { rules, outputs, ports, directory, error, has_derived: false };
    each!(rule in 0, committers.rules.len() => {
        if committers.error.is_empty() && let RuleKind::Committer | RuleKind::CommitterOn | RuleKind::Derived = committers.rules[rule].kind {
            committers.assign_committer(rule);
        }
    });
    each!(rule in 0, if committers.has_derived { committers.rules.len() } else { 0 } => { committers.check_spawns(rule) });
    each!(output in 0, committers.outputs.len() => {
        if committers.error.is_empty() {
            committers.check_output(output);
        }
    });
}

struct Committers<'a> {
    rules: &'a mut [LinkedRule],
    outputs: &'a mut [LinkedType],
    ports: &'a mut [Port],
    directory: &'a [Entry],
    error: &'a mut Message,
    has_derived: bool,
}

impl Committers<'_> {
    const fn check_spawns(&mut self, rule: usize) {
        each!(port in self.rules[rule].ports.start, self.rules[rule].ports.end => {
            if let Port { usage: Usage::Spawn, index, .. } = self.ports[port]
                && let LinkedType { info, committer: writer, .. } = self.outputs[index as usize]
                && writer != NONE
                && let RuleKind::Derived = self.rules[writer as usize].kind
                && self.error.is_empty()
            {
                self.error.site(&self.rules[rule].rule.site).text(" spawns ").of(info).text(", which ");
                self.error.site(&self.rules[writer as usize].rule.site).text(" derives: leave it out of the bundle, and out of any `requires`");
            }
        });
    }

    const fn check_output(&mut self, output: usize) {
        let LinkedType { info, committer, .. } = self.outputs[output];
        if committer != NONE && matches!(self.rules[committer as usize].kind, RuleKind::Derived) {
            if !info.affected_by().is_empty() {
                self.error
                    .text("the output ")
                    .site(info.site())
                    .text(" is derived, so no fact affects it: drop `affected_by`");
            }
        } else if committer != NONE {
            self.check_each_fact_is_committed(info, committer as usize);
        } else if !info.affected_by().is_empty() {
            self.error.text("the output ").site(info.site());
            self.error.text(" has `affected_by` but no committer in this schema: ");
            self.error.text("add a `#[committer]` that returns it, or drop `affected_by` to make it constant");
        }
    }

    /// Checks that each fact in `affected_by` has a committer with `on =`. A committer that returns its output has been
    /// checked by its macro instead.
    const fn check_each_fact_is_committed(&mut self, info: &TypeInfo, first: usize) {
        if !matches!(self.rules[first].kind, RuleKind::CommitterOn) {
            return;
        }
        each!(affecting in info.affected_by() => {
            let fact = look_up(self.directory, affecting.fact.name.site.key);
            if self.committer_on(first, self.rules.len(), fact).is_none() && self.error.is_empty() {
                self.error.text("the output ").site(info.site()).text(" is `affected_by` ").of(affecting.fact);
                self.error.text(", but has no committer for it: add a `#[committer(on = ");
                self.error.name(&affecting.fact.name).text(")]`, or drop it from the list");
            }
        });
    }

    /// Among the rules from `first` up to `end`, the committer of `first`'s output that is on `fact`.
    const fn committer_on(&self, first: usize, end: usize, fact: u32) -> Option<usize> {
        each!(rule in first, end => {
            let linked = &self.rules[rule];
            if linked.output == self.rules[first].output && self.ports[linked.ports.start as usize].index == fact {
                return Some(rule);
            }
        });
        None
    }

    /// An earlier committer of `first`'s output that is on the same fact as `rule`. `None` if both have patterns.
    const fn rival_on_fact(&self, first: usize, rule: usize) -> Option<usize> {
        let ours = &self.rules[rule];
        match self.committer_on(first, rule, self.ports[ours.ports.start as usize].index) {
            Some(rival) if ours.rule.pattern.is_some() && self.rules[rival].rule.pattern.is_some() => None,
            rival => rival,
        }
    }

    /// Checks that `rule` may commit the output that the rule `first` commits too.
    const fn check_second_committer(&mut self, first: usize, rule: usize, output: &TypeInfo) {
        let (ours, theirs) = (self.rules[rule], self.rules[first]);
        let (rival, problem, remedy) = match self.rival_on_fact(first, rule) {
            _ if matches!((ours.kind, theirs.kind), (RuleKind::Derived, _) | (_, RuleKind::Derived)) => (
                first,
                " is derived, but has two writers:",
                "keep what the other writes in an output of its own, and let the derived rule read that",
            ),
            _ if !matches!((ours.kind, theirs.kind), (RuleKind::CommitterOn, RuleKind::CommitterOn)) => (
                first,
                " has two committers:",
                "merge them into one that takes the facts of both, give each its own `on = F` and `&mut S`, \
                 or leave one out with `without = [..]`",
            ),
            Some(rival) => (
                rival,
                " has two committers on one fact:",
                "merge them, give each a pattern of its own, or leave one out with `without = [..]`",
            ),
            None if !ours.rule.site.is_in_module_of(&theirs.rule.site) => (
                first,
                " has committers in two modules:",
                "only one feature writes an output, so move them together, or let one emit a fact that the other takes",
            ),
            None => return,
        };
        self.error.text("the output ").of(output).text(problem).text("\n  ").site(&self.rules[rival].rule.site);
        self.error.text("\n  ").site(&ours.rule.site).text("\n").text(remedy);
    }

    const fn assign_committer(&mut self, rule: usize) {
        let linked = self.rules[rule];
        self.has_derived |= matches!(linked.kind, RuleKind::Derived);
        let mut port = linked.ports.end as usize - 1;
        while !matches!(self.ports[port].usage, Usage::Commit) {
            port -= 1;
        }
        let number = self.ports[port].index;
        let output = self.outputs[number as usize];
        (self.rules[rule].output, self.rules[rule].policy) = (number, output.info.policy());
        match output.committer {
            NONE => self.outputs[number as usize].committer = rule as u32,
            first => self.check_second_committer(first as usize, rule, output.info),
        }
        if !matches!(output.info.policy(), Policy::Priority) {
            return;
        }
        each!(affecting in output.info.affected_by() => {
            let fact = look_up(self.directory, affecting.fact.name.site.key);
            each!(port in linked.ports.start, linked.ports.end => {
                if self.ports[port].usage.is_fact_param() && self.ports[port].index == fact {
                    self.ports[port].rank = affecting.rank;
                }
            });
        });
    }
}
