//! Which derived rules read each output, and how.

use crate::{
    Schema,
    engine::changes::watched_outputs,
    schema::{Access, LinkedRule, Usage},
    world::Tag,
};

/// A derived rule is known here by its *turn*: its position in the order in which they run.
#[derive(Default)]
pub(in crate::engine) struct DerivedRules {
    pub by_turn: Vec<DerivedRule>,
    /// By output. Empty if no rule is derived.
    pub users: Vec<Users>,
    /// The turns of the rules that take no `&S`, and so run for every entity.
    pub of_everyone: Vec<u32>,
    /// Whether any output [has causes](Users::has_causes).
    pub has_causes: bool,
}

pub(in crate::engine) struct DerivedRule {
    pub number: u32,
    pub output: u32,
    /// The outputs that a subject must have.
    pub holds: Vec<u32>,
    /// The outputs that the rule takes of its subject, and those whose `StateOf` it takes.
    pub of_subject: Vec<u32>,
    pub of_state: Vec<(u32, Tag)>,
    /// The numbers of the rule's uses of resources.
    pub resources: Vec<u32>,
    /// Whether `of_state` has the rule's own output.
    pub reads_itself: bool,
}

/// The derived rules that read one output.
#[derive(Clone, Default)]
pub(in crate::engine) struct Users {
    /// The turns of the rules that take this output of their subject, and of the rules that take its `StateOf`.
    pub of_subject: Vec<u32>,
    pub of_state: Vec<(u32, Tag)>,
    /// Whether a change of this output can reach an `on_change` rule through a derived output. That rule then needs the
    /// root behind the change.
    pub has_causes: bool,
}

impl Users {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.of_subject.is_empty() && self.of_state.is_empty()
    }
}

impl DerivedRules {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_turn.is_empty()
    }

    pub fn outputs_with_causes(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.users).filter(|(_, users)| users.has_causes).map(|(output, _)| output)
    }

    pub fn new(schema: &Schema) -> Self {
        let mut all = Self::default();
        for (turn, (number, rule)) in (0..).zip(schema.derived_rules()) {
            all.users.resize(schema.output_count, Users::default());
            let of_state =
                Vec::from_iter(state_outputs(schema, rule).into_iter().map(|it| (it, tag(schema, rule, it))));
            let of_subject = Vec::from_iter(rule.rule.signature.iter().filter_map(|access| match access {
                Access::Type(Usage::Holds | Usage::MayHold, info) => Some(schema.number_of(info)? as u32),
                _ => None,
            }));
            of_state.iter().for_each(|&(output, tag)| all.users[output as usize].of_state.push((turn, tag)));
            of_subject.iter().for_each(|&output| all.users[output as usize].of_subject.push(turn));
            let with =
                |usage: Usage| schema.ports_of(rule).iter().filter(move |it| it.usage == usage).map(|it| it.index);
            all.of_everyone.extend(with(Usage::Holds).next().is_none().then_some(turn));
            all.by_turn.push(DerivedRule {
                number,
                output: rule.output,
                holds: with(Usage::Holds).collect(),
                resources: with(Usage::Resource).collect(),
                reads_itself: of_state.iter().any(|&(_, tag)| tag == Tag::OWN),
                of_subject,
                of_state,
            });
        }
        for (output, ..) in watched_outputs(schema).filter(|&(output, ..)| schema.is_derived(output)) {
            (all.has_causes, all.users[output as usize].has_causes) = (true, true);
        }
        for (_, rule) in Vec::from_iter(schema.derived_rules()).into_iter().rev() {
            let has_causes = all.users[rule.output as usize].has_causes;
            let inputs = schema.ports_of(rule).iter().filter(|port| port.usage.is_output_param());
            inputs.for_each(|port| all.users[port.index as usize].has_causes |= has_causes);
        }
        all
    }
}

/// The tag that sets a derived rule's reads of `output` apart from its other reads.
pub(in crate::engine) fn tag(schema: &Schema, rule: &LinkedRule, output: u32) -> Tag {
    let position = state_outputs(schema, rule).iter().position(|&other| other == output);
    if output == rule.output { Tag::OWN } else { Tag::other(position.unwrap_or(0)) }
}

/// The outputs that `rule` takes as `StateOf`, each once.
pub(in crate::engine) fn state_outputs(schema: &Schema, rule: &LinkedRule) -> Vec<u32> {
    let mut outputs = Vec::new();
    for access in rule.rule.signature {
        if let Access::Many([Access::Type(_, info), Access::Everyone]) = access {
            let output = schema.number_of(info).expect("it is linked") as u32;
            outputs.extend((!outputs.contains(&output)).then_some(output));
        }
    }
    outputs
}

/// By fact, whether a row for a newborn waits a step, until the entity has its derived outputs. If one fact of a rule
/// waits, all its facts wait, so that the rule still sees them in the same step.
pub(in crate::engine) fn facts_that_wait(schema: &Schema) -> Vec<bool> {
    let mut waits = vec![false; schema.fact_count];
    let is_derived = |access: &Access| match access {
        Access::Many([_, Access::Everyone]) => false,
        access => {
            let mut is_derived = false;
            access.for_each(&mut |part| {
                if let Access::Type(Usage::Holds | Usage::MayHold, info) = part {
                    is_derived |= schema.number_of(info).is_some_and(|output| schema.is_derived(output as u32));
                }
            });
            is_derived
        }
    };
    let mut has_grown = schema.derived_rules().next().is_some();
    while std::mem::take(&mut has_grown) {
        for rule in schema.rules.iter() {
            let read =
                schema.ports_of(rule).iter().filter(|it| it.usage == Usage::Trigger || it.usage.is_closed_read());
            if rule.rule.signature.iter().any(is_derived) || read.clone().any(|port| waits[port.index as usize]) {
                read.for_each(|port| has_grown |= !std::mem::replace(&mut waits[port.index as usize], true));
            }
        }
    }
    waits
}
