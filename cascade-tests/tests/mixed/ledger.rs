//! Accounts for each order, seal and bell: it is applied, rejected or handed back, exactly once.

use std::collections::BTreeMap;

use cascade::{Blamed, Cause, TickOptions, TickReport, TickStatus, failure::Retry, prelude::*};

use crate::{Reached, errands::Delivered, game::*, standing};

pub const SITUATIONS: &[&str] = &[
    "an input was handed back",
    "an input was rejected",
    "an overwrite was handed back",
    "a timer failed again",
    "a retry was cancelled",
    "a timer waited",
    "a call was blamed",
    "a spawn was blamed",
    "a stack was blamed",
    "a guardrail was passed",
    "a task was completed",
    "a plain call followed an error",
];

#[derive(Clone, Default)]
pub struct Ledger {
    last_id: Id,
    /// The orders and seals that nothing has become of yet.
    open: BTreeMap<Id, Entity>,
    bells: BTreeMap<Id, (Entity, Timer<Bell>)>,
    /// Since the backlog was last empty.
    rejected: u64,
    pub retries: Vec<Retry>,
    /// That of the last commit.
    pub backlog: usize,
    pub has_tick_begun: bool,
    /// Whether the last call has blamed something.
    must_commit: bool,
    /// The errors of the tick that has begun.
    errors: Vec<String>,
    pub reached: Reached,
}

impl Ledger {
    pub fn new_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub fn expect(&mut self, id: Id, entity: Entity) {
        self.open.insert(id, entity);
    }

    pub fn expect_bell(&mut self, id: Id, entity: Entity, timer: Timer<Bell>) {
        self.bells.insert(id, (entity, timer));
    }

    pub fn cancel(&mut self, sim: &mut Simulation, retry: Retry) {
        if sim.cancel_retry(retry) {
            self.reached.insert("a retry was cancelled");
            let ended =
                self.bells.extract_if(.., |_, &mut (entity, it)| entity == retry.entity() && sim.due(it).is_none());
            assert!(ended.count() <= 1, "one cancellation has ended several timers");
        }
    }

    /// Calls `tick_with`. If that commits, it gives all that the host can see of the tick.
    pub fn call(&mut self, sim: &mut Simulation, options: &TickOptions) -> Option<Vec<String>> {
        let result = sim.tick_with(options);
        let has_committed = result.as_ref().is_ok_and(|report| report.status == TickStatus::Committed);
        if std::mem::take(&mut self.must_commit) && *options == TickOptions::new() {
            assert!(has_committed, "the call after an error gave {result:?}");
            self.reached.insert("a plain call followed an error");
        }
        self.has_tick_begun = !has_committed;
        match result {
            Err(error) if matches!(error.cause(), Cause::OutOfBudget) => None,
            Err(error) => {
                // A budget that runs out reports an undone spawn or stack at once, though the search is not over.
                let is_undone = |blamed: &Blamed| matches!(blamed, Blamed::Spawn { .. } | Blamed::Stack(_));
                self.must_commit = *options == TickOptions::new() || !error.blamed().iter().any(is_undone);
                error.split().iter().for_each(|error| self.note_error(error));
                None
            }
            Ok(mut report) => {
                report.failures.drain(..).for_each(|error| self.note_error(&error));
                has_committed.then(|| self.note_commit(sim, &report))
            }
        }
    }

    fn close(&mut self, id: Id) -> Entity {
        self.open.remove(&id).unwrap_or_else(|| panic!("{id} is accounted for twice"))
    }

    fn note_error(&mut self, error: &TickError) {
        assert!(!error.blamed().is_empty(), "nothing is blamed: {error}");
        for blamed in error.blamed() {
            let (id, situation) = match blamed {
                Blamed::Input(fact) => (fact.get::<Order>().map(|order| order.id), "an input was handed back"),
                Blamed::Overwrite { output, .. } => {
                    (output.get::<Seal>().map(|it| it.0), "an overwrite was handed back")
                }
                Blamed::Call { .. } => (None, "a call was blamed"),
                Blamed::Spawn { .. } => (None, "a spawn was blamed"),
                Blamed::Stack(_) => (None, "a stack was blamed"),
                _ => continue,
            };
            id.into_iter().for_each(|id| _ = self.close(id));
            self.reached.insert(situation);
        }
        self.retries.extend(error.retries());
        self.reached.extend(error.retries().iter().any(|it| it.failures() > 1).then_some("a timer failed again"));
        self.reached.extend(matches!(error.cause(), Cause::Guardrail { .. }).then_some("a guardrail was passed"));
        self.errors.push(format!("{error} {:?}", error.retries()));
    }

    fn note_commit(&mut self, sim: &mut Simulation, report: &TickReport) -> Vec<String> {
        for (entity, applied) in sim.events::<Applied>() {
            assert_eq!(self.close(applied.0), entity);
        }
        let waiting = self.open.values().filter(|&&entity| sim.is_alive(entity)).count();
        assert!(waiting <= report.backlog, "some of {:?} are lost in {report:?}", self.open);
        (self.rejected, self.backlog) = (self.rejected + report.rejected, report.backlog);
        if report.backlog == 0 {
            assert!(self.open.len() as u64 <= self.rejected, "some of {:?} are not counted as rejected", self.open);
            self.reached.extend((!self.open.is_empty()).then_some("an input was rejected"));
            (self.open, self.rejected) = Default::default();
        }

        for (_, rung) in sim.events::<Rung>() {
            assert!(self.bells.remove(&rung.0).is_some(), "{} has rung twice", rung.0);
        }
        self.bells.retain(|_, &mut (entity, _)| sim.is_alive(entity));
        assert!(self.bells.values().all(|&(_, timer)| sim.due(timer).is_some()), "one of {:?} is lost", self.bells);
        let is_late = |&(_, timer): &(Entity, Timer<Bell>)| sim.due(timer) < Some(sim.tick_number());
        self.reached.extend(self.bells.values().any(is_late).then_some("a timer waited"));
        self.reached.extend(sim.events::<Delivered>().next().map(|_| "a task was completed"));
        standing::check(sim.state());

        // A pause reports an undone spawn or stack at once, and so before the other errors.
        let mut seen = std::mem::take(&mut self.errors);
        seen.sort();
        seen.extend(sim.all_events().map(|event| format!("{event:?}")));
        seen.extend(sim.all_mutations().map(|mutation| format!("{mutation:?}")));
        seen.extend([format!("{report:?}"), format!("the hash {}", sim.state_hash().unwrap())]);
        seen
    }
}
