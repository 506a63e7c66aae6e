//! Works out a [`Rule`] from what the linker knows of it.

use super::{
    Counter, Effect, InPlace, Needs, Read, Rule, Schedule, Selection, TaskNumbers, Window, Writes, is_reducing,
};
use crate::{
    Schema, ValueHasher,
    base::NONE,
    engine::{changes::watched_outputs, derived},
    facts::FactType,
    param::{BoundPort, BoundRule, Loop, RuleDetails},
    schema::{DESTROY, Kind, LinkedRule, Port, RuleKind, Usage},
};

pub(super) struct Preparer<'a> {
    schema: &'a Schema,
    facts: &'a [FactType],
    tasks: &'a TaskNumbers,
    /// By fact, how many ports add to it within a step.
    emitters: Vec<u32>,
    /// By output, whether an `on_change` rule wants its changes, directly or through a derived output.
    is_watched: Vec<bool>,
    /// For each list after the events' lists, the fact that it holds.
    pub extra_lists: Vec<u32>,
    /// By rule, the first of the lists for its [`shared_returns`]. These lists are the same in any order of tasks.
    own_lists: Vec<u32>,
}

impl<'a> Preparer<'a> {
    pub fn new(schema: &'a Schema, schedule: &'a Schedule, mut extra_lists: Vec<u32>, tasks: &'a TaskNumbers) -> Self {
        let mut emitters = vec![0; schema.fact_count];
        let ports = schema.rules.iter().filter(|rule| is_reducing(rule)).flat_map(|rule| schema.ports_of(rule));
        ports.filter(|port| port.usage.emits()).for_each(|port| emitters[port.index as usize] += 1);
        let mut is_watched = vec![false; schema.output_count];
        watched_outputs(schema).for_each(|(output, ..)| is_watched[output as usize] = true);
        schedule.derived.outputs_with_causes().for_each(|output| is_watched[output as usize] = true);
        let mut own_lists = Vec::new();
        for rule in schema.rules.iter() {
            own_lists.push((schema.fact_count + schema.events().len() + extra_lists.len()) as u32);
            let signature = signature(schema, rule);
            extra_lists.extend(shared_returns(signature).map(|position| signature[position].index));
        }
        Self { schema, facts: &schedule.fact_types, tasks, emitters, is_watched, extra_lists, own_lists }
    }

    /// Prepares the rules with these numbers: one rule, or all the committers of one output.
    pub fn prepare(&self, siblings: &[u32]) -> Vec<Rule> {
        (0..siblings.len() as u32).rev().zip(siblings).map(|(later, &number)| self.rule(number, later)).collect()
    }

    fn rule(&self, number: u32, later_siblings: u32) -> Rule {
        let (linked, mut effects) = (&self.schema.rules[number as usize], Vec::new());
        let (ports, needs) = (self.ports(number, &mut effects), self.needs(linked));
        for effect in self.effects(number) {
            if !effects.contains(&effect) {
                effects.push(effect);
            }
        }
        let is_plain =
            self.schema.ports_of(linked).iter().all(|port| !matches!(port.usage, Usage::Random | Usage::Missing));
        let is_in_cycle = self.schema.schedule[linked.place as usize].is_in_cycle();
        let selection = match (linked.kind, &needs.reads[..]) {
            (RuleKind::Reducer | RuleKind::Modifier | RuleKind::Veto, [])
                if is_plain && needs.unless.is_empty() && needs.window == Window::Step =>
            {
                Selection::Rows
            }
            (RuleKind::Committer, [Read { usage: Usage::One | Usage::Maybe, .. }]) if is_plain => {
                Selection::RowsIfDistinct
            }
            (RuleKind::CommitterOn, []) if is_plain && needs.unless.is_empty() => Selection::RowsIfDistinct,
            (RuleKind::Committer | RuleKind::CommitterOn, _) if is_plain => Selection::RowsIfAlone,
            (kind, _) if kind.has_trigger() && is_plain && needs.window == Window::Step => Selection::RowsIfAlone,
            (RuleKind::Join { .. }, _) if is_plain && needs.terms.len() == 1 && !is_in_cycle => Selection::RowsIfAlone,
            _ => Selection::General,
        };
        let is_change = |&fact: &u32| matches!(self.schema.facts()[fact as usize].info.kind, Kind::Change(..));
        let is_on_change = needs.sources.first().is_some_and(is_change);
        let mut rng_seed = ValueHasher::new();
        rng_seed.write_bytes(self.schema.rule_name(number).as_bytes());
        Rule {
            run: linked.rule.run.downcast_ref::<Loop>().expect("a macro gives each rule a loop").0,
            bound: BoundRule::new(number, is_in_cycle, RuleDetails { is_on_change, rng_seed, ports }),
            pipe: None,
            effects: effects[..].into(),
            is_watched: self.is_watched.get(linked.output as usize) == Some(&true),
            writes: linked.kind.is_committer().then(|| Writes {
                output: linked.output,
                edits: linked.kind == RuleKind::CommitterOn,
                in_place: InPlace::Never,
            }),
            reads_edited: false,
            later_siblings,
            needed: [0, 1].map(|nth| needs.holds.get(nth).copied().filter(|_| is_reducing(linked)).unwrap_or(NONE)),
            selection,
            source: needs.sources.first().copied().unwrap_or(NONE),
            has_trigger: linked.kind.has_trigger(),
            counter: match linked.kind {
                RuleKind::Reducer | RuleKind::Modifier | RuleKind::Veto | RuleKind::EachTick { .. } => Counter::Reducer,
                RuleKind::Join { .. } | RuleKind::Batch { .. } => Counter::Join,
                RuleKind::Committer | RuleKind::CommitterOn => Counter::Committer,
                RuleKind::Derived | RuleKind::Invariant => Counter::AfterWrite,
            },
            needs: Box::new(needs),
        }
    }

