//! Which of the waiting inputs a tick takes.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use cascade::{Admission, Destroy, Entity, Relevance};

use super::{Value, World, type_of};

/// How many inputs a tick admits, and in which order.
pub type InputBudget = Option<(usize, Admission)>;

pub const ADMISSION_ORDERS: [Admission; 4] =
    [Admission::Fifo, Admission::PriorityFirst, Admission::RelevantFirst, Admission::VisibleFirst];

#[derive(Clone)]
pub struct Input {
    pub frame: u64,
    /// How many came before it.
    pub number: usize,
    pub entity: Entity,
    pub fact: Value,
}

/// One entity's inputs from one frame, as their places among those that wait.
type Unit = Vec<usize>;

impl World {
    pub fn emit(&mut self, entity: Entity, fact: Value) {
        self.waiting.push(Input { frame: self.frame, number: self.emitted, entity, fact });
        self.emitted += 1;
    }

    /// Makes this many of the tick's newest inputs wait again.
    pub fn postpone(&mut self, inputs: usize) {
        self.waiting.extend(self.inputs.drain(self.inputs.len() - inputs..));
        self.waiting.sort_by_key(|input| input.number);
    }

    /// Makes the admitted inputs those of the coming tick.
    pub fn admit(&mut self, budget: InputBudget) {
        let admitted = self.admitted(budget);
        for (place, input) in std::mem::take(&mut self.waiting).into_iter().enumerate() {
            if admitted.contains(&place) { &mut self.inputs } else { &mut self.waiting }.push(input);
        }
    }

    /// The places of the inputs that this budget would admit.
    pub fn admitted(&self, budget: InputBudget) -> BTreeSet<usize> {
        let places = 0..self.waiting.len();
        let Some((limit, order)) = budget else { return places.collect() };
        let (destroys, others): (Vec<_>, Vec<_>) =
            places.partition(|&place| self.waiting[place].fact.ty == type_of::<Destroy>());

        let (mut units, mut admitted) = (self.units(&others), Vec::new());
        let mut next = (!units.is_empty()).then_some(0);
        while let Some(position) = next {
            admitted.extend(units.remove(position));
            let mut entities = BTreeSet::new();
            let firsts = (0..units.len()).filter(|&unit| entities.insert(self.waiting[units[unit][0]].entity));
            let best = firsts.min_by_key(|&unit| Reverse(self.rank(&units[unit], order)));
            next = best.filter(|&unit| admitted.len() + units[unit].len() <= limit);
        }
        admitted.into_iter().chain(destroys).collect()
    }

    /// Oldest first.
    fn units(&self, places: &[usize]) -> Vec<Unit> {
        let mut units = BTreeMap::<_, Unit>::new();
        for &place in places {
            units.entry((self.waiting[place].entity, self.waiting[place].frame)).or_default().push(place);
        }
        let mut units = Vec::from_iter(units.into_values());
        units.sort();
        units
    }

    /// The highest goes first.
    fn rank(&self, unit: &[usize], order: Admission) -> (bool, Option<i64>) {
        let relevance = self.relevance(self.waiting[unit[0]].entity);
        let score = match relevance {
            Relevance::Dormant => None,
            Relevance::Hidden(score) | Relevance::Visible(score) => Some(score.into()),
        };
        match order {
            Admission::Fifo => (false, None),
            Admission::PriorityFirst => (false, unit.iter().map(|&place| self.waiting[place].fact.priority).max()),
            Admission::RelevantFirst => (false, score),
            Admission::VisibleFirst => (matches!(relevance, Relevance::Visible(_)), score),
        }
    }
}
