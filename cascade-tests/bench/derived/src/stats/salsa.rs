//! A tracked function for each level.
//!
//! salsa computes on demand, and does not say what has changed. So the host asks only about the heroes that its inputs have
//! touched, and for a level only if the one before has changed. It also keeps the lists of items.

use salsa::{Database, DatabaseImpl, Setter};
use workloads::{Checksum, Engine};

use super::{Change, HEROES, Setup, Stats, update};

#[salsa::input]
struct Hero {
    #[returns(copy)]
    base: u32,
    #[returns(ref)]
    gear: Vec<Item>,
}

#[salsa::input]
struct Item {
    #[returns(copy)]
    amount: u32,
}

#[salsa::tracked(returns(copy))]
fn health(db: &dyn Database, hero: Hero) -> u32 {
    hero.base(db) + hero.gear(db).iter().map(|item| item.amount(db)).sum::<u32>()
}

#[salsa::tracked(returns(copy))]
fn armour(db: &dyn Database, hero: Hero) -> u32 {
    super::armour(health(db, hero))
}

#[salsa::tracked(returns(copy))]
fn tier(db: &dyn Database, hero: Hero) -> u32 {
    super::tier(armour(db, hero))
}

pub struct Peer {
    db: DatabaseImpl,
    heroes: Vec<Hero>,
    /// Each with its owner.
    items: Vec<(Item, u32)>,
    levels: Vec<[u32; 3]>,
    touched: Vec<u32>,
    is_touched: Vec<bool>,
}

impl Peer {
    fn touch(&mut self, hero: u32) -> Hero {
        if !std::mem::replace(&mut self.is_touched[hero as usize], true) {
            self.touched.push(hero);
        }
        self.heroes[hero as usize]
    }

    /// Takes the list out and puts it back, so that it is not copied.
    fn edit_gear(&mut self, hero: u32, edit: impl FnOnce(&mut Vec<Item>)) {
        let hero = self.touch(hero);
        let mut gear = hero.set_gear(&mut self.db).to(Vec::new());
        edit(&mut gear);
        hero.set_gear(&mut self.db).to(gear);
    }
}

impl Engine<Stats> for Peer {
    fn new(setup: &Setup) -> Self {
        let db = DatabaseImpl::default();
        let items = Vec::from_iter(setup.items.iter().map(|&(owner, amount)| (Item::new(&db, amount), owner)));
        let mut gear = vec![Vec::new(); setup.bases.len()];
        items.iter().for_each(|&(item, owner)| gear[owner as usize].push(item));
        let heroes = Vec::from_iter(setup.bases.iter().zip(gear).map(|(&base, gear)| Hero::new(&db, base, gear)));
        let levels = heroes.iter().map(|&hero| [health(&db, hero), armour(&db, hero), tier(&db, hero)]).collect();
        Self { is_touched: vec![false; heroes.len()], db, heroes, items, levels, touched: Vec::new() }
    }

    fn tick(&mut self, changes: &[Change]) -> Checksum {
        for &change in changes {
            match change {
                Change::Train { hero, base } => _ = self.touch(hero).set_base(&mut self.db).to(base),
                Change::Forge { item, amount } => {
                    let (item, owner) = self.items[(item - HEROES) as usize];
                    item.set_amount(&mut self.db).to(amount);
                    self.touch(owner);
                }
                Change::Give { item, owner } => {
                    let entry = &mut self.items[(item - HEROES) as usize];
                    let (item, last) = (entry.0, std::mem::replace(&mut entry.1, owner));
                    self.edit_gear(last, |gear| gear.retain(|&other| other != item));
                    self.edit_gear(owner, |gear| gear.push(item));
                }
            }
        }
        let (db, mut sum) = (&self.db, Checksum::default());
        for index in self.touched.drain(..) {
            self.is_touched[index as usize] = false;
            let (hero, last) = (self.heroes[index as usize], &mut self.levels[index as usize]);
            let health = health(db, hero);
            let armour = if health == last[0] { last[1] } else { armour(db, hero) };
            let tier = if armour == last[1] { last[2] } else { tier(db, hero) };
            update(index, last, [health, armour, tier], &mut sum);
        }
        sum
    }
}
