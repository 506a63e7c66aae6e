//! Finds the roots behind the faults of a try.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::{Cause, Chain, Counted, Culprits, Fault, error::Details};
use crate::{
    Entity, Schema, WaitingStack,
    base::{Order, Origin, Stamp},
    engine::{Root, Trace, overwrites::Applied},
    schema::{DESTROY, LinkedRule, Policy, RuleKind},
    world::World,
};

type Change = (u32, Option<Entity>);

/// What is known about a failed try.
pub(in crate::engine) struct Evidence<'a> {
    schema: Schema,
    tick: u64,
    trace: &'a Trace,
    /// The stamps of the try's events and timers, and of what is on its stacks.
    others: Vec<Stamp>,
    overwrites: &'a [Applied],
    /// By slot, the entities that the host has spawned for this tick.
    newborn: HashMap<u32, Entity>,
    /// The stamps behind the changes of each output and entity. The entity `None` stands for all entities.
    behind_changes: HashMap<Change, Vec<Stamp>>,
    resumed: HashMap<Root, Vec<&'a WaitingStack>>,
    /// The facts whose duplicates have been suspected.
    visited: HashSet<Order>,
    /// The derived values whose sources have been suspected.
    visited_values: HashSet<Change>,
}

/// What may have caused a fault. Each suspect comes with the last fact on its chain to the fault, if there is one.
#[derive(Default)]
pub(super) struct Suspects {
    /// Sorted.
    pub roots: Vec<(Root, Option<Stamp>)>,
    /// The host's spawns, sorted.
    pub spawns: Vec<(Entity, Option<Stamp>)>,
    /// Whether the suspects have all led to the same fact, so that each would cause the fault alone.
    pub act_alike: bool,
    pub first: Option<Stamp>,
}

impl<'a> Evidence<'a> {
    pub fn new(
        world: &World,
        trace: &'a Trace,
        others: Vec<Stamp>,
        overwrites: &'a [Applied],
        faults: &[Fault],
    ) -> Self {
        let (schema, tick) = (world.schema.clone(), world.tick);
        let newborn =
            world.births.iter().filter(|&&it| world.entities.is_alive(it)).map(|&it| (it.slot(), it)).collect();
        let (behind_changes, resumed, visited, visited_values) = Default::default();
        let mut evidence =
            Self { schema, tick, trace, others, overwrites, newborn, behind_changes, resumed, visited, visited_values };
        evidence.behind_changes = evidence.find_behind_changes(faults);
        for resumed in trace.resumed.iter().filter(|resumed| trace.has_begun(resumed)) {
            if let Some(root) = evidence.root_of(resumed.answer) {
                evidence.resumed.entry(root).or_default().push(&resumed.stack);
            }
        }
        evidence
    }

    /// The suspects of `fault`. `None` if a root for which `is_out` holds has a part in the fault.
    pub(super) fn suspects(&mut self, fault: &Fault, is_out: impl Fn(Root) -> bool) -> Option<Suspects> {
        let mut culprits = match &fault.culprits {
            Culprits::Facts(facts) => facts.clone(),
            Culprits::Changes(changes) => self.behind(changes)?,
            Culprits::BusiestRoots(counted) => self.busiest_roots(counted),
        };
        if culprits.iter().any(|&stamp| self.root_of(stamp).is_some_and(&is_out)) {
            return None;
        }
        let mut suspects =
            Suspects { act_alike: culprits.len() == 1, first: culprits.first().copied(), ..Suspects::default() };
        // A runaway may have millions of duplicates.
        if !matches!(fault.cause, Cause::Guardrail { .. }) {
            self.add_duplicates(&mut culprits, fault.dropped);
        }
        culprits.sort_by_key(|stamp| stamp.root);
        culprits.dedup_by_key(|stamp| stamp.root);
        for stamp in culprits {
            match self.root_of(stamp) {
                Some(root) => suspects.roots.push((root, Some(stamp))),
                None => {
                    suspects.spawns.extend(self.newborn.get(&(stamp.root_number() as u32)).map(|&it| (it, Some(stamp))))
                }
            }
        }
        suspects.roots.sort_unstable_by_key(|&(root, _)| root);
        if suspects.first.is_none() {
            suspects.spawns.extend(
                fault.entity.filter(|it| self.newborn.get(&it.slot()) == Some(it)).map(|entity| (entity, None)),
            );
        }
        Some(suspects)
    }

