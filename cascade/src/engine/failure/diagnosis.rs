//! Collects the faults of a try.
//!
//! The try goes on after a faulty call, as if the call had ended there, so that one try finds many faults.

use super::{Culprits, Fault};
use crate::{
    engine::{Flow, Rule, TickState, hook::Halt},
    facts::{Calls, Veto},
};

/// A try stops at this many faults. The next try finds the others.
const MOST_FAULTS: usize = 1 << 18;

/// The faults of a try may list this many culprits, and four more for each fact.
const FREE_CULPRITS: usize = 1 << 18;

#[derive(Default)]
pub(in crate::engine) struct Diagnosis {
    pub faults: Vec<Fault>,
    /// How many culprits the faults list in all.
    culprits: usize,
}

impl Diagnosis {
    /// Whether the next fault may list every fact that its call saw. Many calls may see the same facts, hence a limit.
    pub fn has_room(&self, state: &TickState) -> bool {
        self.culprits < FREE_CULPRITS + 4 * state.facts.counts.accepted as usize
    }

    /// Records the fault of one call.
    pub fn pass_over(
        &mut self,
        state: &mut TickState,
        (rule, calls, index): (&Rule, &Calls, u32),
        fault: Fault,
    ) -> Flow {
        if let Culprits::Facts(culprits) = &fault.culprits {
            self.culprits += culprits.len();
        }
        self.faults.push(fault);
        if rule.needs.kind.intercepts() {
            let veto = Veto { fact: rule.source, row: calls.first_row + index, rule: rule.bound.number };
            state.outbox.vetoes.get_mut().push(veto);
        }
        if self.faults.len() < MOST_FAULTS { Ok(()) } else { Err(Halt::Failed) }
    }
}
