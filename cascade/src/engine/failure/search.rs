//! Finds the roots to blame: the tick commits without them, and fails if any one of them is added back.
//!
//! The *suspects* of a fault are the roots behind it. A single suspect is *convicted*, and left out. If there are
//! several, the later half is left out and *waits*, until each root of the earlier half has been convicted or has
//! passed a try. Then the later half comes back *on trial*. Every fault of a try is treated this way, and independent
//! faults are searched side by side.
//!
//! A conviction is sure only if its try had just the convicted root and the roots that the tick keeps in the end. Any
//! other conviction gets an *appeal* once no half is waiting: the root goes on trial again.

use std::{collections::BTreeMap, mem};

use super::{Blamed, Diagnosis, Evidence, Fault, Participants, TickError, error::Details, evidence::Suspects};
use crate::{Cause, engine::Root};

/// After this many tries, suspects are no longer halved. The halves that wait each get one try.
const HALVING_TRIES: u32 = 224;

/// After this many tries the search is exhausted: no root comes back on trial, and all suspects are convicted.
const MOST_TRIES: u32 = 256;

/// The search is also exhausted once runaways and panics have cost this much work, in facts.
const MOST_WASTE: u64 = 1 << 27;

/// After this much wasted work the search gives up on the suspects of a guardrail, whose tries take longest.
const MOST_WASTE_FOR_GUARDRAILS: u64 = 1 << 25;

/// Up to this many roots each get an appeal of their own. If there are more, they share one appeal.
const OWN_APPEALS: usize = 16;

#[derive(Default)]
pub(in crate::engine) struct Search {
    /// The faults of the running try.
    pub diagnosis: Diagnosis,
    /// The roots that are left out or on trial. The others are the *base*.
    accused: BTreeMap<Root, Accused>,
    waiting: Vec<Half>,
    /// Each error, with the spawns and stacks taken back for it. An error that blames nothing in the end is dropped.
    errors: Vec<Option<(Details, Vec<Blamed>)>>,
    /// The [settled](Self::settle) errors, each with its oldest root, and how many of `errors` `settle` has looked at.
    settled: Vec<(Option<Root>, Details)>,
    looked_at: usize,
    /// Whether a try has passed with the base alone. If so, any fault is due to the roots on trial.
    is_base_clean: bool,
    /// Changes whenever the base does.
    version: u32,
    has_had_shared_appeal: bool,
    tries: u32,
    failed_tries: u32,
    /// Whether a try has failed with a fault that the search has given up on.
    /// Then roots of the suspects' types are blamed too, and so are spawns with the suspects' outputs.
    blames_by_type: bool,
    waste: u64,
}

struct Accused {
    status: Status,
    /// The position in `errors` of the last error that the root was suspected of.
    error: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Waiting,
    OnTrial,
    /// If the root has failed a try that had only it and the base, this holds the version of that base.
    Convicted(Option<u32>),
    /// Convicted without appeal: the root's stack has been taken back, or the search has given up on the root.
    ConvictedForGood,
    /// The root has left the tick before the end of the search.
    HandedBack,
}

/// The later suspects of a fault, and the earlier ones that they wait for.
struct Half {
    later: Vec<Root>,
    earlier: Vec<Root>,
}

pub(in crate::engine) enum Progress {
    TryAgain,
    /// The last try has passed, with all the roots that the tick keeps.
    Done,
    /// Leaving out roots does not help against this fault, so none is blamed.
    Stuck(TickError),
}

impl Search {
    /// Counts a try that has ended. `waste` is the part of its work that a tick without faults would not have done.
    pub fn count_try(&mut self, waste: u64) {
        (self.tries, self.waste) = (self.tries + 1, self.waste + waste);
    }

    pub fn is_exhausted(&self) -> bool {
        self.tries >= MOST_TRIES || self.waste > MOST_WASTE
    }

    /// Whether the suspects of a fault with this cause are all convicted, and do not come back.
    fn gives_up_on(&self, cause: &Cause) -> bool {
        self.is_exhausted() || matches!(cause, Cause::Guardrail { .. }) && self.waste > MOST_WASTE_FOR_GUARDRAILS
    }