    /// The stamps behind these changes, traced back through any derived values. `None` if an earlier fault has gone
    /// through one of those values.
    fn behind(&mut self, changes: &[(u32, Entity)]) -> Option<Vec<Stamp>> {
        let mut pending = Vec::from_iter(changes.iter().map(|&(output, entity)| (output, Some(entity))));
        let (mut met, mut stamps) = (HashSet::<Change>::from_iter(pending.iter().copied()), Vec::new());
        while let Some(change @ (output, entity)) = pending.pop() {
            stamps.extend(self.behind_changes.get(&change).into_iter().flatten());
            if !self.schema.is_derived(output) {
                continue;
            } else if !self.visited_values.insert(change) {
                return None;
            }
            let of_all =
                self.trace.dependencies.iter().take_while(|_| entity.is_none()).filter(|it| it.target.0 == output);
            let of_one = entity.iter().flat_map(|&entity| self.trace.sources_of(output, entity)).copied();
            for source @ (_, entity) in of_one.chain(of_all.map(|it| it.source)).filter(|&source| met.insert(source)) {
                let deaths = entity.iter().flat_map(|&entity| self.trace.facts_of(DESTROY, entity));
                let birth = entity.filter(|it| self.newborn.contains_key(&it.slot()));
                stamps.extend(deaths.map(|place| self.trace.stamp(place)));
                stamps.extend(birth.map(|entity| Stamp::root(entity, Origin::Spawn, entity.slot())));
                pending.push(source);
            }
        }
        Some(stamps)
    }

    /// Whether a fault without suspects may be due to a resource that the host has changed.
    pub(super) fn has_changed_resource(&self) -> bool {
        !self.trace.rederived.is_empty()
    }

    /// The error of a fault, with the chain to `culprit`. It blames nothing yet.
    pub(super) fn describe(&self, fault: Fault, culprit: Option<Stamp>) -> Details {
        let Fault { cause, rule, entity, culprits, .. } = fault;
        let is_of_call =
            rule.is_some() && matches!(culprits, Culprits::Facts(_)) && !matches!(cause, Cause::Guardrail { .. });
        let with_chain = culprit.filter(|stamp| !(stamp.is_root() && stamp.origin() == Origin::Spawn));
        Details {
            rule: rule.or_else(|| self.maker(with_chain?)).map(|rule| self.schema.site(rule)),
            entity: entity.or(culprit.filter(|_| !is_of_call).map(|stamp| stamp.entity)),
            chain: with_chain.map(|stamp| Chain::to(stamp, self.trace, &self.schema)).unwrap_or_default(),
            ..Details::new(self.tick, cause)
        }
    }

