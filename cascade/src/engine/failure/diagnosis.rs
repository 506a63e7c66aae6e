//! Collects the faults of a try, and decides whether one that isolates them can look for more.
//!
//! After a fault, whatever the faulty call might have led to is *incomplete*. A rule with a closed
//! read of such a fact could fail where the retry would not, so the try ends there. One try finds
//! the faults of all the rules before it.

use super::Fault;
use crate::{
    Schema,
    base::Bitset,
    engine::{Flow, Rule, TickState, hook::Halt},
    facts::{Calls, Veto},
    schema::{LinkedRule, Port, Usage},
};

#[derive(Default)]
pub(in crate::engine) struct Diagnosis {
    pub faults: Vec<Fault>,
    /// Whether to look for more faults after one.
    pub isolates: bool,
    /// Whether the try has paused among a rule's calls.
    pub is_in_rule: bool,
    /// The facts of which a faulty call may have left some out.
    incomplete: Bitset,
}

impl Diagnosis {
    /// Ends the try if `rule` would read something incomplete.
    pub fn enter_rule(&mut self, rule: &Rule) -> Flow {
        let is_blind = !self.is_in_rule && rule.needs.looked_up().any(|fact| self.incomplete.contains(fact));
        if is_blind { Err(Halt::Failed) } else { Ok(()) }
    }

    /// Records the fault of one call, and goes on if the try is to find more.
    pub fn pass_over(
        &mut self,
        state: &mut TickState,
        schema: &Schema,
        (rule, calls, index): (&Rule, &Calls, u32),
        fault: Fault,
    ) -> Flow {
        self.faults.push(fault);
        if !self.isolates {
            return Err(Halt::Failed);
        }
        if rule.needs.kind.intercepts() {
            state.outbox.vetoes.get_mut().push(Veto {
                fact: rule.source,
                row: calls.first_row + index,
                rule: rule.bound.number,
            });
        }
        self.mark_incomplete(schema, &schema.rules[rule.bound.number as usize]);
        Ok(())
    }

    /// Marks all that can follow from `faulty`.
    fn mark_incomplete(&mut self, schema: &Schema, faulty: &LinkedRule) {
        let mut has_grown = self.mark_results(schema, faulty);
        while std::mem::take(&mut has_grown) {
            for rule in schema.scheduled_rules() {
                let is_read = |port: &Port| port.usage == Usage::Trigger || port.usage.is_closed_read();
                if schema.ports_of(rule).iter().any(|port| is_read(port) && self.incomplete.contains(port.index)) {
                    has_grown |= self.mark_results(schema, rule);
                }
            }
        }
    }

    /// Marks what `rule` emits or vetoes in its step, and tells whether any of it is new.
    fn mark_results(&mut self, schema: &Schema, rule: &LinkedRule) -> bool {
        let is_result = |port: &&Port| match port.usage {
            Usage::Trigger => rule.kind.intercepts(),
            usage => usage.emits() && !rule.kind.is_committer(),
        };
        schema
            .ports_of(rule)
            .iter()
            .filter(is_result)
            .fold(false, |is_new, port| self.incomplete.insert(port.index) | is_new)
    }
}
