//! `abilities` for the peers. Effects add up in the target's row, and the poisoned are in a list kept by
//! hand, so that nothing is scanned and no component is added or removed.

use std::mem::{replace, take};

use workloads::Checksum;

use super::{Abilities, Cast, Damage, Fighter, Health, Input, Mana, Poison, Spell};
use crate::{
    Published,
    peers::{FusedRules, Rows},
};

pub struct Rules {
    /// Those to commit, once each. Between ticks it holds the poisoned.
    affected: Vec<u32>,
}

pub struct Row {
    fighter: Fighter,
    damage: u32,
    healing: u32,
    dose: Option<Poison>,
    interrupted: bool,
    /// Whether it is in `affected`.
    listed: bool,
}

impl FusedRules<Abilities> for Rules {
    type Row = Row;

    fn new(fighters: &Vec<Fighter>) -> (Self, Vec<Row>) {
        let rows: Vec<_> = fighters.iter().copied().map(Row::new).collect();
        let affected = (0..).zip(&rows).filter(|(_, row)| row.listed).map(|(entity, _)| entity).collect();
        (Self { affected }, rows)
    }

    fn tick(&mut self, rows: &mut impl Rows<Row>, inputs: &[Input]) -> Checksum {
        let mut sum = Checksum::default();
        for &input in inputs {
            let Input::Interrupt(caster) = input else { continue };
            rows.update(caster, |row| row.interrupted = true);
        }
        for &input in inputs {
            let Input::Cast(caster, Cast { target, spell }) = input else { continue };
            if rows.update(caster, |row| row.pay(spell, caster, &mut sum)) {
                let was_listed = rows.update(target, |row| {
                    row.receive(spell);
                    replace(&mut row.listed, true)
                });
                if !was_listed {
                    self.affected.push(target);
                }
            }
        }
        self.affected.retain(|&entity| {
            rows.update(entity, |row| {
                row.commit(entity, &mut sum);
                row.listed
            })
        });
        sum
    }
}

impl Row {
    fn new(fighter: Fighter) -> Self {
        Self { fighter, damage: 0, healing: 0, dose: None, interrupted: false, listed: fighter.poison.is_some() }
    }

    /// Whether the spell goes off.
    #[inline]
    fn pay(&mut self, spell: Spell, entity: u32, sum: &mut Checksum) -> bool {
        // Every interruption comes with a cast, so this clears them all.
        if take(&mut self.interrupted) {
            return false;
        }
        let left = self.fighter.mana.pay(spell);
        // No spell is free, and full mana pays for any, so this is always a change.
        self.fighter.mana = left.unwrap_or(Mana::FULL);
        self.fighter.mana.record(entity, sum);
        left.is_some()
    }

    #[inline]
    fn receive(&mut self, spell: Spell) {
        match spell {
            Spell::Bolt(damage) => self.hurt(damage),
            Spell::Heal(amount) => self.healing += u32::from(amount),
            Spell::Envenom(dose) => self.dose = self.dose.max(Some(dose)),
        }
    }

    #[inline]
    fn hurt(&mut self, damage: Damage) {
        if self.fighter.ward != Some(damage.element) {
            self.damage += u32::from(damage.amount);
        }
    }

    #[inline]
    fn commit(&mut self, entity: u32, sum: &mut Checksum) {
        if self.fighter.poison.is_some() {
            self.hurt(Poison::DAMAGE);
        }
        let (damage, healing, dose) = (take(&mut self.damage), take(&mut self.healing), self.dose.take());
        let Fighter { health, poison, .. } = &mut self.fighter;
        if let Some(slain) = health.death(damage) {
            slain.record(entity, sum);
            health.set(Health::FULL, entity, sum);
            poison.set(None, entity, sum);
        } else {
            health.set(health.after(damage, healing), entity, sum);
            poison.set(Poison::next(*poison, dose), entity, sum);
        }
        self.listed = poison.is_some();
    }
}
