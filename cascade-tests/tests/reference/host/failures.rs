//! Holds the failures of a tick to the model's faults.

use std::rc::Rc;

use cascade::Entity;

use super::{
    referee::Referee,
    view::{Context, Failure, StackView},
};
use crate::model::{Attempt, Fault, NewHandles, Root, Roots, Site};

impl Referee<'_> {
    /// Checks that each failure is a fault of the model with the same blame, and takes out what it blames.
    pub(super) fn excuse(&mut self, failures: &[Failure], roots: &mut Roots, handles: &NewHandles, context: Context) {
        let (mut faults, mut steps) = (Vec::new(), 0);
        self.reached.extend((failures.len() > 2).then(|| "several failures".into()));
        for failure in failures {
            // One try can find several faults.
            if !faults.iter().any(|fault| self.is_reported(fault, failure, roots)) {
                let attempt = Attempt::run(&self.world, self.schedule, &roots.by_age, handles.clone());
                self.reached.extend(attempt.storm().map(String::from));
                (faults, steps) = (attempt.faults, attempt.counts.steps);
            }
            let Some(fault) = faults.iter().find(|fault| self.is_reported(fault, failure, roots)) else {
                panic!("{}\n     got {failure:?}\nexpected one of {faults:?}\nin {failures:?}", context());
            };
            self.note_failure(failure);
            self.reached.extend((steps > 1).then(|| format!("{:?} after the first step", failure.kind)));
            roots.by_age.retain(|root, _| !fault.blamed.contains(root));
            self.world.stacks.retain(|stack| !fault.stacks.iter().any(|blamed| Rc::ptr_eq(stack, blamed)));
            for (entity, outputs) in &failure.undone {
                assert!(self.world.outputs.remove(entity).as_ref() == Some(outputs), "{}\n{failure:?}", context());
                self.world.end_timers_of_the_dead();
                roots.by_age.retain(|_, root| !matches!(root, Root::Call(_, subject) if subject == entity));
            }
        }
    }

    fn is_reported(&self, fault: &Fault, failure: &Failure, roots: &Roots) -> bool {
        // What a failed try spawns never lives, and the model is not told its handle.
        let known = |entity: Entity| self.handles.contains(&entity).then_some(entity);
        let is_same_site = match (fault.site, failure.site) {
            (Site::Call(rule, subject), Site::Call(other_rule, other)) => {
                (rule, subject.map(known)) == (other_rule, other.map(known))
            }
            (Site::Pair(pair), Site::Pair(other)) => pair.map(known) == other.map(known),
            _ => false,
        };
        let stacks = Vec::from_iter(fault.stacks.iter().map(|stack| StackView::of(stack)));
        (fault.kind, &stacks) == (failure.kind, &failure.stacks)
            && is_same_site
            && roots.are_listed(&fault.blamed, &failure.blamed)
    }

    fn note_failure(&mut self, failure: &Failure) {
        let blamed = match failure.blamed.first() {
            Some(Root::Input(..)) => "blamed input",
            Some(Root::Due(..)) => "blamed timer or reaction",
            Some(Root::Call(..)) => "blamed call",
            _ => "blamed spawn",
        };
        let kind = failure.kind;
        self.reached.extend([format!("{kind:?}"), blamed.into(), format!("{kind:?} {blamed}")]);
        self.reached.extend((!failure.stacks.is_empty()).then(|| "blamed stack".into()));
        let entities = match failure.site {
            Site::Call(rule, subject) => {
                // To fail is the only effect that an invariant has.
                let is_invariant = self.schedule.invariants.iter().any(|invariant| invariant.name == rule);
                self.reached.extend(is_invariant.then(|| rule.into()));
                Vec::from_iter(subject)
            }
            Site::Pair(pair) => pair.to_vec(),
        };
        if entities.iter().any(|entity| !self.handles.contains(entity)) {
            self.reached.insert(format!("{kind:?} of a rule's spawn"));
        }
    }
}
