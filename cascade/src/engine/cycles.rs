//! Repeats the cycles of the schedule, in rounds and in passes.

use super::{Agenda, Flow, Guardrail, Guardrails, Hook, failure::Fault, schedule::Cycle};
use crate::facts::{FactStore, Pass};

#[derive(Default)]
pub(super) struct Cycles {
    /// The id of the newest pass.
    last_id: u32,
    /// Whether the running pass has yet to accept a fact. A pass that accepts none is not counted.
    is_pass_empty: bool,
    /// The most passes beyond the first that a cycle of this tick has had.
    pub most_repeats: u32,
    /// The most rules on a chain that passes no cycle, and how many rules the step's cycles have added to that.
    depth: u32,
    repeated: u32,
}

impl Cycles {
    #[inline]
    pub fn begin(&mut self) {
        (self.last_id, self.is_pass_empty, self.most_repeats) = (0, false, 0);
    }

    #[inline]
    pub fn begin_step(&mut self, depth_without_cycles: u32) {
        (self.depth, self.repeated) = (depth_without_cycles, 0);
    }

    /// No chain of facts in this step has passed more rules than this.
    #[inline]
    pub fn depth(&self, facts: &FactStore) -> u32 {
        // Outside a cycle, each rule of a chain emits a different type of fact, so the types present bound the depth.
        self.depth.min(facts.present().len() as u32 + facts.piped).saturating_add(self.repeated)
    }

    /// How many rules the cycles of this step have repeated.
    pub fn repeated(&self) -> u32 {
        self.repeated
    }

    /// At the end of `cycle`, goes back to its start if one of its tasks has been woken again. Returns whether it did.
    #[inline(never)]
    pub fn repeat(&mut self, cycle: &Cycle, agenda: &mut Agenda, facts: &mut FactStore) -> bool {
        self.repeated = self.repeated.saturating_add(cycle.rules);
        let repeats = agenda.has_missed(cycle.first_task);
        if cycle.has_passes {
            self.is_pass_empty = repeats;
            if repeats {
                self.last_id += 1;
                facts.index.pass.id = self.last_id;
                // Keeps this `Repeat` task woken, since the last pass must reach it too, whatever runs in that pass.
                agenda.put_back();
            } else {
                facts.index.pass = Pass::default();
            }
        }
        if repeats {
            agenda.rewind(cycle.first_task);
        }
        repeats
    }

    /// Counts the running pass, if `fact` is the first fact that the pass has accepted.
    #[inline(always)]
    pub fn count_pass(&mut self, facts: &mut FactStore, fact: u32, limits: &Guardrails, hook: &mut impl Hook) -> Flow {
        if !self.is_pass_empty {
            return Ok(());
        }
        self.is_pass_empty = false;
        facts.index.pass.repeats += 1;
        self.most_repeats = self.most_repeats.max(facts.index.pass.repeats);
        if facts.index.pass.repeats < limits.passes {
            return Ok(());
        }
        let stamps = facts.lists.get(fact).heads().skip(facts.column(fact).round_start as usize);
        hook.fail(|| Fault::past(Guardrail::Passes, limits, stamps.iter()))
    }
}