    /// Whether the search has left `root` out, or has it on trial.
    pub fn accuses(&self, root: Root) -> bool {
        self.status(root).is_some_and(|status| status != Status::HandedBack)
    }

    /// Forgets the roots for which `has_left` holds, which another tick will get.
    pub fn forget(&mut self, has_left: impl Fn(Root) -> bool) {
        self.accused.retain(|&root, _| !has_left(root));
        self.waiting.iter_mut().for_each(|half| half.later.retain(|&root| !has_left(root)));
        self.waiting.retain(|half| !half.later.is_empty());
        self.change_base();
    }

    fn change_base(&mut self) {
        (self.is_base_clean, self.version) = (false, self.version + 1);
    }

    fn status(&self, root: Root) -> Option<Status> {
        self.accused.get(&root).map(|accused| accused.status)
    }

    fn on_trial(&self) -> Vec<Root> {
        self.accused.iter().filter(|(_, accused)| accused.status == Status::OnTrial).map(|(&root, _)| root).collect()
    }

    fn may_be_at_fault(&self, root: Root) -> bool {
        self.status(root).map_or(!self.is_base_clean, |status| status == Status::OnTrial)
    }

    /// Chooses the next try after a try without faults, or returns `Done` if no more are needed.
    pub fn after_pass(&mut self, participants: &mut Participants<'_>) -> Progress {
        let before = self.accused.len();
        self.accused.retain(|_, accused| accused.status != Status::OnTrial);
        self.version += u32::from(self.accused.len() < before);
        self.is_base_clean = true;
        if self.begin_trial(participants) { Progress::TryAgain } else { Progress::Done }
    }

    /// Chooses the next try after one that had these faults.
    pub fn after_failure(
        &mut self,
        faults: Vec<Fault>,
        evidence: &mut Evidence<'_>,
        participants: &mut Participants<'_>,
    ) -> Progress {
        let on_trial = self.on_trial();
        self.is_base_clean &= !on_trial.is_empty();
        let is_in_bulk = faults.iter().any(|fault| self.gives_up_on(&fault.cause));
        let (mut left_out, mut of_spawns, mut unexplained) = (Vec::new(), Vec::new(), None);
        for fault in faults {
            // Skip a fault in which a root that has just been left out had a part: it may not come again.
            let is_out = |root: Root| self.status(root).is_some_and(|status| status != Status::OnTrial);
            let Some(mut suspects) = evidence.suspects(&fault, is_out) else { continue };
            if suspects.roots.is_empty() && !suspects.spawns.is_empty() {
                of_spawns.push((fault, suspects));
                continue;
            }
            suspects.roots.retain(|&(root, _)| self.may_be_at_fault(root));
            if suspects.roots.is_empty() {
                unexplained.get_or_insert((fault, suspects));
            } else {
                left_out.extend(self.accuse(fault, suspects, evidence, participants));
            }
            // The one root on trial has caused all the faults, and the later faults may only follow from the first.
            if self.is_base_clean && on_trial.len() == 1 {
                break;
            }
        }
        // A root can also cause a fault through the state, without being on its chain.
        if let Some((fault, mut suspects)) = unexplained.filter(|_| left_out.is_empty()) {
            let all = if self.is_base_clean { on_trial.clone() } else { evidence.all_roots() };
            if all.is_empty() || !self.is_base_clean && evidence.has_changed_resource() {
                let freed = self.accused.extract_if(.., |_, accused| accused.status != Status::HandedBack);
                freed.for_each(|(root, _)| participants.include(root));
                return Progress::Stuck(evidence.describe(fault, suspects.first).into_error());
            }
            (suspects.roots, suspects.act_alike) =
                (all.into_iter().map(|root| (root, suspects.first)).collect(), false);
            left_out = self.accuse(fault, suspects, evidence, participants);
        }
        if left_out.is_empty() {
            // An input may yet come back and mend a spawn, so spawns are blamed last.
            if let Progress::Done = self.after_pass(participants) {
                self.take_back_spawns(of_spawns, evidence, participants);
            }
            return Progress::TryAgain;
        }

        self.failed_tries += 1;
        self.blames_by_type |= is_in_bulk;
        if let [root] = left_out[..]
            && on_trial.iter().all(|&other| other == root)
            && let Some(Accused { status: Status::Convicted(version), .. }) = self.accused.get_mut(&root)
        {
            *version = Some(self.version);
        }
        if self.is_base_clean && self.on_trial().is_empty() {
            self.begin_trial(participants);
        }
        Progress::TryAgain
    }

