//! A game that uses each kind of state.

use cascade::{Builder, prelude::*};
use serde::{Deserialize, Serialize};

#[fact(bag)]
#[derive(Serialize, Deserialize)]
pub struct Hit(#[priority] pub u32);

#[fact(bag)]
pub struct Wound(u32);

#[fact]
#[derive(Serialize, Deserialize)]
pub struct Roll;

#[fact(set)]
#[derive(Serialize, Deserialize)]
pub struct Loot;

#[fact(set)]
#[derive(Serialize, Deserialize)]
pub struct Rename(pub u32);

#[fact]
#[derive(Serialize, Deserialize)]
pub struct Summon(pub u32);

/// Hits its entity when it has counted down.
#[fact]
#[derive(Serialize, Deserialize)]
pub struct Echo(pub u32);

#[fact]
#[derive(Serialize, Deserialize)]
pub struct Jam;

/// Waits for a [`Roll`] between two hits.
#[fact]
#[derive(Serialize, Deserialize)]
pub struct Feint;

#[fact(set)]
pub struct Fester;

#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Health(pub u32);

#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    #[index(unique)]
    pub name: u32,
    #[index]
    pub team: u32,
    #[index(spatial, cell = 4)]
    pub at: [i32; 2],
}

#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bag {
    pub items: Vec<u32>,
    pub luck: Rng,
}

/// At [`FATAL`] its rule panics.
#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Poison(pub u32);

pub const FATAL: u32 = 13;

#[event]
pub struct Rolled(pub u32);

/// A reaction to the tick before.
#[event]
pub struct Flinched;

/// Added to each hit.
#[derive(Clone)]
pub struct Bonus(pub u32);

#[cascade::feature]
mod arena {
    use super::*;

    #[committer(on = Hit)]
    fn absorb(_: &mut Unit, hit: &Hit, bonus: Res<Bonus>) -> Wound {
        Wound(hit.0 + bonus.0)
    }

    #[committer(on = Rename)]
    fn rename(it: &mut Unit, name: &Rename) {
        *it = unit(name.0);
    }

    #[committer(on = Wound)]
    fn bleed(health: &mut Health, wound: &Wound) {
        health.0 = health.0.saturating_sub(wound.0);
    }

    #[reducer(on_change = Health)]
    fn die(health: &Health) -> Option<Destroy> {
        (health.0 == 0).then_some(Destroy)
    }

    /// A hit of 6 glances off, and a hit of 7 counts as 6.
    #[modifier(Hit)]
    fn glance(hit: Hit) -> Option<Hit> {
        (hit.0 != 6).then(|| Hit(hit.0 - u32::from(hit.0 == 7)))
    }

    #[committer(on = Loot)]
    fn loot(bag: &mut Bag) {
        bag.items.push(bag.luck.below(1_000));
    }

    #[committer(on = Fester)]
    fn wear_off(poison: &mut Option<Poison>) {
        *poison = poison.as_ref().filter(|poison| poison.0 > 1).map(|poison| Poison(poison.0 - 1));
    }

    #[reducer(each_tick)]
    fn fester(poison: &Poison) -> (Fester, Hit) {
        assert_ne!(poison.0, FATAL);
        (Fester, Hit(1))
    }

    #[reducer(on = Roll)]
    fn roll(me: Entity, mut rng: Rng, rolled: Publish<Rolled>) {
        rolled.publish(me, Rolled(rng.below(1_000_000)));
    }

    #[reducer(on = Summon)]
    fn summon(name: &Summon, units: Spawn<(Unit, Health, Bag)>, later: Later<Hit>, loot: Emit<Loot>) {
        let newborn = units.spawn(fighter(name.0));
        later.after(3, newborn, Hit(7));
        loot.emit(newborn, Loot);
    }

    #[reducer(on = Echo)]
    fn echo(echo: &Echo) -> (Option<Echo>, Option<Hit>) {
        (echo.0.checked_sub(1).map(Echo), (echo.0 == 0).then_some(Hit(1)))
    }

    #[veto(Echo)]
    fn muffle(echo: &Echo) -> bool {
        echo.0 == 4
    }

    #[reducer(on = Jam)]
    fn jam() {
        panic!("jammed");
    }

    #[reducer(on = Mutation<Health>)]
    fn flinch(me: Entity, change: &Mutation<Health>, flinched: Publish<Flinched>) {
        if change.previous().is_some() {
            flinched.publish(me, Flinched);
        }
    }

    #[invariant]
    fn at_most_100(health: &Health) -> bool {
        health.0 <= 100
    }
}

#[reducer(on = Feint)]
fn feint(me: Entity, hit: Then<Hit>, roll: Wait<Roll>) {
    hit.emit(me, Hit(1));
    roll.on(me);
    hit.emit(me, Hit(2));
}

pub fn unit(name: u32) -> Unit {
    Unit { name, team: name % 2, at: [name as i32, 0] }
}

pub fn fighter(name: u32) -> (Unit, Health, Bag) {
    (unit(name), Health(20), Bag { items: vec![name], luck: Rng::new(name.into()) })
}

pub fn builder() -> Builder {
    Simulation::builder(cascade_tests::schema!(arena, Feint)).resource(Bonus(0))
}

/// The game in which a [`Feint`] does something.
pub fn with_waits() -> Builder {
    Simulation::builder(cascade_tests::schema!(arena, feint)).resource(Bonus(0))
}

/// Two fighters, named 0 and 1, with nothing queued.
pub fn duel_in(builder: Builder) -> (Simulation, [Entity; 2]) {
    let mut sim = builder.build().unwrap();
    let fighters = [0, 1].map(|name| sim.spawn(fighter(name)));
    (0..2).for_each(|_| _ = sim.tick().unwrap());
    (sim, fighters)
}

pub fn duel() -> (Simulation, [Entity; 2]) {
    duel_in(builder())
}

pub fn health(sim: &Simulation, entity: Entity) -> Option<u32> {
    sim.get::<Health>(entity).map(|health| health.0)
}

/// Runs a tick with a hit, and gives the health that is left.
pub fn hit(sim: &mut Simulation, entity: Entity, power: u32) -> Option<u32> {
    sim.emit(entity, Hit(power));
    sim.tick().unwrap();
    health(sim, entity)
}
