//! Works out which of its conditions kept a rule from running for an entity.

use super::{Explainer, Reason, Unexplained, WhyNot};
use crate::{
    Entity,
    engine::Place,
    facts::Fate,
    schema::{Port, RuleKind, Usage},
};

/// The most dropped facts that are listed for one type.
const DROPPED: usize = 4;

/// A condition of a rule that an entity does not meet.
enum Obstacle {
    /// It has none of these facts.
    NoFact(Vec<u32>),
    Unless(Place),
    NoOutput(u32),
    Destroyed(Place),
}

impl<'a> Explainer<'a> {
    pub fn why_not(self, name: &str, entity: Entity) -> Result<WhyNot<'a>, Unexplained> {
        let number = self.find_rule(name)?;
        let (rule, ports) = self.rule(number);
        let changes = |port: &Port| {
            let wanted = if rule.kind.is_committer() { &[Usage::Commit][..] } else { &[Usage::Holds, Usage::MayHold] };
            wanted.contains(&port.usage) && self.change(port.index, entity).is_some()
        };
        let is_unchanged = (rule.kind.is_committer() || rule.kind == RuleKind::Invariant) && !ports.iter().any(changes);
        let obstacles = self.obstacles(number, entity);
        let was_alive =
            self.is_alive(entity) || (rule.kind != RuleKind::Invariant && self.destruction(entity).is_some());
        let ran = !self.trace.calls_for(number, entity).is_empty();
        let mut reasons = Vec::new();
        if !was_alive {
            reasons.push(Reason::NotAlive);
        } else if !ran && !obstacles.is_empty() {
            obstacles.into_iter().for_each(|obstacle| self.describe(obstacle, entity, &mut reasons));
        } else if is_unchanged && (ran || rule.kind == RuleKind::Invariant) {
            reasons.push(Reason::Unchanged);
        } else if !ran {
            reasons.push(self.why_passed_over(number, entity));
        }
        let mut wanted = Vec::from_iter(ports.iter().filter(|port| wants(port)).map(|port| port.index));
        wanted.sort_unstable();
        wanted.dedup();
        for fact in wanted {
            let dropped = self.trace.facts_of(fact, entity).filter(|&place| !self.counts_for(number, place));
            reasons.extend(dropped.take(DROPPED).map(|place| Reason::Dropped(self.why_fact(place))));
        }
        Ok(WhyNot { rule: self.site(number), entity, tick: self.report.tick, ran, reasons })
    }

    fn find_rule(self, name: &str) -> Result<u32, Unexplained> {
        let ending = |fits: fn(&str) -> bool| {
            let rules = 0..self.world.schema.rules.len() as u32;
            Vec::from_iter(rules.filter(|&rule| self.site(rule).path().strip_suffix(name).is_some_and(fits)))
        };
        match (&ending(str::is_empty)[..], &ending(|start| start.is_empty() || start.ends_with("::"))[..]) {
            (&[rule], _) | (_, &[rule]) => Ok(rule),
            (_, []) => Err(Unexplained::UnknownRule(name.to_owned())),
            (_, rules) => Err(Unexplained::AmbiguousRule(rules.iter().map(|&rule| self.site(rule)).collect())),
        }
    }

    /// Why a rule that needs no fact left out an entity that meets its conditions.
    fn why_passed_over(self, rule: u32, entity: Entity) -> Reason<'a> {
        let (linked, ports) = self.rule(rule);
        let takes_output = ports.iter().any(|port| port.usage == Usage::Holds);
        match linked.kind {
            _ if self.trace.blamed_calls.contains(&(rule, entity)) => Reason::Blamed,
            _ if self.trace.spawn_of(entity).is_some() => Reason::NotAlive,
            RuleKind::EachTick { .. } if entity == Entity::GLOBAL && !takes_output => Reason::Global,
            RuleKind::EachTick { every } if u64::from(entity.slot() % every) != self.report.tick % u64::from(every) => {
                Reason::NotItsTurn(every)
            }
            _ => Reason::Dormant,
        }
    }

    /// Every veto sees every fact of its own type, even one that another has dropped.
    fn counts_for(self, rule: u32, place @ (fact, _): Place) -> bool {
        let (rule, ports) = self.rule(rule);
        match self.trace.fate(self.trace.stamp(place)) {
            Some(Fate::Vetoed(_)) => rule.kind == RuleKind::Veto && ports[0].index == fact,
            fate => fate.is_none(),
        }
    }

    fn obstacles(self, number: u32, entity: Entity) -> Vec<Obstacle> {
        let (rule, ports) = self.rule(number);
        let find = |port: &Port| self.trace.facts_of(port.index, entity).find(|&place| self.counts_for(number, place));
        let has_output = |port: &Port| match rule.kind {
            RuleKind::Invariant => self.holds(port.index, entity),
            _ => self.held(port.index, entity),
        };

        // Each term is a list of facts, of which the entity needs one.
        let terms = ports.chunk_by(|_, next| next.usage == Usage::OrJoined);
        let terms = terms.filter(|term| matches!(term[0].usage, Usage::Trigger | Usage::Joined | Usage::One));
        let mut terms = Vec::from_iter(terms.map(Vec::from_iter));
        let mut obstacles = Vec::new();
        if rule.kind == RuleKind::Committer {
            let is_missing = |port: &Port| port.usage == Usage::Missing && find(port).is_none();
            if !(ports.iter().any(is_missing) && ports.last().is_some_and(has_output)) {
                terms.push(ports.iter().filter(|port| port.usage.is_fact_param()).collect());
            }
            obstacles.extend(self.destruction(entity).map(Obstacle::Destroyed));
        }
        for term in terms.iter().filter(|term| term.iter().all(|port| find(port).is_none())) {
            let facts = Vec::from_iter(term.iter().map(|port| port.index));
            if !obstacles.iter().any(|known| matches!(known, Obstacle::NoFact(known) if *known == facts)) {
                obstacles.push(Obstacle::NoFact(facts));
            }
        }
        obstacles.extend(ports.iter().filter_map(|port| match port.usage {
            Usage::Unless => find(port).map(Obstacle::Unless),
            Usage::Holds if !has_output(port) => Some(Obstacle::NoOutput(port.index)),
            _ => None,
        }));
        obstacles
    }

    fn describe(self, obstacle: Obstacle, entity: Entity, reasons: &mut Vec<Reason<'a>>) {
        let schema = &self.world.schema;
        let name = |&fact: &u32| schema.facts()[fact as usize].info.name.to_string();
        match obstacle {
            Obstacle::Unless(place) => reasons.push(Reason::Unless(self.why_fact(place))),
            Obstacle::Destroyed(place) => reasons.push(Reason::Destroyed(self.why_fact(place))),
            Obstacle::NoOutput(output) => {
                reasons.push(Reason::NoOutput(schema.outputs()[output as usize].info.name.to_string()));
            }
            Obstacle::NoFact(facts) => {
                // A fact that came and was dropped has a reason of its own.
                if facts.iter().all(|&fact| self.trace.facts_of(fact, entity).next().is_none()) {
                    let emitters = self.emitters(&facts).map(|rule| self.site(rule)).collect();
                    reasons.push(Reason::NoFact { facts: facts.iter().map(name).collect(), emitters });
                }
                for input in self.deferred(facts, entity).iter().map(name) {
                    if !reasons.iter().any(|known| matches!(known, Reason::Deferred(known) if *known == input)) {
                        reasons.push(Reason::Deferred(input));
                    }
                }
            }
        }
    }

    fn emitters(self, facts: &[u32]) -> impl Iterator<Item = u32> {
        let emits = |port: &Port| (port.usage.emits() || port.usage == Usage::Later) && facts.contains(&port.index);
        (0..self.world.schema.rules.len() as u32).filter(move |&rule| self.rule(rule).1.iter().any(emits))
    }

    /// The types of the waiting inputs that can lead to one of `facts` on the entity.
    fn deferred(self, facts: Vec<u32>, entity: Entity) -> Vec<u32> {
        let waiting = Vec::from_iter(self.queue.held().chain(self.trace.late.iter().copied()));
        // Each fact upstream, and whether it may be another entity's: only an `Emit` crosses over.
        let mut upstream = Vec::from_iter(facts.into_iter().map(|fact| (fact, false)));
        let mut next = 0;
        while let Some(&(fact, is_foreign)) = upstream.get(next).filter(|_| !waiting.is_empty()) {
            for (_, ports) in self.emitters(&[fact]).map(|rule| self.rule(rule)) {
                let crosses = ports.iter().any(|port| port.usage == Usage::Emit && port.index == fact);
                for source in ports.iter().filter(|port| wants(port)).map(|port| (port.index, is_foreign || crosses)) {
                    if !upstream.contains(&source) {
                        upstream.push(source);
                    }
                }
            }
            next += 1;
        }
        let waits = |&(fact, is_foreign): &(u32, bool)| {
            waiting.iter().any(|&(input, owner)| input == fact && (is_foreign || owner == entity))
        };
        upstream.into_iter().filter(waits).map(|(fact, _)| fact).collect()
    }
}

/// Whether the port gives the rule facts, as opposed to holding it back.
fn wants(port: &Port) -> bool {
    port.usage == Usage::Trigger || port.usage.is_joined() || port.usage.is_fact_param()
}