    /// Convicts the suspects of a fault, or makes the later half wait. Returns the roots that it has left out.
    fn accuse(
        &mut self,
        fault: Fault,
        suspects: Suspects,
        evidence: &Evidence<'_>,
        participants: &mut Participants<'_>,
    ) -> Vec<Root> {
        let mut roots = Vec::from_iter(suspects.roots.iter().map(|&(root, _)| root));
        let is_in_bulk = self.gives_up_on(&fault.cause);
        let staying = if suspects.act_alike || is_in_bulk { 0 } else { self.count_staying(&roots) };
        if is_in_bulk && self.blames_by_type {
            roots.extend(participants.alike(&roots).into_iter().filter(|&root| self.may_be_at_fault(root)));
            roots.sort_unstable();
            roots.dedup();
        }
        let (later, error) = (roots.split_off(staying), self.errors.len());
        let stacks = later.iter().filter(|_| staying == 0).flat_map(|&root| evidence.stacks_resumed_by(root));
        let stacks = Vec::from_iter(stacks.filter_map(|stack| participants.take_back_stack(stack)));
        let mut status = if staying > 0 { Status::Waiting } else { Status::Convicted(None) };
        if !stacks.is_empty() {
            status = Status::ConvictedForGood;
            self.change_base();
        }
        self.errors.push(Some((evidence.describe(fault, suspects.roots[staying].1), stacks)));
        for &root in &later {
            self.version += u32::from(self.accused.insert(root, Accused { status, error }).is_none());
            participants.leave_out(root);
        }
        if staying > 0 {
            self.waiting.push(Half { later: later.clone(), earlier: roots });
        }
        later
    }

    /// How many of these sorted suspects stay for the next try. If they are of several kinds, the kind that is blamed
    /// first is left out. Otherwise the later half is.
    fn count_staying(&self, roots: &[Root]) -> usize {
        let weakest = roots.last().map(|root| root.rank());
        match roots.partition_point(|root| Some(root.rank()) < weakest) {
            0 if self.tries < HALVING_TRIES => roots.len() / 2,
            stronger => stronger,
        }
    }

    fn take_back_spawns(
        &mut self,
        faults: Vec<(Fault, Suspects)>,
        evidence: &Evidence<'_>,
        participants: &mut Participants<'_>,
    ) {
        let (is_in_bulk, mut taken) = (self.is_exhausted(), hashbrown::HashSet::new());
        for (fault, Suspects { spawns, .. }) in faults {
            if spawns.iter().all(|(entity, _)| !taken.contains(entity)) {
                let later = &spawns[if is_in_bulk { 0 } else { spawns.len() / 2 }..];
                let mut entities = Vec::from_iter(later.iter().map(|&(entity, _)| entity));
                if is_in_bulk && self.blames_by_type {
                    entities = participants.spawns_alike(&entities);
                }
                taken.extend(entities.iter().copied());
                let blamed = entities.into_iter().map(|entity| participants.take_back_spawn(entity));
                self.errors.push(Some((evidence.describe(fault, later[0].1), blamed.collect())));
            }
        }
        self.blames_by_type |= is_in_bulk;
        // A call may have been convicted only because of a spawn, and so needs another appeal.
        (self.failed_tries, self.has_had_shared_appeal) = (self.failed_tries + 1, false);
        self.change_base();
    }

    /// Puts on trial the halves whose turn it is, or else the roots of an appeal. Returns whether any root is on trial.
    fn begin_trial(&mut self, participants: &mut Participants<'_>) -> bool {
        if self.is_exhausted() {
            return false;
        }
        self.convict_those_given_up_on();
        let (ready, waiting): (Vec<_>, _) =
            mem::take(&mut self.waiting).into_iter().partition(|half| self.is_ready(half));
        self.waiting = waiting;
        let roots =
            if ready.is_empty() { self.next_appeal() } else { ready.into_iter().flat_map(|half| half.later).collect() };
        for &root in &roots {
            self.accused.get_mut(&root).expect("it has been left out").status = Status::OnTrial;
            participants.include(root);
        }
        !roots.is_empty()
    }

