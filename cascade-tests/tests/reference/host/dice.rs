//! Random moves. Numbers are small and entities few, so that facts often meet.

use cascade::{Admission, Destroy, Entity, Relevance, Timer};

use super::Action;
use crate::model::{ADMISSION_ORDERS, InputBudget, Value, Weather, type_of};

type Roll = fn(&mut Dice) -> Vec<Value>;

pub struct Dice {
    rng: fastrand::Rng,
    pub(super) living: Vec<Entity>,
    pub(super) dead: Vec<Entity>,
    /// The handles of the newest timers, pending or not.
    pub(super) timers: Vec<Value>,
    order: Admission,
}

impl Dice {
    pub(super) fn new(seed: u64) -> Self {
        let (rng, order) = (fastrand::Rng::with_seed(seed), ADMISSION_ORDERS[seed as usize % 4]);
        Self { rng, living: vec![Entity::GLOBAL], dead: Vec::new(), timers: Vec::new(), order }
    }

    pub fn below(&mut self, limit: u8) -> u8 {
        self.rng.u8(..limit)
    }

    pub fn one_in(&mut self, odds: u8) -> bool {
        self.below(odds) == 0
    }

    pub fn float(&mut self) -> f32 {
        [0.0, -0.0, f32::NAN, -f32::NAN, 1.5, -1.5, f32::INFINITY][self.rng.usize(..7)]
    }

    /// Now and then a dead one, or `GLOBAL`.
    pub fn entity(&mut self) -> Entity {
        let among = if self.one_in(12) { &self.dead } else { &self.living };
        self.rng.choice(among).copied().unwrap_or(Entity::GLOBAL)
    }

    pub fn timer<F: 'static>(&mut self) -> Option<Timer<F>> {
        let timers = Vec::from_iter(self.timers.iter().filter(|timer| timer.ty == type_of::<Timer<F>>()));
        self.rng.choice(timers).map(|timer| *timer.get())
    }

    /// The order lasts for some ticks, so that an engine may keep the waiting inputs sorted.
    pub(super) fn input_budget(&mut self) -> InputBudget {
        if self.one_in(8) {
            self.order = ADMISSION_ORDERS[self.rng.usize(..4)];
        }
        let inputs = [0, 2, 3, 4, 6, 8, 12, 20, 3_000][self.rng.usize(..9)];
        (!self.one_in(10)).then_some((inputs, self.order))
    }

    pub(super) fn set_relevance(&mut self) -> Action {
        let score = [0, 1, 2, u16::MAX][self.rng.usize(..4)];
        let relevance = [Relevance::Dormant, Relevance::Hidden(score), Relevance::Visible(score)][self.rng.usize(..3)];
        Action::SetRelevance(self.entity(), relevance)
    }

    /// Up to two, if there are any timers.
    pub(super) fn cancellations(&mut self) -> Vec<Action> {
        (0..self.below(3)).filter_map(|_| self.rng.choice(&self.timers).cloned().map(Action::Cancel)).collect()
    }

    /// What the host does in each frame that passes while a tick is held up. Half of the ticks have none.
    pub(super) fn late_frames(&mut self, inputs: Roll) -> Vec<Vec<Action>> {
        (0..self.below(6).saturating_sub(2)).map(|_| self.late_frame(inputs)).collect()
    }

    fn late_frame(&mut self, inputs: Roll) -> Vec<Action> {
        let mut actions: Vec<_> = (0..self.below(5)).map(|_| self.input(inputs)).collect();
        actions.extend(self.one_in(4).then(|| Action::Emit(self.entity(), Value::new(Destroy))));
        actions.extend(self.cancellations());
        actions.extend(self.one_in(4).then(|| self.set_relevance()));
        actions
    }

    /// How many inputs an ordinary tick has.
    pub(super) fn size(&mut self) -> usize {
        let most = [0, 2, 5, 12, 40][self.rng.usize(..5)];
        self.rng.usize(most / 2..=most)
    }

    pub(super) fn most_of(&mut self, outputs: Roll) -> Vec<Value> {
        outputs(self).into_iter().filter(|_| !self.one_in(4)).collect()
    }

    pub(super) fn one_of(&mut self, roll: Roll) -> Value {
        let choices = roll(self);
        self.rng.choice(choices).expect("a roll is not empty")
    }

    pub(super) fn input(&mut self, inputs: Roll) -> Action {
        Action::Emit(self.entity(), self.one_of(inputs))
    }

    /// This many inputs, with a few other actions among them.
    pub(super) fn actions(&mut self, inputs: Roll, count: usize) -> Vec<Action> {
        let mut actions: Vec<_> = (0..count).map(|_| self.input(inputs)).collect();
        for _ in 0..3 {
            actions.push(match self.below(10) {
                0 => Action::Emit(self.entity(), Value::new(Destroy)),
                1 | 2 => self.set_relevance(),
                3 => Action::SetWeather(Weather(self.below(4))),
                _ => continue,
            });
        }
        actions.extend(self.cancellations());
        self.rng.shuffle(&mut actions);
        actions
    }
}
