//! Finds the roots behind each fault.

use std::{cmp::Reverse, collections::BTreeMap};

use hashbrown::{HashMap, HashSet};

use super::{Blamed, Cause, Chain, Counted, Culprits, Fault, TickError, error::Details};
use crate::{
    Entity, Schema, WaitingStack,
    base::{Origin, Stamp},
    engine::{
        Trace,
        overwrites::{self, Applied},
    },
    schema::{LinkedRule, Policy},
};

/// Up to this many failures of one tick are blamed one a try, as they are when each is returned.
/// Leaving out a root can change any later call, so only the first fault of a try is sure to recur.
const ONE_BY_ONE: usize = 8;

/// After this many guardrail failures of one tick, each blames twice as many roots as the last.
/// One at a time, a tick that is overloaded by many equal roots would need a retry for each.
const PATIENCE: u32 = 8;

/// What the failed tries of one tick have counted.
#[derive(Clone, Copy, Default)]
pub(in crate::engine) struct History {
    pub tries: u32,
    errors: usize,
    /// How often a guardrail had to pick a root.
    overloads: u32,
}

/// The errors of a try, and what they take out of the tick. Each root, spawn and stack has the position of its error.
#[derive(Default)]
pub(in crate::engine) struct Verdict {
    errors: Vec<Details>,
    pub roots: HashMap<u32, usize>,
    pub calls: Vec<(u32, Entity)>,
    pub spawns: Vec<(Entity, usize)>,
    /// Those that a blamed root had resumed.
    pub stacks: Vec<(WaitingStack, usize)>,
}

impl Verdict {
    pub fn hand_back(&mut self, error: usize, root: Blamed) {
        self.errors[error].blamed.push(root);
    }

    pub fn into_errors(self) -> Vec<TickError> {
        self.errors.into_iter().map(|details| TickError(Box::new(details))).collect()
    }
}

/// A failed try.
pub(in crate::engine) struct Evidence<'a> {
    pub schema: &'a Schema,
    pub tick: u64,
    pub trace: &'a Trace,
    /// Its events and timers.
    pub others: Vec<Stamp>,
    pub overwrites: &'a [Applied],
}

