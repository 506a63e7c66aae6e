//! Holds the errors of a tick to what the contract promises of blame. It does not repeat the engine's search.

use std::{collections::BTreeSet, fmt::Debug};

use cascade::Entity;

use super::{
    trial::{LeftOut, Trials},
    view::{Failure, StackView, Verdict},
};
use crate::model::{Fault, Root, Site};

/// Up to this many blamed inputs and timers each fail the tick alone with what it keeps.
const FEW: usize = 16;
const MOST_CANDIDATES: usize = 500;

/// The errors of a tick, and one choice of the roots that they stand for.
pub struct Blame<'a> {
    failures: &'a [Failure],
    trials: &'a Trials<'a>,
    /// The entities from before the tick.
    known: &'a BTreeSet<Entity>,
    pub left_out: LeftOut,
}

impl<'a> Blame<'a> {
    /// An error does not tell which of several equal roots or stacks it blames, so each choice is a candidate. The
    /// likeliest come first: the newest roots and the oldest stacks.
    pub fn candidates(
        failures: &'a [Failure],
        trials: &'a Trials<'a>,
        postponed: usize,
        known: &'a BTreeSet<Entity>,
    ) -> Verdict<impl Iterator<Item = Self>> {
        if trials.endings(postponed).all(|ending| ending.postponed != postponed) {
            return Err(format!("the last {postponed} inputs are no whole frames"));
        }
        let roots = trials.roots.by_age.iter().rev().skip(postponed).map(|(&age, root)| (age, root));
        let ages = choices(failures.iter().flat_map(|failure| &failure.blamed), roots)?;
        let views = Vec::from_iter(trials.world.stacks.iter().map(|stack| StackView::of(stack)));
        let stacks = choices(failures.iter().flat_map(|failure| &failure.stacks), views.iter().enumerate())?;
        let pairs = ages.into_iter().flat_map(move |ages| stacks.clone().into_iter().map(move |it| (ages.clone(), it)));
        Ok(pairs.map(move |(ages, stacks)| Self {
            failures,
            trials,
            known,
            left_out: LeftOut { ages, stacks, postponed },
        }))
    }

    /// Gives the situations that have come up.
    pub fn check(&self) -> Verdict<Vec<String>> {
        if !self.failures.is_empty() && !self.trials.can_fail(self.left_out.postponed) {
            return Err("the tick has no fault".into());
        }
        let is_few = self.failures.iter().flat_map(|failure| &failure.blamed).filter(|it| is_fact(it)).count() <= FEW;
        let mut reached = Vec::from_iter((self.failures.len() > 2).then(|| "several failures".into()));
        for failure in self.failures {
            self.check_what_comes_back(failure)?;
            let mut ages = self.left_out.ages.clone();
            ages.retain(|age| failure.blamed.contains(&self.trials.roots.by_age[age]));
            let alone = Vec::from_iter(ages.iter().map(|&age| self.trials.run(&self.with([age], failure))));

            // An answer goes with its stack, and is not tried again.
            let is_tried_alone = |age| is_few && failure.stacks.is_empty() && is_fact(&self.trials.roots.by_age[age]);
            if let Some((age, _)) =
                ages.iter().zip(&alone).find(|(age, it)| is_tried_alone(*age) && it.faults.is_empty())
            {
                return Err(format!("the tick could commit with the root of age {age}"));
            }

            let more = [
                self.with(ages.clone(), failure),
                LeftOut { postponed: self.left_out.postponed, ..LeftOut::default() },
            ];
            let mut trials = alone.into_iter().chain(more.iter().map(|left_out| self.trials.run(left_out)));
            match trials.find(|trial| trial.faults.iter().any(|fault| self.is_reported(fault, failure))) {
                Some(trial) => reached.extend(self.situations(failure, trial.counts.steps)),
                None if ages.iter().any(is_tried_alone) => {
                    return Err(format!("the model does not have the fault of {failure:?}"));
                }
                // Any other error may come from a try of the search, whose roots only the engine knows.
                None => {}
            }
        }
        Ok(reached)
    }

    /// What is left out of a try that has all that the tick keeps, these roots, and the stacks of `failure`.
    fn with(&self, ages: impl IntoIterator<Item = usize>, failure: &Failure) -> LeftOut {
        let mut left_out = LeftOut { ages: &self.left_out.ages - &ages.into_iter().collect(), ..self.left_out.clone() };
        left_out.stacks.retain(|&stack| !failure.stacks.contains(&StackView::of(&self.trials.world.stacks[stack])));
        left_out
    }

