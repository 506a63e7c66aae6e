//! Answers `why_not`: turns a rule's obstacles and dropped facts into reasons.

use super::{
    Explainer, Reason, Unexplained, WhyNot,
    obstacles::{Conditions, Obstacle, wants},
    tree::{why_fact, why_trigger},
    upstream,
};
use crate::{
    Entity,
    schema::{Port, RuleKind, Usage},
};

/// The most dropped or unmatched facts, or waiting stacks, that are listed for one type.
const DROPPED: usize = 4;

pub(crate) fn why_not<'a>(explainer: Explainer<'a>, name: &str, entity: Entity) -> Result<WhyNot<'a>, Unexplained> {
    Ok(why_not_rule(explainer, find_rule(explainer, name)?, entity))
}

pub(crate) fn why_not_rule(explainer: Explainer<'_>, rule: u32, entity: Entity) -> WhyNot<'_> {
    let ((linked, ports), conditions) = (explainer.rule(rule), Conditions::new(explainer, rule, entity));
    if linked.kind == RuleKind::Derived {
        return why_not_derived(explainer, rule, entity);
    }
    let ran = !explainer.trace.calls_for(rule, entity).is_empty();
    let mut reasons = Reasons { explainer, rule, entity, list: Vec::new() };
    if explainer.is_alive(entity) || (linked.kind != RuleKind::Invariant && explainer.destruction(entity).is_some()) {
        conditions.obstacles().into_iter().for_each(|obstacle| reasons.add(obstacle));
        if ran && reasons.is_unchanged() {
            reasons.list.push(Reason::Unchanged);
        }
    } else {
        reasons.list.push(Reason::NotAlive);
    }

    let mut wanted = Vec::from_iter(ports.iter().filter(|port| wants(port)).map(|port| port.index));
    wanted.sort_unstable();
    wanted.dedup();
    for fact in wanted {
        let missed = explainer.trace.facts_of(fact, entity).filter_map(|place| {
            let reason = match place {
                _ if conditions.is_unmatched(place) => Reason::Unmatched,
                _ if conditions.has_entered_below(place) => Reason::EnteredBelow,
                _ if !conditions.counts(place) => Reason::Dropped,
                _ => return None,
            };
            Some(reason(why_trigger(explainer, place, rule)))
        });
        reasons.list.extend(missed.take(DROPPED));
    }
    WhyNot { rule: explainer.site(rule), entity, tick: explainer.report.tick, ran, reasons: reasons.list }
}

fn why_not_derived(explainer: Explainer<'_>, rule: u32, entity: Entity) -> WhyNot<'_> {
    let ((linked, ports), schema) = (explainer.rule(rule), &explainer.world.schema);
    let ran = explainer.trace.has_derived(rule, entity);
    let lacking = ports.iter().filter(|port| port.usage == Usage::Holds && !explainer.holds(port.index, entity));
    let mut reasons = Vec::from_iter(
        lacking.map(|port| Reason::NoOutput(schema.outputs()[port.index as usize].info.name.to_string())),
    );
    if !explainer.is_alive(entity) {
        reasons = vec![Reason::NotAlive];
    } else if reasons.is_empty() && explainer.change(linked.output, entity).is_none() {
        reasons.push(if ran { Reason::Unchanged } else { Reason::UpToDate });
    }
    WhyNot { rule: explainer.site(rule), entity, tick: explainer.report.tick, ran, reasons }
}

fn find_rule(explainer: Explainer<'_>, name: &str) -> Result<u32, Unexplained> {
    let ending = |fits: fn(&str) -> bool| {
        let rules = 0..explainer.world.schema.rules.len() as u32;
        Vec::from_iter(rules.filter(|&rule| explainer.site(rule).path().strip_suffix(name).is_some_and(fits)))
    };
    match (&ending(str::is_empty)[..], &ending(|start| start.is_empty() || start.ends_with("::"))[..]) {
        (&[rule], _) | (_, &[rule]) => Ok(rule),
        (_, []) => Err(Unexplained::UnknownRule(name.to_owned())),
        (_, rules) => Err(Unexplained::AmbiguousRule(rules.iter().map(|&rule| explainer.site(rule)).collect())),
    }
}

/// The reasons so far, for one rule and entity.
struct Reasons<'a> {
    explainer: Explainer<'a>,
    rule: u32,
    entity: Entity,
    list: Vec<Reason<'a>>,
}

impl<'a> Reasons<'a> {
    fn add(&mut self, obstacle: Obstacle) {
        let explainer = self.explainer;
        match obstacle {
            Obstacle::NoFact(facts) if explainer.world.schema.facts()[facts[0] as usize].info.is_change() => {
                self.add_missing_change(facts[0]);
                self.add_deferred(&facts);
            }
            Obstacle::NoFact(facts) => {
                let emitters = upstream::emitters(explainer, &facts).map(|rule| explainer.site(rule)).collect();
                let names = facts.iter().map(|&fact| self.name_of(fact)).collect();
                self.list.push(Reason::NoFact { facts: names, emitters });
                self.add_deferred(&facts);
            }
            // A fact that came and was dropped has a reason of its own.
            Obstacle::MissedFact(facts, elsewhere) => {
                self.list.extend(elsewhere.map(|place| Reason::OtherStep(why_fact(explainer, place))));
                self.add_deferred(&facts);
            }
            Obstacle::Unless(place) => self.list.push(Reason::Unless(why_fact(explainer, place))),
            Obstacle::NoOutput(output) => {
                let name = explainer.world.schema.outputs()[output as usize].info.name.to_string();
                if !self.list.iter().any(|known| matches!(known, Reason::NoOutput(known) if *known == name)) {
                    self.list.push(Reason::NoOutput(name));
                }
            }
            Obstacle::Destroyed(place) => self.list.push(Reason::Destroyed(why_fact(explainer, place))),
            Obstacle::Dead => self.list.push(Reason::NotAlive),
            Obstacle::PassedOver => self.list.push(self.why_passed_over()),
        }
    }

    /// Explains a missing change. A step makes no change fact for an entity that dies, or for a removal that no rule
    /// could run for.
    fn add_missing_change(&mut self, fact: u32) {
        let Self { explainer, entity, .. } = *self;
        let info = explainer.world.schema.facts()[fact as usize].info.shown();
        let output = explainer.world.schema.number_of(info).expect("a change's output is linked") as u32;
        if let Some(destroy) = explainer.destruction(entity) {
            self.add(Obstacle::Destroyed(destroy));
        } else if explainer.trace.held_before(usize::MAX, output, entity) == Some(false) {
            self.add(Obstacle::NoOutput(output));
        } else {
            let committers = upstream::emitters(explainer, &[fact]).map(|rule| explainer.site(rule)).collect();
            self.list.push(Reason::NoChange { output: info.name.to_string(), committers });
        }
    }

    /// Adds a reason for each fact that is held back, in the queue or on a stack, and can lead to one of `facts`.
    fn add_deferred(&mut self, facts: &[u32]) {
        for (fact, stack) in upstream::waiting(self.explainer, facts, self.entity).take(DROPPED) {
            if !self.list.iter().any(|known| matches!(known, Reason::Waiting { stack: known, .. } if known.is(stack))) {
                self.list.push(Reason::Waiting { fact, stack });
            }
        }
        for input in upstream::deferred(self.explainer, facts, self.entity) {
            let input = self.name_of(input);
            if !self.list.iter().any(|known| matches!(known, Reason::Deferred(known) if *known == input)) {
                self.list.push(Reason::Deferred(input));
            }
        }
    }

    fn name_of(&self, fact: u32) -> String {
        self.explainer.world.schema.facts()[fact as usize].info.name.to_string()
    }

    /// Whether the rule commits or judges outputs, and the tick changed none of those outputs for the entity.
    fn is_unchanged(&self) -> bool {
        let (rule, ports) = self.explainer.rule(self.rule);
        let usages: &[Usage] = match rule.kind {
            RuleKind::Invariant => &[Usage::Holds, Usage::MayHold],
            kind if kind.is_committer() => &[Usage::Commit],
            _ => return false,
        };
        let changes = |port: &Port| self.explainer.change(port.index, self.entity).is_some();
        !ports.iter().filter(|port| usages.contains(&port.usage)).any(changes)
    }

    /// Why a rule that needs no fact left out an entity that meets its conditions.
    fn why_passed_over(&self) -> Reason<'a> {
        let Self { explainer, rule, entity, .. } = *self;
        let ((linked, ports), tick) = (explainer.rule(rule), explainer.report.tick);
        let takes_output = ports.iter().any(|port| port.usage == Usage::Holds);
        match linked.kind {
            RuleKind::Invariant if self.is_unchanged() => Reason::Unchanged,
            _ if explainer.trace.blamed_calls.contains(&(rule, entity)) => Reason::Blamed,
            _ if explainer.trace.spawn_of(entity).is_some() => Reason::NotAlive,
            RuleKind::EachTick { .. } if entity == Entity::GLOBAL && !takes_output => Reason::Global,
            RuleKind::EachTick { every } if u64::from(entity.slot() % every) != tick % u64::from(every) => {
                Reason::NotItsTurn(every)
            }
            _ if explainer.trace.over_budget.contains(entity.slot()) => Reason::OverBudget,
            _ => Reason::Dormant,
        }
    }
}
