//! `shop` for the peers. A player's outputs change at most once in a tick, so each is written and recorded
//! at once. The merchants are in a dense table kept by hand, so an order costs one look-up of an entity.

use std::mem::replace;

use workloads::Checksum;

use super::{Gold, Input, Inventory, Item, Order, Player, Shop, Skill, Stock, can_buy};
use crate::{
    Published, RARITY,
    peers::{FusedRules, Rows},
};

pub struct Rules {
    /// Counts from 1. A mark is the tick that it was made in, so none needs clearing.
    tick: u32,
    merchants: Vec<Merchant>,
    /// The merchants that have sold something in this tick, once each.
    sellers: Vec<u32>,
}

struct Merchant {
    stock: Stock,
    restocked_in: u32,
    sold_in: u32,
}

pub struct Row {
    gold: Gold,
    inventory: Inventory,
    skill: Skill,
    /// It trades only after this tick: that of its last ambush, or for an outlaw the last of all.
    barred_until: u32,
}

impl FusedRules<Shop> for Rules {
    type Row = Row;

    fn new(players: &Vec<Player>) -> (Self, Vec<Row>) {
        let stocks = players.iter().filter_map(|player| player.stock);
        let merchants = stocks.map(|stock| Merchant { stock, restocked_in: 0, sold_in: 0 }).collect();
        let rows = players.iter().map(|&Player { gold, inventory, skill, outlaw, .. }| Row {
            gold,
            inventory,
            skill,
            barred_until: if outlaw { u32::MAX } else { 0 },
        });
        (Self { tick: 0, merchants, sellers: Vec::new() }, rows.collect())
    }

    fn tick(&mut self, rows: &mut impl Rows<Row>, inputs: &[Input]) -> Checksum {
        let mut sum = Checksum::default();
        self.tick += 1;
        for &input in inputs {
            match input {
                Input::Order(..) => {}
                Input::Ambush(entity) => rows.update(entity, |row| {
                    row.barred_until = row.barred_until.max(self.tick);
                    row.gold.set(row.gold.plus(-row.gold.loot()), entity, &mut sum);
                }),
                Input::Restock(entity) => {
                    let merchant = &mut self.merchants[(entity / RARITY) as usize];
                    merchant.restocked_in = self.tick;
                    merchant.stock.set(Stock::FULL, entity, &mut sum);
                }
            }
        }
        for &input in inputs {
            let Input::Order(entity, order) = input else { continue };
            rows.update(entity, |row| self.carry_out(order, row, entity, &mut sum));
        }
        for entity in self.sellers.drain(..) {
            self.merchants[(entity / RARITY) as usize].stock.record(entity, &mut sum);
        }
        sum
    }
}

impl Rules {
    #[inline]
    fn carry_out(&mut self, order: Order, row: &mut Row, entity: u32, sum: &mut Checksum) {
        let may_trade = row.barred_until < self.tick;
        match order {
            Order::Buy { merchant, item } => {
                if !(may_trade && can_buy(row.gold, row.inventory, item) && self.serve(merchant, item)) {
                    return;
                }
                (row.gold, row.inventory) = (row.gold.plus(-item.price()), row.inventory.with(item));
                row.gold.record(entity, sum);
            }
            Order::Sell(item) if may_trade && row.inventory.has(item) => {
                (row.gold, row.inventory) = (row.gold.plus(item.resale_price()), row.inventory.without(item));
                row.gold.record(entity, sum);
            }
            Order::Craft(product) if row.inventory.can_craft(product) => {
                let [first, second] = product.ingredients();
                row.inventory = row.inventory.without(first).without(second).with(product.item());
                row.skill = row.skill.trained();
                row.skill.record(entity, sum);
            }
            _ => return,
        }
        row.inventory.record(entity, sum);
    }

    /// Whether the merchant hands the item over.
    #[inline]
    fn serve(&mut self, entity: u32, item: Item) -> bool {
        let merchant = &mut self.merchants[(entity / RARITY) as usize];
        let served = merchant.restocked_in != self.tick && merchant.stock.take(item);
        if served && replace(&mut merchant.sold_in, self.tick) != self.tick {
            self.sellers.push(entity);
        }
        served
    }
}
