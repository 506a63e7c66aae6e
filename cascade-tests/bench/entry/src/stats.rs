//! `stats`: a derived rule for each level, of which the first finds the items by an index.

use cascade::prelude::*;
use derived::stats::{self, Change, Level, Setup, Stats};
use workloads::{Checksum, Engine};

use crate::host;

#[fact(bag)]
struct Train(u32);

#[fact(bag)]
struct Forge(u32);

#[fact(bag)]
struct Give(Entity);

#[output]
struct Base(u32);

#[output]
struct Bonus {
    #[index]
    owner: Entity,
    amount: u32,
}

#[output]
struct Health(u32);

#[output]
struct Armour(u32);

#[output]
struct Tier(u32);

#[committer(on = Train)]
fn train(base: &mut Base, train: &Train) {
    base.0 = train.0;
}

#[committer(on = Forge)]
fn forge(bonus: &mut Bonus, forge: &Forge) {
    bonus.amount = forge.0;
}

#[committer(on = Give)]
fn give(bonus: &mut Bonus, give: &Give) {
    bonus.owner = give.0;
}

#[derived]
fn health(me: Entity, base: &Base, gear: StateOf<Bonus>) -> Health {
    let worn = gear.index(Bonus::BY_OWNER).get(&me).filter_map(|item| gear.get(item));
    Health(base.0 + worn.map(|bonus| bonus.amount).sum::<u32>())
}

#[derived]
fn armour(health: &Health) -> Armour {
    Armour(stats::armour(health.0))
}

#[derived]
fn tier(armour: &Armour) -> Tier {
    Tier(stats::tier(armour.0))
}

#[cascade::schema(train, forge, give, health, armour, tier)]
struct Game;

pub struct Entry(Simulation);

impl Engine<Stats> for Entry {
    fn new(setup: &Setup) -> Self {
        let mut sim = host::populate(Simulation::new(Game), setup.bases.iter().map(|&base| Base(base)));
        for (item, &(owner, amount)) in (stats::HEROES..).zip(&setup.items) {
            assert_eq!(sim.spawn(Bonus { owner: host::handle(owner), amount }), host::handle(item));
        }
        sim.tick().unwrap();
        Self(sim)
    }

    fn tick(&mut self, changes: &[Change]) -> Checksum {
        let (sim, mut sum) = (&mut self.0, Checksum::default());
        for &change in changes {
            match change {
                Change::Train { hero, base } => sim.emit(host::handle(hero), Train(base)),
                Change::Forge { item, amount } => sim.emit(host::handle(item), Forge(amount)),
                Change::Give { item, owner } => sim.emit(host::handle(item), Give(host::handle(owner))),
            }
        }
        sim.tick().unwrap();
        host::changes::<Health>(sim).for_each(|(hero, next)| Level::Health.record(hero, next.0, &mut sum));
        host::changes::<Armour>(sim).for_each(|(hero, next)| Level::Armour.record(hero, next.0, &mut sum));
        host::changes::<Tier>(sim).for_each(|(hero, next)| Level::Tier.record(hero, next.0, &mut sum));
        sum
    }
}
