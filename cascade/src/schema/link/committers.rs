//! Checks that each output has the committers that its declaration asks for.

use super::{Link, Message, NONE, each, key_map::look_up};
use crate::schema::{Access, Affecting, Policy, Rule, RuleKind, TypeInfo, Usage};

impl Link<'_> {
    pub(super) const fn check_committers(&mut self) {
        each!(rule in 0, self.rules.len() => {
            if self.error.is_empty() && self.rules[rule].kind.is_committer() {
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
            if self.error.is_empty() && self.types[output].committer != NONE {
                self.check_each_fact_is_committed(output);
            }
        });
    }

    /// A committer that returns its output has been checked by its macro.
    const fn check_each_fact_is_committed(&mut self, output: usize) {
        let (info, first) = (self.types[output].info, self.types[output].committer);
        if !matches!(self.rules[first as usize].kind, RuleKind::CommitterOn) {
            return;
        }
        each!(affecting in affected_by(info) => {
            let fact = look_up(self.directory, affecting.fact.name.site.key);
            if self.committer_on(first as usize, self.rules.len(), fact).is_none() && self.error.is_empty() {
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

    /// Checks that `rule` may commit the output that the rule `first` commits too.
    const fn check_second_committer(&mut self, first: usize, rule: usize, output: &TypeInfo) {
        let (ours, theirs) = (self.rules[rule], self.rules[first]);
        let (rival, problem, remedy) = match self.committer_on(first, rule, self.ports[ours.ports.start as usize].index)
        {
            _ if !matches!((ours.kind, theirs.kind), (RuleKind::CommitterOn, RuleKind::CommitterOn)) => (
                first,
                " has two committers:",
                "merge them into one that takes the facts of both, give each its own `on = F` and `&mut S`, \
                 or leave one out with `without = [..]`",
            ),
            Some(rival) => {
                (rival, " has two committers on one fact:", "merge them, or leave one out with `without = [..]`")
            }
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
        let mut port = linked.ports.end as usize - 1;
        while !matches!(self.ports[port].usage, Usage::Commit) {
            port -= 1;
        }
        let number = self.ports[port].index;
        let output = self.types[self.census.facts + number as usize];
        (self.rules[rule].output, self.rules[rule].policy) = (number, output.info.policy());
        match output.committer {
            NONE => self.types[self.census.facts + number as usize].committer = rule as u32,
            first => self.check_second_committer(first as usize, rule, output.info),
        }
        if !matches!(output.info.policy(), Policy::Priority) {
            return;
        }
        each!(affecting in affected_by(output.info) => {
            let fact = look_up(self.directory, affecting.fact.name.site.key);
            each!(port in linked.ports.start, linked.ports.end => {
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

const fn may_affect(fact: &TypeInfo, output: &TypeInfo) -> bool {
    let mut is_listed = affected_by(output).is_empty();
    each!(affecting in affected_by(output) => { is_listed |= affecting.fact.name.site.key == fact.name.site.key });
    is_listed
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
        if !may_affect(fact, output) {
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

    /// Checks a committer with `on =` against the output that it takes at `position`.
    #[track_caller]
    pub const fn check_edited(self, position: usize) -> Self {
        let (Access::Many([Access::Type(_, output), ..]), [Access::Type(_, fact), ..]) =
            (self.signature[position], self.conditions)
        else {
            return self;
        };
        let mut error = Message::new();
        if let Policy::Priority | Policy::Latest = output.policy() {
            error
                .text("the policy of ")
                .of(output)
                .text(" picks one fact, but a committer with `on =` runs for each: ");
            error.text("drop the policy, or drop `on` and return the output").fail();
        }
        if !may_affect(fact, output) {
            error.of(fact).text(" is not in the `affected_by` of ").of(output).text(": add it there").fail();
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
