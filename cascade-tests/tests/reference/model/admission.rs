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

pub struct Input {
    /// The first tick that could have taken it.
    pub tick: u64,
    pub entity: Entity,
    pub fact: Value,
}

/// One entity's inputs from one tick, as their places among those that wait.
type Unit = Vec<usize>;

impl World {
    /// Makes the admitted inputs those of the coming tick.
    pub fn admit(&mut self, budget: InputBudget) {
        let admitted = self.admitted(budget);
        for (place, input) in std::mem::take(&mut self.waiting).into_iter().enumerate() {
            if admitted.contains(&place) {
                self.inputs.push((input.entity, input.fact));
            } else {
                self.waiting.push(input);
            }
        }
    }

    /// The places of the inputs that this budget would admit.
    pub fn admitted(&self, budget: InputBudget) -> BTreeSet<usize> {
        let places = 0..self.waiting.len();
        let Some((limit, order)) = budget else { return places.collect() };
        let (destroys, others): (Vec<_>, Vec<_>) =
            places.partition(|&place| self.waiting[place].fact.ty == type_of::<Destroy>());

        let mut units = self.first_units(&others);
        if let Some((_oldest, rest)) = units.split_first_mut() {
            rest.sort_by_key(|unit| Reverse(self.rank(unit, order)));
        }
        let mut admitted = Vec::new();
        for unit in units {
            if !admitted.is_empty() && admitted.len() + unit.len() > limit {
                break;
            }
            admitted.extend(unit);
        }
        admitted.into_iter().chain(destroys).collect()
    }

    /// Each entity's oldest unit, oldest first.
    fn first_units(&self, places: &[usize]) -> Vec<Unit> {
        let mut units = BTreeMap::<Entity, Unit>::new();
        for &place in places {
            let input = &self.waiting[place];
            let unit = units.entry(input.entity).or_default();
            if unit.first().is_none_or(|&first| self.waiting[first].tick == input.tick) {
                unit.push(place);
            }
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
