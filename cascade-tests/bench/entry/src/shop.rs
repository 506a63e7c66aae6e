//! `shop`: a veto, five reducers and four committers.

use cascade::prelude::*;
use gameplay::{
    Published,
    shop::{self, Input, Item, Player, Shop},
};
use workloads::{Checksum, Engine};

use crate::host;

#[fact]
struct Order(shop::Order);
#[fact]
struct Ambushed;
#[fact]
struct Restocked;
#[fact(set)]
struct Bid {
    buyer: Entity,
    item: Item,
}
#[fact]
struct StockLeft(shop::Stock);
#[fact]
struct Crafted;
#[fact(bag)]
struct GoldChange(i32);
#[fact(bag)]
enum ItemChange {
    Gained(Item),
    Lost(Item),
}

#[output]
struct Gold(shop::Gold);
#[output]
struct Inventory(shop::Inventory);
#[output]
struct Skill(shop::Skill);
#[output]
struct Stock(shop::Stock);
#[output]
struct Outlaw;

#[veto(Order)]
fn refuse_outlaws(order: &Order, _: &Outlaw) -> bool {
    order.0.is_trade()
}

#[reducer(on = Order, unless = Ambushed)]
fn bid(buyer: Entity, order: &Order, gold: &Gold, inventory: &Inventory, bids: Emit<Bid>) {
    if let shop::Order::Buy { merchant, item } = order.0
        && shop::can_buy(gold.0, inventory.0, item)
    {
        bids.emit(host::handle(merchant), Bid { buyer, item });
    }
}

#[reducer(on = Order, unless = Ambushed)]
fn sell(order: &Order, inventory: &Inventory) -> Option<(ItemChange, GoldChange)> {
    let shop::Order::Sell(item) = order.0 else { return None };
    inventory.0.has(item).then(|| (ItemChange::Lost(item), GoldChange(item.resale_price())))
}

#[reducer(on = Order)]
fn craft(order: &Order, inventory: &Inventory) -> Option<([ItemChange; 2], ItemChange, Crafted)> {
    let shop::Order::Craft(product) = order.0 else { return None };
    let result = || (product.ingredients().map(ItemChange::Lost), ItemChange::Gained(product.item()), Crafted);
    inventory.0.can_craft(product).then(result)
}

/// The bids come oldest root first, which is the order of the inputs.
#[reduce_when(Bid, unless = Restocked)]
fn serve(stock: &Stock, bids: Facts<Bid>, items: Emit<ItemChange>, payments: Emit<GoldChange>) -> StockLeft {
    let mut left = stock.0;
    for bid in bids.iter() {
        if left.take(bid.item) {
            items.emit(bid.buyer, ItemChange::Gained(bid.item));
            payments.emit(bid.buyer, GoldChange(-bid.item.price()));
        }
    }
    StockLeft(left)
}

#[reducer(on = Ambushed)]
fn rob(gold: &Gold) -> GoldChange {
    GoldChange(-gold.0.loot())
}

#[committer]
fn update_gold(gold: &Gold, changes: Facts<GoldChange>) -> Gold {
    Gold(gold.0.plus(changes.iter().map(|change| change.0).sum()))
}

#[committer]
fn update_inventory(inventory: &Inventory, changes: Facts<ItemChange>) -> Inventory {
    Inventory(changes.iter().fold(inventory.0, |inventory, change| match *change {
        ItemChange::Gained(item) => inventory.with(item),
        ItemChange::Lost(item) => inventory.without(item),
    }))
}

#[committer]
fn update_skill(skill: &Skill, _: &Crafted) -> Skill {
    Skill(skill.0.trained())
}

#[committer]
fn update_stock(left: Option<&StockLeft>, _: Option<&Restocked>) -> Stock {
    Stock(left.map_or(shop::Stock::FULL, |left| left.0))
}

#[cascade::schema(
    refuse_outlaws,
    bid,
    sell,
    craft,
    serve,
    rob,
    update_gold,
    update_inventory,
    update_skill,
    update_stock
)]
struct Game;

pub struct Entry(Simulation);

impl Engine<Shop> for Entry {
    fn new(players: &Vec<Player>) -> Self {
        let bundles = players.iter().map(|&Player { gold, inventory, skill, stock, outlaw }| {
            (Gold(gold), Inventory(inventory), Skill(skill), stock.map(Stock), outlaw.then_some(Outlaw))
        });
        Self(host::populate(Simulation::new(Game), bundles))
    }

    fn tick(&mut self, inputs: &[Input]) -> Checksum {
        let (sim, mut sum) = (&mut self.0, Checksum::default());
        for &input in inputs {
            match input {
                Input::Order(player, order) => sim.emit(host::handle(player), Order(order)),
                Input::Ambush(player) => sim.emit(host::handle(player), Ambushed),
                Input::Restock(merchant) => sim.emit(host::handle(merchant), Restocked),
            }
        }
        sim.tick().unwrap();
        host::changes::<Gold>(sim).for_each(|(index, next)| next.0.record(index, &mut sum));
        host::changes::<Inventory>(sim).for_each(|(index, next)| next.0.record(index, &mut sum));
        host::changes::<Skill>(sim).for_each(|(index, next)| next.0.record(index, &mut sum));
        host::changes::<Stock>(sim).for_each(|(index, next)| next.0.record(index, &mut sum));
        sum
    }
}