impl Evidence<'_> {
    pub fn blame(&self, faults: Vec<Fault>, history: &mut History) -> Verdict {
        let behind = self.behind_changes(&faults);
        let (mut verdict, mut spawns) = (Verdict::default(), HashSet::new());
        for Fault { cause, rule, entity, culprits, dropped } in faults {
            let is_guardrail = matches!(cause, Cause::Guardrail { .. });
            let has_subject =
                entity.is_some() || matches!(culprits, Culprits::Facts(_)) && !is_guardrail && rule.is_some();
            let mut culprits = match culprits {
                Culprits::Facts(facts) => facts,
                Culprits::Changes(changes) => changes.iter().flat_map(|change| &behind[change]).copied().collect(),
                Culprits::BusiestRoot(counted) => self.busiest_roots(&counted, history),
            };
            let site = |rule: u32| self.schema.site(rule);
            let mut error = Details {
                tick: self.tick,
                cause,
                rule: rule.map(site),
                entity,
                chain: Chain::default(),
                blamed: Vec::new(),
            };
            if let (true, Some(entity)) = (culprits.is_empty(), entity) {
                if spawns.insert(entity) {
                    verdict.spawns.push((entity, verdict.errors.len()));
                    verdict.errors.push(error);
                }
                continue;
            }
            // A guardrail blames one root, and a runaway may have millions of duplicates.
            if !is_guardrail {
                self.add_duplicates(&mut culprits, dropped);
            }
            // The retry may not have this fault at all.
            if culprits.iter().any(|stamp| verdict.roots.contains_key(&stamp.root)) {
                continue;
            }
            error.entity = if has_subject { entity } else { Some(culprits[0].entity) };
            let kind = |stamp: &Stamp| if stamp.is_from_overwrite() { Origin::Input } else { stamp.origin() };
            let first_kind = culprits.iter().map(kind).max();
            culprits.retain(|stamp| Some(kind(stamp)) == first_kind);
            if !(culprits[0].is_root() && culprits[0].is_from_overwrite()) {
                error.chain = Chain::to(culprits[0], self.trace, self.schema);
            }
            error.rule = error.rule.or_else(|| self.maker(culprits[0]).map(site));
            culprits.sort_unstable_by_key(|stamp| stamp.root);
            for root in culprits.into_iter().map(|stamp| self.trace.root(self.schema, stamp)) {
                if verdict.roots.insert(root.root, verdict.errors.len()).is_some() || root.is_from_overwrite() {
                    continue;
                }
                if root.origin() == Origin::Spawn && spawns.insert(root.entity) {
                    verdict.spawns.push((root.entity, verdict.errors.len()));
                } else if let Some(rule) = self.maker(root) {
                    verdict.calls.push((rule, root.entity));
                    error.blamed.push(Blamed::Call { rule: site(rule), entity: root.entity });
                }
            }
            verdict.errors.push(error);
        }
        if history.errors + verdict.errors.len() <= ONE_BY_ONE {
            verdict.errors.truncate(1);
            verdict.calls.truncate(verdict.errors[0].blamed.len());
            verdict.roots.retain(|_, error| *error == 0);
            verdict.spawns.retain(|&(_, error)| error == 0);
        }
        history.errors += verdict.errors.len();
        history.tries += 1;
        verdict.spawns.sort_unstable();
        for resumed in self.trace.resumed.iter().filter(|resumed| self.trace.has_begun(resumed)) {
            verdict.stacks.extend(verdict.roots.get(&resumed.answer.root).map(|&error| (resumed.stack.clone(), error)));
        }
        verdict
    }

    /// The rule that made `stamp`, or whose call it is.
    fn maker(&self, stamp: Stamp) -> Option<u32> {
        self.trace.call_of(self.schema, stamp).map(|call| self.trace.calls[call].rule)
    }

    /// Adds each duplicate along the culprits' chains: without the survivor it would do the same.
    fn add_duplicates(&self, culprits: &mut Vec<Stamp>, dropped: usize) {
        let (mut visited, mut next) = (HashSet::new(), 0);
        while next < culprits.len() && !self.trace.facts.dropped.is_empty() {
            for link in self.trace.chain(culprits[next]).take_while(|link| visited.insert(link.order())) {
                culprits.extend(self.trace.duplicates_of(link, dropped));
            }
            next += 1;
        }
    }

    /// The newest stamp of the root that has the most of those `counted`. Among equals it is the newest root.
    fn busiest_roots(&self, counted: &Counted, history: &mut History) -> Vec<Stamp> {
        let mut tallies: HashMap<u32, (u32, Stamp)> = HashMap::new();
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
        }
        let mut roots = Vec::from_iter(tallies.into_values());
        if roots.is_empty() {
            roots.extend(self.trace.calls.iter().filter(|call| call.cause.is_root_call()).map(|call| (0, call.cause)));
            roots.extend(self.overwrites.iter().map(|overwrite| (0, overwrite.root())));
        }
        roots.sort_unstable_by_key(|&(count, stamp)| Reverse((count, stamp.root)));
        let (most, newest) = roots[0];
        let wanted = 1_usize << history.overloads.saturating_sub(PATIENCE).min(30);
        history.overloads += 1;
        let alike =
            roots.iter().filter(|&&(count, stamp)| count >= most.div_ceil(2) && stamp.origin() == newest.origin());
        alike.take(wanted).map(|&(_, stamp)| stamp).collect()
    }

    /// For each change that a fault names, what made the output's committers run, the entity's spawn by a rule, and its
    /// overwrite.
    fn behind_changes(&self, faults: &[Fault]) -> HashMap<(u32, Entity), Vec<Stamp>> {
        let changes = faults.iter().filter_map(|fault| match &fault.culprits {
            Culprits::Changes(changes) => Some(changes),
            _ => None,
        });
        let mut behind: HashMap<_, Vec<Stamp>> = changes.flatten().map(|&change| (change, Vec::new())).collect();
        let outputs: HashSet<u32> = behind.keys().map(|&(output, _)| output).collect();
        for output in outputs {
            let committers = self.schema.committers_of(output);
            let seen = committers.flat_map(|(number, rule)| self.seen_by(number, rule));
            for stamp in seen.chain(self.trace.spawns.iter().copied()) {
                behind.get_mut(&(output, stamp.entity)).into_iter().for_each(|stamps| stamps.push(stamp));
            }
        }
        for (&change, stamps) in &mut behind {
            stamps.extend(overwrites::find(self.overwrites, change).map(Applied::root));
        }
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
            let step = self.trace.step_of_fact(self.schema, stamp);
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

/// The kind of root that an error hands back for a queued fact.
pub(in crate::engine) fn blamed_fact(stamp: Stamp, fact: crate::AnyFact) -> Blamed {
    if stamp.origin() == Origin::Input { Blamed::Input(fact) } else { Blamed::Timer(fact) }
}