    /// Whether `rule` is a modifier, and `port` returns or emits the fact that it modifies.
    fn is_own_fact(&self, rule: &LinkedRule, port: &Port) -> bool {
        rule.kind == RuleKind::Modifier
            && matches!(port.usage, Usage::Modify | Usage::Emit)
            && port.index == self.schema.ports_of(rule)[0].index
    }

    /// The list that a port adds to, if it is for a fact or an event.
    fn list_of(&self, rule: &LinkedRule, port: &Port) -> Option<u32> {
        match port.usage {
            usage if self.is_own_fact(rule, port) => {
                let lists = self.facts[port.index as usize].modifiers?;
                Some(if usage == Usage::Modify { lists.results } else { lists.emitted })
            }
            Usage::Publish => Some(self.schema.fact_count as u32 + port.index),
            usage if usage.emits() => {
                let fact = self.facts[port.index as usize];
                fact.next_list.filter(|_| fact.is_in_cycle || !is_reducing(rule)).or(Some(port.index))
            }
            _ => None,
        }
    }

    /// Binds the rule's ports. Also adds the effects that merge the lists of [`shared_returns`].
    fn ports(&self, number: u32, effects: &mut Vec<Effect>) -> Vec<BoundPort> {
        let (rule, mut reads, mut streams, mut bound) = (&self.schema.rules[number as usize], 0.., 0.., Vec::new());
        let signature = signature(self.schema, rule);
        for (position, port) in signature.iter().enumerate().filter(|(_, port)| port.usage != Usage::Spawn) {
            let mut place = match port.usage {
                usage if usage.is_fact_param() => reads.next(),
                Usage::Random => streams.next(),
                Usage::Commit => Some(port.index),
                Usage::MayHold if rule.kind == RuleKind::Derived => Some(derived::tag(self.schema, rule, port.index).0),
                _ => self.list_of(rule, port),
            };
            if let (Some(own), Some(to)) = (shared_returns(signature).position(|shared| shared == position), place) {
                let from = self.own_lists[number as usize] + own as u32;
                effects.push(Effect::Merges { from, to });
                place = Some(from);
            }
            bound.push(BoundPort { number: port.index, place: place.unwrap_or(NONE) });
        }
        bound
    }

    fn effects(&self, number: u32) -> Vec<Effect> {
        let rule = &self.schema.rules[number as usize];
        let scheduled = self.schema.schedule[rule.place as usize];
        let is_exclusive = rule.rule.signature.last().is_some_and(|returned| returned.is_exclusive());
        let of_port = |port: &Port| {
            let (fact, list) = (port.index, self.list_of(rule, port));
            Some(match port.usage {
                Usage::Trigger if rule.kind == RuleKind::Veto => Effect::Wakes(self.tasks.remove_vetoed[fact as usize]),
                Usage::Modify => Effect::Wakes(self.tasks.run[number as usize] + 1),
                _ if self.is_own_fact(rule, port) => return None,
                Usage::Spawn => Effect::Spawns(port.index),
                Usage::Publish => Effect::Publishes(port.index),
                _ if !is_reducing(rule) => Effect::EmitsToNextStep { fact, list: list? },
                Usage::Return if !scheduled.is_in_cycle() && self.may_skip_check(fact) => {
                    let partition = if is_exclusive { number + 1 } else { 0 };
                    Effect::Returns { fact, close: self.tasks.close[fact as usize], partition }
                }
                _ => Effect::Emits { list: list?, close: self.tasks.close[fact as usize] },
            })
        };
        let cycles =
            [scheduled.rounds, scheduled.passes].into_iter().enumerate().filter(|(_, cycle)| !cycle.is_empty());
        let repeats = cycles.map(|(layer, cycle)| Effect::Wakes(self.tasks.repeat[cycle.start as usize][layer]));
        self.schema.ports_of(rule).iter().filter_map(of_port).chain(repeats).collect()
    }

