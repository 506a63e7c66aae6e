//! Takes the roots behind each fault out of the tick.

use std::mem;

use hashbrown::HashMap;

use super::{
    AnyFact, Blamed, Cause, TickError,
    error::{Chain, Details},
    trace::Trace,
};
use crate::{
    base::{Origin, Stamp},
    engine::tick::Driver,
    storage::Rows,
    world::World,
};

/// Up to this many failures of one tick are blamed one a try, as they are when each is returned.
/// Leaving out a root can change any later call, so only the first fault of a try is sure to recur.
const ONE_BY_ONE: usize = 8;

impl Driver {
    /// Turns the faults into errors, and makes ready for a retry without what they blame.
    pub fn fail(&mut self, world: &mut World) -> Vec<TickError> {
        let mut faults = mem::take(&mut self.faults);
        faults.truncate(if self.isolates { usize::MAX } else { 1 });
        // A sink cannot be read while it is shared, so its rows come out for a while.
        let mut open: Vec<Rows<_>> = world.schema.facts().iter().map(|fact| Rows::new(&fact.info.shape)).collect();
        self.swap_inlets(&mut open);

        // A guardrail blames one root, and a runaway may have millions of duplicates.
        let is_guardrail = |cause: &Cause| matches!(cause, Cause::Guardrail { .. });
        let trace = Trace::new(&world.schema, self, &open, !faults.iter().all(|fault| is_guardrail(&fault.cause)));
        let (mut errors, mut calls) = (Vec::new(), Vec::new());
        // For each blamed root, its error.
        let mut blamed = HashMap::new();
        let mut spawns = HashMap::new();
        for (number, fault) in faults.into_iter().enumerate() {
            if let (true, Some(entity)) = (fault.culprits.is_empty(), fault.entity) {
                if spawns.try_insert(entity, errors.len()).is_ok() {
                    let (rule, chain) = (fault.rule.map(|rule| trace.site(rule)), Chain::default());
                    errors.push(Details {
                        tick: world.tick,
                        cause: fault.cause,
                        rule,
                        entity: fault.entity,
                        chain,
                        blamed: Vec::new(),
                    });
                }
                continue;
            }
            let mut culprits = if is_guardrail(&fault.cause) {
                fault.culprits
            } else {
                trace.with_duplicates(number, &fault.culprits)
            };
            // The retry may not have this fault at all.
            if culprits.iter().any(|stamp| blamed.contains_key(&stamp.root)) {
                continue;
            }
            let origin = culprits.iter().map(|stamp| stamp.origin()).max();
            culprits.retain(|stamp| Some(stamp.origin()) == origin);
            let chain = trace.chain(culprits[0]);
            let rule = fault.rule.or_else(|| trace.maker(culprits[0])).map(|rule| trace.site(rule));
            let mut error =
                Details { tick: world.tick, cause: fault.cause, rule, entity: fault.entity, chain, blamed: Vec::new() };

            culprits.sort_unstable_by_key(|stamp| stamp.root);
            for root in culprits.into_iter().map(|stamp| trace.root(stamp)) {
                if let (None, Some(rule)) = (blamed.insert(root.root, errors.len()), trace.maker(root)) {
                    calls.push((rule, root.entity));
                    error.blamed.push(Blamed::Call { rule: trace.site(rule), entity: root.entity });
                }
            }
            errors.push(error);
        }
        drop(trace);
        if self.failures + errors.len() <= ONE_BY_ONE {
            errors.truncate(1);
            calls.truncate(errors[0].blamed.len());
            blamed.retain(|_, error| *error == 0);
            spawns.retain(|_, error| *error == 0);
        }
        self.failures += errors.len();
        self.blamed_calls.extend(calls);
        self.swap_inlets(&mut open);

        let mut handed_back = Vec::new();
        self.undo(
            world,
            |stamp| !blamed.contains_key(&stamp.root),
            |fact, stamp, value| {
                handed_back.push((stamp, AnyFact::new(world.schema.facts()[fact].info, stamp.entity, value)))
            },
        );
        handed_back.sort_unstable_by_key(|(stamp, _)| stamp.root);
        for (stamp, fact) in handed_back {
            let root = if stamp.origin() == Origin::Input { Blamed::Input(fact) } else { Blamed::Timer(fact) };
            errors[blamed[&stamp.root]].blamed.push(root);
        }
        let mut spawns = Vec::from_iter(spawns);
        spawns.sort_unstable();
        for (entity, error) in spawns {
            errors[error].blamed.push(Blamed::Spawn { entity, outputs: world.take_back(entity) });
        }
        errors.into_iter().map(|details| TickError(Box::new(details))).collect()
    }

    fn swap_inlets(&mut self, others: &mut [Rows<Stamp>]) {
        self.outbox.inlets.iter_mut().zip(others).for_each(|(inlet, other)| mem::swap(inlet.sink.rows(), other));
    }
}
