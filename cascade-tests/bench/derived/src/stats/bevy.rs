//! A system with a `Changed` filter for each level, which records each change as it makes it.
//!
//! The host keeps the lists of items, and marks a list when one of its items changes. So only the heroes are scanned.

use bevy_ecs::prelude::*;
use workloads::{Checksum, Engine};

use super::{Change, HEROES, Level, Setup, Stats, armour, tier};
use crate::bevy::{Handles, Record, Systems};

#[derive(Component)]
struct Base(u32);

#[derive(Component)]
struct Gear(Vec<Entity>);

#[derive(Component)]
struct Bonus {
    owner: Entity,
    amount: u32,
}

#[derive(Component, PartialEq)]
struct Health(u32);

#[derive(Component, PartialEq)]
struct Armour(u32);

#[derive(Component, PartialEq)]
struct Tier(u32);

type Outdated = Or<(Changed<Base>, Changed<Gear>)>;

impl Record {
    #[inline]
    fn level(&mut self, level: Level, hero: Entity, value: u32) {
        level.record(self.handles.index(hero), value, &mut self.sum);
    }
}

fn healths(
    mut heroes: Query<(Entity, &Base, &Gear, &mut Health), Outdated>,
    items: Query<&Bonus>,
    out: ResMut<Record>,
) {
    let out = out.into_inner();
    heroes.iter_mut().for_each(|(hero, base, gear, mut health)| {
        let worn = gear.0.iter().filter_map(|&item| items.get(item).ok());
        if health.set_if_neq(Health(base.0 + worn.map(|bonus| bonus.amount).sum::<u32>())) {
            out.level(Level::Health, hero, health.0);
        }
    });
}

fn armours(mut heroes: Query<(Entity, &Health, &mut Armour), Changed<Health>>, out: ResMut<Record>) {
    let out = out.into_inner();
    heroes.iter_mut().for_each(|(hero, health, mut own)| {
        if own.set_if_neq(Armour(armour(health.0))) {
            out.level(Level::Armour, hero, own.0);
        }
    });
}

fn tiers(mut heroes: Query<(Entity, &Armour, &mut Tier), Changed<Armour>>, out: ResMut<Record>) {
    let out = out.into_inner();
    heroes.iter_mut().for_each(|(hero, armour, mut own)| {
        if own.set_if_neq(Tier(tier(armour.0))) {
            out.level(Level::Tier, hero, own.0);
        }
    });
}

fn apply(
    InRef(changes): InRef<[Change]>,
    mut bases: Query<&mut Base>,
    mut gear: Query<&mut Gear>,
    mut items: Query<&mut Bonus>,
    record: Res<Record>,
) {
    let handles = record.handles;
    for &change in changes {
        match change {
            Change::Train { hero, base } => bases.get_mut(handles.handle(hero)).unwrap().0 = base,
            Change::Forge { item, amount } => {
                let mut bonus = items.get_mut(handles.handle(item)).unwrap();
                bonus.bypass_change_detection().amount = amount;
                gear.get_mut(bonus.owner).unwrap().set_changed();
            }
            Change::Give { item, owner } => {
                let (item, owner) = (handles.handle(item), handles.handle(owner));
                let last = std::mem::replace(&mut items.get_mut(item).unwrap().bypass_change_detection().owner, owner);
                gear.get_mut(last).unwrap().0.retain(|&other| other != item);
                gear.get_mut(owner).unwrap().0.push(item);
            }
        }
    }
}

pub struct Peer {
    world: World,
    apply: Box<dyn System<In = InRef<'static, [Change]>, Out = ()>>,
    systems: Systems,
}

impl Engine<Stats> for Peer {
    fn new(setup: &Setup) -> Self {
        let mut world = World::new();
        let heroes = setup.bases.iter().map(|&base| (Base(base), Gear(Vec::new()), Health(0), Armour(0), Tier(0)));
        let mut entities: Vec<_> = world.spawn_batch(heroes).collect();
        let items = setup.items.iter().map(|&(owner, amount)| Bonus { owner: entities[owner as usize], amount });
        let items: Vec<_> = world.spawn_batch(items).collect();
        entities.extend(items);
        let handles: Handles = entities.into_iter().collect();
        for (item, &(owner, _)) in (HEROES..).zip(&setup.items) {
            world.get_mut::<Gear>(handles.handle(owner)).unwrap().0.push(handles.handle(item));
        }
        let systems = Systems::start(&mut world, handles, (healths, armours, tiers));
        let mut apply = Box::new(IntoSystem::into_system(apply));
        apply.initialize(&mut world);
        Self { world, apply, systems }
    }

    fn tick(&mut self, changes: &[Change]) -> Checksum {
        self.apply.run(changes, &mut self.world).unwrap();
        self.systems.run(&mut self.world)
    }
}
