//! The rules of `shop`, which read the old state and write copies.

use std::collections::{BTreeMap, BTreeSet};

use workloads::{Checksum, Engine};

use super::{Input, Order, Player, Shop, Stock, can_buy};
use crate::Published;

pub struct Reference(Vec<Player>);

/// The players that a tick has changed so far.
struct Changes<'a> {
    before: &'a [Player],
    after: BTreeMap<u32, Player>,
}

impl Changes<'_> {
    fn of(&mut self, entity: u32) -> &mut Player {
        self.after.entry(entity).or_insert(self.before[entity as usize])
    }
}

impl Engine<Shop> for Reference {
    fn new(players: &Vec<Player>) -> Self {
        Self(players.clone())
    }

    fn tick(&mut self, inputs: &[Input]) -> Checksum {
        let (mut orders, mut ambushed, mut restocking) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        for &input in inputs {
            match input {
                Input::Order(entity, order) => orders.push((entity, order)),
                Input::Ambush(entity) => _ = ambushed.insert(entity),
                Input::Restock(entity) => _ = restocking.insert(entity),
            }
        }
        orders.retain(|(entity, order)| !(order.is_trade() && self.0[*entity as usize].outlaw));
        orders.retain(|(entity, order)| !(order.is_trade() && ambushed.contains(entity)));

        let (mut changes, mut bids) = (Changes { before: &self.0, after: BTreeMap::new() }, Vec::new());
        for (entity, order) in orders {
            let (Player { gold, inventory, skill, .. }, next) = (self.0[entity as usize], changes.of(entity));
            match order {
                Order::Buy { merchant, item } if can_buy(gold, inventory, item) => bids.push((merchant, entity, item)),
                Order::Sell(item) if inventory.has(item) => {
                    (next.gold, next.inventory) = (gold.plus(item.resale_price()), inventory.without(item));
                }
                Order::Craft(product) if inventory.can_craft(product) => {
                    let [first, second] = product.ingredients();
                    next.inventory = inventory.without(first).without(second).with(product.item());
                    next.skill = skill.trained();
                }
                _ => {}
            }
        }
        for (merchant, buyer, item) in bids.into_iter().filter(|(merchant, ..)| !restocking.contains(merchant)) {
            if changes.of(merchant).stock.as_mut().is_some_and(|stock| stock.take(item)) {
                let next = changes.of(buyer);
                (next.gold, next.inventory) = (next.gold.plus(-item.price()), next.inventory.with(item));
            }
        }
        for entity in ambushed {
            let next = changes.of(entity);
            next.gold = next.gold.plus(-self.0[entity as usize].gold.loot());
        }
        for merchant in restocking {
            changes.of(merchant).stock = Some(Stock::FULL);
        }

        let mut sum = Checksum::default();
        for (entity, next) in changes.after {
            let player = &mut self.0[entity as usize];
            player.gold.set(next.gold, entity, &mut sum);
            player.inventory.set(next.inventory, entity, &mut sum);
            player.skill.set(next.skill, entity, &mut sum);
            player.stock.set(next.stock, entity, &mut sum);
        }
        sum
    }
}
