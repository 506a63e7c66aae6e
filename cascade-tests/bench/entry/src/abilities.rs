//! `abilities`: four reducers, a veto and three committers.

use cascade::prelude::*;
use gameplay::{
    Published,
    abilities::{self, Abilities, Element, Fighter, Input, Spell},
};
use workloads::{Checksum, Engine};

use crate::host;

#[fact]
struct Cast(abilities::Cast);
#[fact]
struct Interrupted;
#[fact]
struct Paid {
    cast: abilities::Cast,
    left: abilities::Mana,
}
#[fact]
struct Fizzled;
#[fact(bag)]
struct Damage(abilities::Damage);
#[fact(bag)]
struct Healing(u16);
#[fact(set)]
struct Dose(abilities::Poison);
#[fact]
struct PoisonTicked;
#[fact]
struct Died;

#[event]
struct Slain(abilities::Slain);

#[output]
struct Health(abilities::Health);
#[output]
struct Mana(abilities::Mana);
#[output]
struct Ward(Element);
#[output]
struct Poison(abilities::Poison);

#[reducer(on = Cast, unless = Interrupted)]
fn pay(&Cast(cast): &Cast, mana: &Mana) -> Result<Paid, Fizzled> {
    mana.0.pay(cast.spell).map(|left| Paid { cast, left }).ok_or(Fizzled)
}

#[reducer(on = Paid)]
fn land(paid: &Paid, hits: Emit<Damage>, heals: Emit<Healing>, doses: Emit<Dose>) {
    let target = host::handle(paid.cast.target);
    match paid.cast.spell {
        Spell::Bolt(damage) => hits.emit(target, Damage(damage)),
        Spell::Heal(amount) => heals.emit(target, Healing(amount)),
        Spell::Envenom(dose) => doses.emit(target, Dose(dose)),
    }
}

#[reducer(each_tick)]
fn suffer_poison(_: &Poison) -> (Damage, PoisonTicked) {
    (Damage(abilities::Poison::DAMAGE), PoisonTicked)
}

#[veto(Damage)]
fn ward_off(damage: &Damage, ward: &Ward) -> bool {
    damage.0.element == ward.0
}

#[reduce_when(Damage)]
fn die(fighter: Entity, health: &Health, hits: Facts<Damage>, deaths: Publish<Slain>) -> Option<Died> {
    deaths.publish(fighter, Slain(health.0.death(total(hits))?));
    Some(Died)
}

#[committer]
fn update_health(health: &Health, hits: Facts<Damage>, heals: Facts<Healing>, died: Option<&Died>) -> Health {
    Health(match died {
        Some(Died) => abilities::Health::FULL,
        None => health.0.after(total(hits), heals.iter().map(|heal| u32::from(heal.0)).sum()),
    })
}

#[committer]
fn update_mana(paid: Option<&Paid>, _: Option<&Fizzled>) -> Mana {
    Mana(paid.map_or(abilities::Mana::FULL, |paid| paid.left))
}

#[committer]
fn update_poison(
    poison: Option<&Poison>,
    doses: Facts<Dose>,
    died: Option<&Died>,
    _: Option<&PoisonTicked>,
) -> Commit<Poison> {
    match abilities::Poison::next(poison.map(|poison| poison.0), doses.iter().map(|dose| dose.0).max()) {
        Some(next) if died.is_none() => Commit::Set(Poison(next)),
        _ => Commit::Remove,
    }
}

fn total(hits: Facts<Damage>) -> u32 {
    hits.iter().map(|hit| u32::from(hit.0.amount)).sum()
}

#[cascade::schema(pay, land, suffer_poison, ward_off, die, update_health, update_mana, update_poison)]
struct Game;

pub struct Entry(Simulation);

impl Engine<Abilities> for Entry {
    fn new(fighters: &Vec<Fighter>) -> Self {
        let bundles = fighters.iter().map(|it| (Health(it.health), Mana(it.mana), it.ward.map(Ward)));
        let mut sim = host::populate(Simulation::new(Game), bundles);
        // Poison in a bundle would already act in the tick that publishes the spawns.
        for (index, fighter) in (0..).zip(fighters) {
            if let Some(poison) = fighter.poison {
                sim.emit(host::handle(index), Dose(poison));
            }
        }
        sim.tick().unwrap();
        Self(sim)
    }

    fn tick(&mut self, inputs: &[Input]) -> Checksum {
        let (sim, mut sum) = (&mut self.0, Checksum::default());
        for &input in inputs {
            match input {
                Input::Cast(caster, cast) => sim.emit(host::handle(caster), Cast(cast)),
                Input::Interrupt(caster) => sim.emit(host::handle(caster), Interrupted),
            }
        }
        sim.tick().unwrap();
        host::changes::<Health>(sim).for_each(|(index, next)| next.0.record(index, &mut sum));
        host::changes::<Mana>(sim).for_each(|(index, next)| next.0.record(index, &mut sum));
        for change in sim.mutations::<Poison>() {
            change.next().map(|next| next.0).record(host::index(change.entity()), &mut sum);
        }
        sim.events::<Slain>().for_each(|(fighter, slain)| slain.0.record(host::index(fighter), &mut sum));
        sum
    }
}
