//! The answers of `why_not` that a frame keeps.
//!
//! An answer for every rule and entity would be far more work than the tick itself. So only the entities to which
//! something happened are asked about, and only for the rules that could nearly have run: rules that want one of the
//! entity's facts or changes, and rules that need no fact and take its outputs. The page works out the other answers
//! from the graph and the entity's outputs.

use std::fmt;

use hashbrown::HashMap;
use serde::Serialize;

use super::{Recorder, graph::period, tree::Node};
use crate::{
    Entity, Reason, Schema,
    schema::{RuleKind, TypeInfo, Usage},
    tools::explain::{Call, Explainer, why_not_rule},
};

/// The most rules that a reason names.
const RULES: usize = 8;

/// The entity, the rule, whether the rule ran, and the reasons. A rule that ran with nothing in its way gets no answer.
#[derive(Serialize)]
pub(super) struct Answer(u32, u32, bool, Vec<Because>);

/// A reason: its words, the fact that it is about, the rules that it names, and how many more rules are left out.
#[derive(Serialize)]
struct Because(u32, Option<Node>, Vec<u32>, usize);

/// Which rules to ask about, by their numbers in the schema.
#[derive(Default)]
pub(super) struct Questions {
    /// Maps the key of a fact or an output to the rules that it can wake.
    woken_by: HashMap<u64, Vec<u32>>,
    /// The rules that run without a fact.
    without_facts: Vec<u32>,
}

/// An entity to which something happened in a tick.
pub(super) struct Involved {
    pub entity: Entity,
    /// The keys of the entity's facts, of its changed outputs, and of the rules that were called for it.
    keys: Vec<u64>,
}

impl Questions {
    pub fn new(schema: &Schema) -> Self {
        let mut questions = Self::default();
        for (number, rule) in (0..).zip(schema.rules.iter()) {
            let follows_outputs = matches!(rule.kind, RuleKind::Derived | RuleKind::Invariant);
            let wakes = |usage: Usage| {
                matches!(usage, Usage::Trigger | Usage::Change)
                    || usage.is_joined()
                    || usage.is_fact_param()
                    || (follows_outputs && usage.is_output_param())
            };
            let keys = schema.edges_of(rule).filter(|&(usage, _)| wakes(usage)).map(|(_, info)| info.site().key);
            // A rule's own key stands for a call of it.
            keys.chain([rule.rule.site.key]).for_each(|key| questions.woken_by.entry(key).or_default().push(number));
            questions.without_facts.extend(period(schema, rule).map(|_| number));
        }
        questions
    }
}

impl Recorder<'_> {
    /// The entities to which something happened. Entities with calls come first, in the order of their first call.
    pub fn involved(&self, explainer: Explainer<'_>, calls: &[Call]) -> Vec<Involved> {
        let (mut all, mut places) = (Vec::new(), HashMap::new());
        let called = calls.iter().filter_map(|call| Some((call.entity?, call.rule.key)));
        let blamed = explainer.blamed_calls().map(|(rule, entity)| (entity, rule.key));
        let key = |info: &TypeInfo| info.shown().site().key;
        let facts = explainer.fact_holders().map(|(info, entity)| (entity, key(info)));
        let changes = self.sim.all_mutations().filter_map(|it| Some((it.entity, key(it.previous.or(it.next)?.info))));
        for (entity, key) in called.chain(facts).chain(changes).chain(blamed) {
            let place = *places.entry(entity).or_insert_with(|| {
                all.push(Involved { entity, keys: Vec::new() });
                all.len() - 1
            });
            all[place].keys.push(key);
        }
        for Involved { keys, .. } in &mut all {
            keys.sort_unstable();
            keys.dedup();
        }
        all
    }

    pub fn answers(&mut self, explainer: Explainer<'_>, followed: &[&Involved]) -> Vec<Answer> {
        let (Questions { woken_by, without_facts }, mut answers) = (self.questions, Vec::new());
        for &&Involved { entity, ref keys } in followed {
            let woken = keys.iter().filter_map(|key| woken_by.get(key)).flatten();
            let near = without_facts.iter().filter(|&&rule| explainer.may_be_subject(rule, entity));
            let mut rules = Vec::from_iter(woken.chain(near).copied());
            rules.sort_unstable();
            rules.dedup();
            for answer in rules.into_iter().map(|rule| why_not_rule(explainer, rule, entity)) {
                if !answer.ran || !answer.reasons.is_empty() {
                    let reasons = answer.reasons.iter().map(|reason| self.because(reason)).collect();
                    answers.push(Answer(
                        self.names.entity(entity),
                        self.graph.number(answer.rule),
                        answer.ran,
                        reasons,
                    ));
                }
            }
        }
        answers
    }

    fn because(&mut self, reason: &Reason<'_>) -> Because {
        let (fact, rules) = match reason {
            Reason::NoFact { emitters: rules, .. } | Reason::NoChange { committers: rules, .. } => (None, &rules[..]),
            Reason::Dropped(why)
            | Reason::OtherStep(why)
            | Reason::Unmatched(why)
            | Reason::EnteredBelow(why)
            | Reason::Unless(why)
            | Reason::Destroyed(why) => (Some(self.root(why)), &[][..]),
            _ => (None, &[][..]),
        };
        let words = self.names.text(fmt::from_fn(|f| reason.write(f, false)).to_string());
        let named = rules.iter().take(RULES).map(|rule| self.graph.number(rule)).collect();
        Because(words, fact, named, rules.len().saturating_sub(RULES))
    }
}