    fn convict_those_given_up_on(&mut self) {
        let given_up = Vec::from_iter(
            self.errors.iter().map(|error| error.as_ref().is_some_and(|(it, _)| self.gives_up_on(&it.cause))),
        );
        for accused in self.accused.values_mut().filter(|accused| given_up[accused.error]) {
            accused.status = Status::ConvictedForGood;
        }
        self.waiting.retain(|half| self.accused.get(&half.later[0]).is_none_or(|accused| !given_up[accused.error]));
    }

    /// Whether the later half may go on trial: no root of the earlier half waits. Timers and calls that wait for
    /// another kind of root come back at that kind's first conviction, since inputs may depend on their results.
    fn is_ready(&self, Half { later, earlier }: &Half) -> bool {
        let statuses = || earlier.iter().filter_map(|&root| self.status(root));
        let is_weaker = earlier.last().map(|root| root.rank()) < later.first().map(|root| root.rank());
        statuses().all(|status| status != Status::Waiting)
            || is_weaker && statuses().any(|status| status != Status::Waiting)
    }

    /// The roots of the next appeal. Calls only get a shared appeal: a skipped call loses just this tick, and a faulty
    /// call would otherwise cost an appeal in every tick.
    fn next_appeal(&mut self) -> Vec<Root> {
        let is_unsure = |status: Status| matches!(status, Status::Convicted(version) if version != Some(self.version));
        let unsure = self.accused.iter().filter(|(_, accused)| is_unsure(accused.status)).map(|(&root, _)| root);
        let has_few = self.accused.keys().filter(|root| root.rule().is_none()).count() <= OWN_APPEALS;
        match unsure.clone().next() {
            Some(root) if has_few && root.rule().is_none() => vec![root],
            Some(_) if self.failed_tries > 1 && !mem::replace(&mut self.has_had_shared_appeal, true) => {
                unsure.collect()
            }
            _ => Vec::new(),
        }
    }

    /// Completes the errors for which a spawn or a stack has been taken back. The host can see that loss as soon as the
    /// tick pauses, and so must get those errors by then.
    pub fn settle(&mut self, participants: &mut Participants<'_>) {
        let first = mem::replace(&mut self.looked_at, self.errors.len());
        self.complete(first, |undone| !undone.is_empty(), participants);
    }

    /// Completes the `wanted` errors from position `first` on, and takes their roots out of the tick for good.
    fn complete(&mut self, first: usize, wanted: impl Fn(&[Blamed]) -> bool, participants: &mut Participants<'_>) {
        let errors = (first..).zip(&mut self.errors[first..]);
        let errors =
            errors.filter_map(|(position, error)| Some((position, (None, error.take_if(|it| wanted(&it.1))?))));
        let mut errors = BTreeMap::from_iter(errors);
        for (&root, accused) in self.accused.iter_mut().take(if errors.is_empty() { 0 } else { usize::MAX }) {
            if let Some((oldest, (details, _))) = errors.get_mut(&accused.error) {
                oldest.get_or_insert(root);
                participants.hand_back(root, details);
                accused.status = Status::HandedBack;
            }
        }
        for (oldest, (mut details, mut undone)) in errors.into_values() {
            details.blamed.append(&mut undone);
            self.settled.extend((!details.blamed.is_empty()).then_some((oldest, details)));
        }
    }

    /// Takes the errors that are complete, sorted by their least `Root`, so that older inputs come first.
    pub fn take_errors(&mut self) -> Vec<TickError> {
        self.settled.sort_by_key(|&(oldest, _)| (oldest.is_none(), oldest));
        self.settled.drain(..).map(|(_, details)| details.into_error()).collect()
    }

    /// Removes all left-out roots from the tick for good, and returns the errors.
    pub fn finish(mut self, participants: &mut Participants<'_>) -> Vec<TickError> {
        self.complete(0, |_| true, participants);
        self.take_errors()
    }
}