    fn may_skip_check(&self, fact: u32) -> bool {
        self.emitters[fact as usize] == 1 && self.facts[fact as usize].needs_only_life(fact)
    }

    fn needs(&self, rule: &LinkedRule) -> Needs {
        let ports = self.schema.ports_of(rule);
        let with = |is_wanted: fn(Usage) -> bool| {
            let mut numbers = Vec::new();
            for port in ports.iter().filter(|port| is_wanted(port.usage)) {
                numbers.extend((!numbers.contains(&port.index)).then_some(port.index));
            }
            numbers
        };
        let terms =
            ports.chunk_by(|_, next| next.usage == Usage::OrJoined).filter(|term| term[0].usage == Usage::Joined);
        let terms = Vec::from_iter(terms.map(|term| Vec::from_iter(term.iter().map(|port| port.index))));
        let (joined, params, is_committer) =
            (with(Usage::is_joined), with(Usage::is_fact_param), rule.kind == RuleKind::Committer);

        let unread = ports.iter().filter(|port| port.usage.is_joined() && !params.contains(&port.index));
        let reads = ports.iter().filter(|port| port.usage.is_fact_param()).chain(unread).map(|port| Read {
            fact: port.index,
            usage: port.usage,
            rank: port.rank,
            is_cause: is_committer || joined.contains(&port.index),
        });
        let singles = with(|usage| usage == Usage::One);
        let untested_terms = terms.iter().skip(1).filter(|term| !matches!(term[..], [fact] if singles.contains(&fact)));
        let mut unless = with(|usage| usage == Usage::Unless);
        unless.extend(is_committer.then_some(DESTROY));
        let sources = match terms.first() {
            Some(term) => term.clone(),
            None if is_committer => params.clone(),
            None => with(|usage| usage == Usage::Trigger),
        };
        let other_params = params.iter().filter(|fact| rule.kind.has_trigger() || !sources.contains(fact));
        let destroy = (rule.kind == RuleKind::CommitterOn).then_some(&DESTROY);
        Needs {
            blockers: other_params.chain(&unless).chain(destroy).copied().collect(),
            #[cfg(feature = "tracing")]
            path: rule.rule.site.path,
            kind: rule.kind,
            pattern: rule.rule.pattern,
            reads: reads.collect(),
            untested_terms: untested_terms.cloned().collect(),
            // Among a committer's results, only an event and a watched change need a cause.
            finds_cause: joined.len() > 1
                || (is_committer && self.is_watched[rule.output as usize])
                || (is_committer && params.len() > 1 && !with(|usage| usage == Usage::Publish).is_empty()),
            sources,
            later_sources: with(|usage| usage.is_joined() || usage.is_fact_param()),
            window: self.window(rule),
            terms,
            unless,
            holds: with(|usage| usage == Usage::Holds),
            missing: with(|usage| usage == Usage::Missing).first().map(|&fact| (fact, rule.output)),
            policy: rule.policy,
            draws: ports.iter().any(|port| port.usage == Usage::Random),
            written_lists: ports.iter().filter_map(|port| self.list_of(rule, port)).collect(),
        }
    }

    fn window(&self, rule: &LinkedRule) -> Window {
        if !rule.kind.has_trigger() {
            return Window::Pass;
        }
        let trigger = &self.schema.facts()[self.schema.ports_of(rule)[0].index as usize];
        let (ours, theirs) = (self.schema.schedule[rule.place as usize], self.schema.schedule[trigger.place as usize]);
        if !ours.rounds.is_empty() && ours.rounds == theirs.rounds {
            Window::Round
        } else if !ours.passes.is_empty() && ours.passes == theirs.passes {
            Window::Pass
        } else {
            Window::Step
        }
    }
}

/// The ports of a rule's parameters and result.
fn signature<'a>(schema: &'a Schema, rule: &LinkedRule) -> &'a [Port] {
    &schema.ports_of(rule)[rule.rule.conditions.len()..]
}

/// The positions of the results whose fact an earlier port also adds to. Each such result needs a list of its own.
fn shared_returns(signature: &[Port]) -> impl Iterator<Item = usize> {
    (0..signature.len()).filter(|&position| {
        let (port, earlier) = (&signature[position], &signature[..position]);
        port.usage == Usage::Returns && earlier.iter().any(|other| other.usage.emits() && other.index == port.index)
    })
}