    fn check_what_comes_back(&self, failure: &Failure) -> Verdict {
        let world = self.trials.world;
        let retries = failure.blamed.iter().filter_map(|root| match *root {
            Root::Due { failures, .. } => Some(world.next_try(failures)),
            _ => None,
        });
        let is_right = retries.eq(failure.retries.iter().copied())
            && failure.undone.iter().all(|(entity, outputs)| world.outputs.get(entity) == Some(outputs));
        if is_right { Ok(()) } else { Err(format!("wrong retries or outputs in {failure:?}")) }
    }

    fn is_reported(&self, fault: &Fault, failure: &Failure) -> bool {
        // What a failed try spawns never lives, and the model is not told its handle.
        let known = |entity: Entity| self.known.contains(&entity).then_some(entity);
        let is_same_site = match (fault.site, failure.site) {
            (Site::Call(rule, subject), Site::Call(other_rule, other)) => {
                (rule, subject.map(known)) == (other_rule, other.map(known))
            }
            (Site::Pair(pair), Site::Pair(other)) => pair.map(known) == other.map(known),
            _ => false,
        };
        fault.kind == failure.kind && is_same_site
    }

    /// The model has had the fault of `failure` in this `step`.
    fn situations(&self, failure: &Failure, step: u32) -> Vec<String> {
        let kind = failure.kind;
        let mut reached = vec![format!("{kind:?}")];
        for root in &failure.blamed {
            let blamed = match root {
                Root::Input(..) => "blamed input",
                Root::Due { .. } => "blamed timer or reaction",
                Root::Call(..) => "blamed call",
                Root::Spawn(_) => "blamed spawn",
            };
            reached.extend([blamed.into(), format!("{kind:?} {blamed}")]);
            reached.extend(matches!(root, Root::Due { failures: 1.., .. }).then(|| "blamed again".into()));
        }
        reached.extend((step > 1).then(|| format!("{kind:?} after the first step")));
        reached.extend((!failure.stacks.is_empty()).then(|| "blamed stack".into()));
        let entities = match failure.site {
            Site::Call(rule, subject) => {
                // To fail is the only effect that an invariant has.
                let is_invariant = self.trials.schedule.invariants.iter().any(|invariant| invariant.name == rule);
                reached.extend(is_invariant.then(|| rule.into()));
                Vec::from_iter(subject)
            }
            Site::Pair(pair) => pair.to_vec(),
        };
        let is_of_spawn = entities.iter().any(|entity| !self.known.contains(entity));
        reached.extend(is_of_spawn.then(|| format!("{kind:?} of a rule's spawn")));
        reached
    }
}

fn is_fact(root: &Root) -> bool {
    matches!(root, Root::Input(..) | Root::Due { .. })
}

/// Ways to find the `blamed` among `all`, up to a limit. Each is a set of their numbers.
fn choices<'a, T: Debug + PartialEq + 'a>(
    blamed: impl Iterator<Item = &'a T>,
    all: impl Iterator<Item = (usize, &'a T)> + Clone,
) -> Verdict<Vec<BTreeSet<usize>>> {
    let (mut blamed, mut choices) = (Vec::from_iter(blamed), vec![BTreeSet::new()]);
    while let Some(&item) = blamed.first() {
        let count = blamed.extract_if(.., |other| *other == item).count();
        let equals = Vec::from_iter(all.clone().filter(|&(_, other)| other == item).map(|(number, _)| number));
        if equals.len() < count {
            return Err(format!("the tick does not have {item:?} {count} times"));
        }
        let subsets = subsets(&equals, count);
        let both = subsets.iter().flat_map(|subset| choices.iter().map(move |choice| choice | subset));
        choices = both.take(MOST_CANDIDATES).collect();
    }
    Ok(choices)
}

/// Ways to choose so many of `items`, up to a limit. Those with the earliest items come first.
fn subsets(items: &[usize], count: usize) -> Vec<BTreeSet<usize>> {
    if count == 0 {
        return vec![BTreeSet::new()];
    }
    let firsts = 0..(items.len() + 1).saturating_sub(count);
    let with = |first: usize| {
        subsets(&items[first + 1..], count - 1).into_iter().map(move |rest| &rest | &[items[first]].into())
    };
    firsts.flat_map(with).take(MOST_CANDIDATES).collect()
}
