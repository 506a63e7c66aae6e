//! The rules of `abilities`, one after another.

use std::collections::{BTreeMap, BTreeSet};

use workloads::{Checksum, Engine};

use super::{Abilities, Damage, Fighter, Health, Input, Mana, Poison, Spell};
use crate::Published;

pub struct Reference(Vec<Fighter>);

/// What lands on one fighter in a tick.
#[derive(Default)]
struct Effects {
    damage: Vec<Damage>,
    healing: u32,
    doses: Vec<Poison>,
}

impl Engine<Abilities> for Reference {
    fn new(fighters: &Vec<Fighter>) -> Self {
        Self(fighters.clone())
    }

    fn tick(&mut self, inputs: &[Input]) -> Checksum {
        let (mut casts, mut interrupted) = (BTreeMap::new(), BTreeSet::new());
        for &input in inputs {
            match input {
                Input::Cast(caster, cast) => assert!(casts.insert(caster, cast).is_none(), "one cast each"),
                Input::Interrupt(caster) => _ = interrupted.insert(caster),
            }
        }
        casts.retain(|caster, _| !interrupted.contains(caster));

        let (mut effects, mut sum) = (BTreeMap::<u32, Effects>::new(), Checksum::default());
        for (caster, cast) in casts {
            let mana = &mut self.0[caster as usize].mana;
            let left = mana.pay(cast.spell);
            mana.set(left.unwrap_or(Mana::FULL), caster, &mut sum);
            if left.is_some() {
                let target = effects.entry(cast.target).or_default();
                match cast.spell {
                    Spell::Bolt(damage) => target.damage.push(damage),
                    Spell::Heal(amount) => target.healing += u32::from(amount),
                    Spell::Envenom(dose) => target.doses.push(dose),
                }
            }
        }
        for (entity, _) in (0..).zip(&self.0).filter(|(_, fighter)| fighter.poison.is_some()) {
            effects.entry(entity).or_default().damage.push(Poison::DAMAGE);
        }

        for (entity, effects) in effects {
            let fighter = &mut self.0[entity as usize];
            let hits = effects.damage.iter().filter(|hit| fighter.ward != Some(hit.element));
            let damage = hits.map(|hit| u32::from(hit.amount)).sum();
            let (health, poison) = match fighter.health.death(damage) {
                Some(slain) => {
                    slain.record(entity, &mut sum);
                    (Health::FULL, None)
                }
                None => (
                    fighter.health.after(damage, effects.healing),
                    Poison::next(fighter.poison, effects.doses.into_iter().max()),
                ),
            };
            fighter.health.set(health, entity, &mut sum);
            fighter.poison.set(poison, entity, &mut sum);
        }
        sum
    }
}
