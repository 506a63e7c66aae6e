//! The sizes of `abilities`, and its inputs.

use fastrand::Rng;
use workloads::Case;

use super::{Abilities, Cast, Damage, Element, Fighter, Health, Input, Mana, Poison, Spell};
use crate::{RARITY, draw};

/// One spell in this many is poison.
const SPELLS_PER_DOSE: u32 = 12;

pub fn all() -> Vec<Case<Abilities>> {
    vec![case("1k/3", 1_000, 3, 4_000), case("100k/1k", 100_000, 1_000, 100), case("100k/20k", 100_000, 20_000, 8)]
}

fn case(name: &'static str, entities: u32, inputs: u32, ticks_per_round: usize) -> Case<Abilities> {
    let (mut rng, mut pool) = (Rng::with_seed(11), Vec::from_iter(0..entities));
    // The fewer the casts, the longer a dose lasts, so that poison is as rare in every case.
    // About three inputs in four are spells that go off.
    let dose_ticks = (4 * entities * SPELLS_PER_DOSE).div_ceil(3 * inputs * RARITY) as u16;
    let dose = Poison::lasting(dose_ticks).expect("it was rounded up");
    let setup = (0..entities).map(|_| fighter(dose_ticks, &mut rng)).collect();
    let next_inputs = Box::new(move || {
        let mut tick = Vec::new();
        for &caster in draw(&mut pool, inputs as usize, &mut rng) {
            tick.push(match tick.last() {
                Some(&Input::Cast(previous, _)) if rng.u32(..10) == 0 => Input::Interrupt(previous),
                _ => Input::Cast(caster, Cast { target: rng.u32(..entities), spell: spell(dose, &mut rng) }),
            });
        }
        rng.shuffle(&mut tick);
        tick
    });
    Case { name, setup, ticks_per_round, next_inputs }
}

fn fighter(dose_ticks: u16, rng: &mut Rng) -> Fighter {
    Fighter {
        health: Health(rng.u16(1..=Health::FULL.0)),
        mana: Mana(rng.u16(..=Mana::FULL.0)),
        ward: (rng.u32(..RARITY) == 0).then(|| element(rng)),
        poison: Poison::lasting(rng.u16(1..=dose_ticks)).filter(|_| rng.u32(..RARITY) == 0),
    }
}

fn spell(dose: Poison, rng: &mut Rng) -> Spell {
    match rng.u32(..SPELLS_PER_DOSE) {
        0 => Spell::Envenom(dose),
        1..=3 => Spell::Heal(rng.u16(10..40)),
        _ => Spell::Bolt(Damage { element: element(rng), amount: rng.u16(10..40) }),
    }
}

fn element(rng: &mut Rng) -> Element {
    [Element::Fire, Element::Frost, Element::Venom][rng.u32(..3) as usize]
}
