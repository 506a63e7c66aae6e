//! Random moves. Numbers are small and entities few, so that facts often meet.

use cascade::{Destroy, Entity};

use super::Action;
use crate::model::{Value, Weather};

type Roll = fn(&mut Dice) -> Vec<Value>;

pub struct Dice {
    rng: fastrand::Rng,
    pub(super) living: Vec<Entity>,
    pub(super) dead: Vec<Entity>,
}

impl Dice {
    pub(super) fn new(seed: u64) -> Self {
        Self { rng: fastrand::Rng::with_seed(seed), living: vec![Entity::GLOBAL], dead: Vec::new() }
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
                1 | 2 => Action::SetDormant(self.entity(), self.rng.bool()),
                3 => Action::SetWeather(Weather(self.below(4))),
                _ => continue,
            });
        }
        self.rng.shuffle(&mut actions);
        actions
    }
}