    /// The waiting stacks that `root` has answered, and that have begun to run.
    pub(super) fn stacks_resumed_by(&self, root: Root) -> impl Iterator<Item = &'a WaitingStack> {
        self.resumed.get(&root).into_iter().flatten().copied()
    }

    /// The roots that the try has reached, sorted.
    pub(super) fn all_roots(&self) -> Vec<Root> {
        let facts = self.trace.all_facts().map(|(_, stamp)| stamp).filter(|stamp| stamp.is_root());
        let mut roots = Vec::from_iter(facts.chain(self.roots_without_facts()).filter_map(|it| self.root_of(it)));
        roots.sort_unstable();
        roots.dedup();
        roots
    }

    fn roots_without_facts(&self) -> impl Iterator<Item = Stamp> {
        let is_invariant = |rule: u32| self.schema.rules[rule as usize].kind == RuleKind::Invariant;
        let calls = self.trace.calls.iter().filter(move |call| call.cause.is_root_call() && !is_invariant(call.rule));
        calls.map(|call| call.cause).chain(self.overwrites.iter().map(|overwrite| overwrite.root()))
    }

    /// The root behind `stamp`. `None` if that root is one of the host's spawns.
    fn root_of(&self, stamp: Stamp) -> Option<Root> {
        let number = stamp.root_number() as u32;
        match stamp.origin() {
            Origin::Input => Some(Root::Input(number)),
            Origin::Timer => Some(Root::Timer(number)),
            Origin::Spawn => stamp.overwrite_number().map(Root::Overwrite),
            Origin::Call => {
                let call = self.trace.calls[self.trace.call_of(&self.schema, Stamp { serial: 0, ..stamp })?];
                Some(Root::Call(call.rule, call.cause.entity))
            }
        }
    }

    /// The rule that made `stamp`, or whose root call `stamp` stands for.
    fn maker(&self, stamp: Stamp) -> Option<u32> {
        self.trace.call_of(&self.schema, stamp).map(|call| self.trace.calls[call].rule)
    }

    /// Adds each duplicate along the culprits' chains, since it would cause the same fault without its survivor.
    fn add_duplicates(&mut self, culprits: &mut Vec<Stamp>, dropped: usize) {
        let mut next = 0;
        while next < culprits.len() && !self.trace.facts.dropped.is_empty() {
            for link in self.trace.chain(culprits[next]).take_while(|link| self.visited.insert(link.order())) {
                culprits.extend(self.trace.duplicates_of(link, dropped));
            }
            next += 1;
        }
    }

    /// The newest stamp of each root that has led to at least half as much of what is `counted` as the busiest root.
    fn busiest_roots(&self, counted: &Counted) -> Vec<Stamp> {
        let mut tallies: HashMap<u32, (u64, Stamp)> = HashMap::new();
        let count = |stamp: Stamp| {
            let (count, newest) = tallies.entry(stamp.root).or_insert((0, stamp));
            *count += 1;
            if stamp.serial > newest.serial {
                *newest = stamp;
            }
        };
        let facts = self.trace.all_facts().map(|(_, stamp)| stamp);
        let all = facts.chain(self.others.iter().copied()).chain(self.trace.spawns.iter().copied());
        match *counted {
            Counted::UpTo(serial) => all.filter(|stamp| stamp.serial <= serial).for_each(count),
            Counted::On(entity) => all.filter(|stamp| stamp.entity == entity).for_each(count),
            Counted::These(ref stamps) => stamps.iter().copied().for_each(count),
            Counted::Bytes => tallies.clone_from(&self.trace.bytes),
        }
        let Some(most) = tallies.values().map(|&(count, _)| count).max() else {
            return self.roots_without_facts().collect();
        };
        let busiest = tallies.into_values().filter(|&(count, _)| count >= most.div_ceil(2));
        let mut stamps = Vec::from_iter(busiest.map(|(_, stamp)| stamp));
        stamps.sort_unstable_by_key(|stamp| stamp.root);
        stamps
    }

    /// For each change that a fault names, the stamps behind it: what made the output's committers run, the entity's
    /// spawn by a rule, and the host's overwrite.
    fn find_behind_changes(&self, faults: &[Fault]) -> HashMap<Change, Vec<Stamp>> {
        let changes = faults.iter().filter_map(|fault| match &fault.culprits {
            Culprits::Changes(changes) => Some(changes),
            _ => None,
        });
        let changes = changes.flatten().map(|&(output, entity)| (output, Some(entity)));
        let sources = self.trace.dependencies.iter().map(|dependency| dependency.source);
        let mut behind: HashMap<_, Vec<Stamp>> = changes.chain(sources).map(|change| (change, Vec::new())).collect();
        let outputs: HashSet<u32> = behind.keys().map(|&(output, _)| output).collect();
        let mut add = |output: u32, stamp: Stamp| {
            for entity in [Some(stamp.entity), None] {
                behind.get_mut(&(output, entity)).into_iter().for_each(|stamps| stamps.push(stamp));
            }
        };
        for output in outputs {
            let seen = self.schema.committers_of(output).flat_map(|(number, rule)| self.seen_by(number, rule));
            seen.chain(self.trace.spawns.iter().copied()).for_each(|stamp| add(output, stamp));
        }
        self.overwrites.iter().for_each(|overwrite| add(overwrite.target.0, overwrite.root()));
        behind
    }

    /// The facts and root calls that a committer's calls saw. A call that was not made saw none.
    fn seen_by(&self, number: u32, rule: &LinkedRule) -> Vec<Stamp> {
        let mut by_step: BTreeMap<(Entity, usize), Vec<Stamp>> = BTreeMap::new();
        for (position, call) in self.trace.calls.iter().enumerate().filter(|(_, call)| call.rule == number) {
            let seen = by_step.entry((call.cause.entity, self.trace.step_of_call(position))).or_default();
            seen.extend((rule.kind.has_trigger() || call.cause.is_root_call()).then_some(call.cause));
        }
        let ports = self.schema.ports_of(rule).iter().filter(|port| port.usage.is_fact_param());
        let stamps = ports.flat_map(|port| self.trace.facts.rows(port.index).heads().iter());
        for stamp in stamps.filter(|&stamp| self.trace.fate(stamp).is_none()) {
            let step = self.trace.step_of_fact(&self.schema, stamp);
            by_step.get_mut(&(stamp.entity, step)).into_iter().for_each(|seen| seen.push(stamp));
        }
        match rule.policy {
            Policy::Latest => {
                by_step.into_values().flat_map(|seen| seen.into_iter().max_by_key(|stamp| stamp.order())).collect()
            }
            _ => by_step.into_values().flatten().collect(),
        }
    }
}
