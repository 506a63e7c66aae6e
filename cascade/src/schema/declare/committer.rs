//! The checks that need only one committer's description. Its macro runs them, and so can point at the offending token.

use super::{Access, Policy, Rule, TypeInfo, Usage};
use crate::{base::each, schema::Message};

#[track_caller]
pub(super) const fn check_param(rule: &Rule, position: usize) {
    let (Some(output), Access::Type(usage, fact)) = (committed(rule), rule.signature[position]) else {
        return;
    };
    if !usage.is_fact_param() {
        return;
    }
    if !may_affect(fact, output) {
        let mut error = Message::new();
        error.of(fact).text(" is not in the `affected_by` of ").of(output);
        error.text(": add it there, or drop this parameter").fail();
    }
    if let (Usage::One, [Access::Type(Usage::Missing, _)]) = (usage, rule.conditions) {
        let mut error = Message::new();
        error.text("with `also_when_missing`, an entity may have no ").of(fact);
        error.text(": take `Option<&").name(&fact.name).text(">` or `Facts<").name(&fact.name).text(">`").fail();
    }
    each!(access in rule.signature => {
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
}

#[track_caller]
pub(super) const fn check_output(rule: &Rule) {
    let Some(output) = committed(rule) else { return };
    each!(affecting in output.affected_by() => {
        if Access::Many(rule.signature).count(affecting.fact) == 0 {
            let mut error = Message::new();
            error.of(output).text(" is `affected_by` ").of(affecting.fact);
            error.text(", but its committer does not take it: ");
            error.text("add a parameter `Facts<").name(&affecting.fact.name);
            error.text(">`, or drop it from the list").fail();
        }
    });
    let mut can_run = !rule.conditions.is_empty();
    each!(access in rule.signature => {
        can_run |= matches!(access, Access::Type(usage, _) if usage.is_fact_param());
    });
    if !can_run {
        let mut error = Message::new();
        error.text("the committer of ").of(output).text(" takes no fact, so it would never run: ");
        error.text("add a parameter `&F`, `Option<&F>` or `Facts<F>`").fail();
    }
}

#[track_caller]
pub(super) const fn check_edited(rule: &Rule, position: usize) {
    let (Access::Many([Access::Type(_, output), ..]), [Access::Type(_, fact), ..]) =
        (rule.signature[position], rule.conditions)
    else {
        return;
    };
    let mut error = Message::new();
    if let Policy::Priority | Policy::Latest = output.policy() {
        error.text("the policy of ").of(output).text(" picks one fact, but a committer with `on =` runs for each: ");
        error.text("drop the policy, or drop `on` and return the output").fail();
    }
    if !may_affect(fact, output) {
        error.of(fact).text(" is not in the `affected_by` of ").of(output).text(": add it there").fail();
    }
}

#[track_caller]
pub(super) const fn check_derived_param(rule: &Rule, position: usize) {
    let mut error = Message::new();
    match (rule.signature[position], committed(rule)) {
        (Access::Type(Usage::Holds | Usage::MayHold, read), Some(own)) if read.name.site.key == own.name.site.key => {
            error.text("a derived rule cannot take its own subject's ").of(own).text(", which it is working out: ");
            error.text("take `StateOf<").name(&own.name).text(">` for other entities', or make it a committer").fail();
        }
        // A rule that reads its own output writes in waves, between which two entities that swap keys would clash.
        (Access::Many([Access::Type(_, read), Access::Everyone]), Some(own))
            if read.name.site.key == own.name.site.key && matches!(own.output(), Some(it) if it.has_unique_index) =>
        {
            error.text("a derived rule cannot read its own output ").of(own).text(", since that has a unique index: ");
            error.text("drop `unique`, or put the index on a second derived output that follows from this one").fail();
        }
        (Access::Type(Usage::Holds | Usage::MayHold, _) | Access::Resource(_), _) => {}
        (Access::Many([] | [_, Access::Everyone]), _) => {}
        _ => {
            error
                .text("a derived rule only reads state: take `Entity`, `&S`, `Option<&S>`, `StateOf<S>` or `Res<T>`, ");
            error.text("or move this to a reducer with `on_change`").fail();
        }
    }
}

const fn committed(rule: &Rule) -> Option<&'static TypeInfo> {
    match rule.signature {
        [.., Access::Type(Usage::Commit, output)] => Some(output),
        _ => None,
    }
}

const fn may_affect(fact: &TypeInfo, output: &TypeInfo) -> bool {
    let mut is_listed = output.affected_by().is_empty();
    each!(affecting in output.affected_by() => { is_listed |= affecting.fact.name.site.key == fact.name.site.key });
    is_listed
}
