//! The `Mutation` facts that a commit queues for the next tick.

use super::Roots;
use crate::{
    Schema,
    base::{AtHand, Origin, Panics, Stamp},
    facts::FactStore,
    schema::{Kind, React},
    storage::Rows,
    world::NetChanges,
};

pub(crate) struct Reactions {
    /// By output. Empty if the schema has no `Mutation`.
    by_output: Vec<Option<Reaction>>,
    /// The outputs that may have staged rows.
    staged: Vec<u32>,
    /// Kept for its capacity.
    order: Vec<(bool, bool, u32, u32)>,
}

struct Reaction {
    fact: u32,
    react: React,
    staged: Rows<Stamp>,
}

impl Reactions {
    pub(super) fn new(schema: &Schema) -> Self {
        let mut by_output = Vec::new();
        for (fact, linked) in (0..).zip(schema.facts()) {
            if let Kind::Reaction(output, methods) = linked.info.kind {
                by_output.resize_with(schema.output_count, || None);
                by_output[schema.number_of(output).expect("a reaction's output is linked")] =
                    Some(Reaction { fact, react: methods.make, staged: Rows::new(&linked.info.shape) });
            }
        }
        Self { by_output, staged: Vec::new(), order: Vec::new() }
    }

    #[inline]
    pub fn are_any(&self) -> bool {
        !self.by_output.is_empty()
    }

    /// Makes the reactions to `changes`, replacing the reactions of an earlier try.
    pub fn stage(&mut self, changes: NetChanges<'_>, panics: &mut Panics) {
        self.drain(|reaction| reaction.staged.clear());
        let mut count = 0;
        for output in changes.outputs() {
            let Some(Some(Reaction { react, staged, .. })) = self.by_output.get_mut(output as usize) else { continue };
            self.staged.push(output);
            changes.for_each_repeatably(output, &mut self.order, |entity, previous, next| {
                let stamp = Stamp::root(entity, Origin::Timer, count);
                panics.catch(AtHand::Output(output, entity), || react(staged, stamp, previous, next));
                count += 1;
            });
        }
    }

    /// Makes the staged reactions the first roots of the next tick.
    pub(super) fn deliver(&mut self, roots: &mut Roots, facts: &mut FactStore) {
        self.drain(|Reaction { fact, staged, .. }| {
            if !staged.is_empty() {
                roots.listed_timers += staged.len() as u32;
                facts.inbox(*fact).append(staged);
            }
        });
    }

    pub(super) fn shrink(&mut self) {
        self.by_output.iter_mut().flatten().for_each(|reaction| reaction.staged.shrink());
        self.order = Vec::new();
    }

    fn drain(&mut self, mut visit: impl FnMut(&mut Reaction)) {
        self.staged.drain(..).for_each(|output| self.by_output[output as usize].iter_mut().for_each(&mut visit));
    }
}
