//! Things in a schema that are legal but probably unintended.

mod counting;
mod order;
mod steps;

use std::fmt;

use super::{DESTROY, Data, Destroy, Schema};
use crate::{Site, schema::Usage};

/// Something in a schema that is legal but probably unintended. `{}` prints it with its remedy.
///
/// A type is given by its name, with any generic arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lint {
    /// No rule reads this fact, so emitting it has no effect.
    UnreadFact {
        /// The fact.
        name: String,
        /// Where it is declared.
        site: Site,
    },
    /// Two modifiers of one fact have the same priority, so renaming one can change their order.
    ModifierOrder {
        /// The fact.
        fact: String,
        /// The two modifiers, in the order in which they run.
        rules: [Site; 2],
    },
    /// Two rules with `Then` or `Wait` have the same trigger and priority, so renaming one can change their order.
    StackOrder {
        /// The fact, or the output of an `on_change`.
        trigger: String,
        /// The two rules, in the order in which their facts come.
        rules: [Site; 2],
    },
    /// A rule wants two facts together, and they can come in different steps.
    ReadAcrossSteps {
        /// The rule.
        rule: Site,
        /// A fact that makes the rule run, and another that the rule reads.
        facts: [String; 2],
    },
    /// An output's policy chooses among the facts of one step, and they can come in several.
    PolicyAcrossSteps {
        /// The output.
        output: String,
        /// Its committer.
        rule: Site,
    },
    /// The fact of an `also_when_missing` can come in a later step, after the first step has already found it missing.
    MissingAcrossSteps {
        /// The fact.
        fact: String,
        /// The committer.
        rule: Site,
    },
    /// A reducer emits a bag, but its trigger is a bare `#[fact]`. Two equal triggers collapse into one, so the reducer
    /// emits only once for them.
    UncountedTrigger {
        /// The reducer.
        rule: Site,
        /// Its trigger.
        fact: String,
        /// What it emits.
        bag: String,
    },
    /// A reducer reads an output that its own facts go on to change. All its calls in one step see the same old value,
    /// so two purchases could spend the same gold.
    StaleRead {
        /// The reducer.
        rule: Site,
        /// Its trigger.
        fact: String,
        /// What it reads.
        output: String,
    },
}

pub(super) fn find(schema: &Schema) -> Vec<Lint> {
    let lints = [unread_facts, order::find, steps::find, counting::find].into_iter().flat_map(|find| find(schema));
    // A game cannot change a shipped feature, and need not read all the facts that it emits.
    lints.filter(|lint| !lint.sites().iter().all(|site| site.is_in_crate_of(Destroy::INFO.site()))).collect()
}

impl Lint {
    /// The declarations that the lint is about.
    fn sites(&self) -> &[Site] {
        match self {
            Self::ModifierOrder { rules, .. } | Self::StackOrder { rules, .. } => rules,
            Self::UnreadFact { site, .. }
            | Self::ReadAcrossSteps { rule: site, .. }
            | Self::PolicyAcrossSteps { rule: site, .. }
            | Self::MissingAcrossSteps { rule: site, .. }
            | Self::UncountedTrigger { rule: site, .. }
            | Self::StaleRead { rule: site, .. } => std::slice::from_ref(site),
        }
    }
}

fn unread_facts(schema: &Schema) -> Vec<Lint> {
    let mut read = vec![false; schema.fact_count];
    read[DESTROY as usize] = true;
    for rule in schema.rules.iter() {
        for port in schema.ports_of(rule) {
            let triggers = (port.usage == Usage::Trigger && !rule.kind.intercepts()) || port.usage == Usage::Wait;
            if triggers || port.usage.is_closed_read() {
                read[port.index as usize] = true;
            }
        }
    }
    let unread = schema.facts().iter().zip(read).filter(|(_, read)| !read);
    unread.map(|(fact, _)| Lint::UnreadFact { name: fact.info.name.to_string(), site: *fact.info.site() }).collect()
}

fn name_of(schema: &Schema, fact: u32) -> String {
    schema.facts()[fact as usize].info.shown().name.to_string()
}

impl fmt::Display for Lint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnreadFact { name, site } => {
                write!(f, "nothing reads the fact `{name}` ({}:{})", site.file, site.line)
            }
            Self::ModifierOrder { fact, rules: [first, second] } => write!(
                f,
                "{first} modifies `{fact}` before {second} only because of their names: give one a `priority`"
            ),
            Self::StackOrder { trigger, rules: [first, second] } => write!(
                f,
                "after `{trigger}`, the `Then` facts of {first} come before those of {second} only because of their \
                 names: give one a `priority`"
            ),
            Self::ReadAcrossSteps { rule, facts: [cause, read] } => write!(
                f,
                "{rule} sees `{cause}` and `{read}` together only within a step, and they can come in different \
                 steps: emit them together, or keep `{read}` in an output"
            ),
            Self::PolicyAcrossSteps { output, rule } => write!(
                f,
                "the policy of `{output}` chooses among the facts of one step, and those of {rule} can come in \
                 several, of which the last wins: emit them together, or choose in a committer with `on =`"
            ),
            Self::MissingAcrossSteps { fact, rule } => write!(
                f,
                "{rule} runs if the first step has no `{fact}`, but one can come in a later step: emit it from a \
                 reducer of the first step, or keep it in an output"
            ),
            Self::UncountedTrigger { rule, fact, bag } => write!(
                f,
                "{rule} emits the bag `{bag}` for each `{fact}`, but two equal `{fact}`s on an entity are one: \
                 declare it `#[fact(bag)]` if they are two, or else `#[fact(set)]`"
            ),
            Self::StaleRead { rule, fact, output } => write!(
                f,
                "{rule} reads `{output}` and returns a fact that changes it, so two `{fact}`s in a step both find the \
                 old value: make it a `#[committer(on = {fact})]` that takes `&mut {output}`"
            ),
        }
    }
}
