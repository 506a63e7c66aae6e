//! The sizes of `shop`, and its inputs.

use std::array;

use fastrand::Rng;
use workloads::Case;

use super::{Gold, Input, Inventory, Item, Order, Player, Product, Shop, Skill, Stock};
use crate::{RARITY, draw};

pub fn all() -> Vec<Case<Shop>> {
    vec![
        case("1k/2", 1_000, 2, 4_000),
        case("100k/3", 100_000, 3, 4_000),
        case("100k/1k", 100_000, 1_000, 100),
        case("100k/50k", 100_000, 50_000, 4),
    ]
}

fn case(name: &'static str, entities: u32, inputs: usize, ticks_per_round: usize) -> Case<Shop> {
    let (mut rng, mut pool) = (Rng::with_seed(12), Vec::from_iter(0..entities));
    let setup = (0..entities).map(|entity| player(entity, &mut rng)).collect();
    let next_inputs = Box::new(move || {
        let mut tick = Vec::new();
        for &player in draw(&mut pool, inputs, &mut rng) {
            let merchant = rng.u32(..entities / RARITY) * RARITY;
            tick.push(match (rng.u32(..200), tick.last()) {
                (0, _) => Input::Restock(merchant),
                // Half the ambushes catch a player in the middle of an order.
                (1..=8, Some(&Input::Order(previous, _))) => Input::Ambush(previous),
                (1..=16, _) => Input::Ambush(player),
                _ => Input::Order(player, order(merchant, &mut rng)),
            });
        }
        rng.shuffle(&mut tick);
        tick
    });
    Case { name, setup, ticks_per_round, next_inputs }
}

fn player(entity: u32, rng: &mut Rng) -> Player {
    Player {
        gold: Gold(rng.i32(0..400)),
        inventory: Inventory(array::from_fn(|_| rng.u8(..=Inventory::MOST_OF_AN_ITEM))),
        skill: Skill(0),
        stock: entity.is_multiple_of(RARITY).then(|| Stock(Inventory(Stock::FULL.0.0.map(|most| rng.u8(..=most))))),
        outlaw: rng.u32(..RARITY) == 0,
    }
}

/// Players mostly buy materials and sell products, which earns enough to keep them trading.
fn order(merchant: u32, rng: &mut Rng) -> Order {
    let product = if rng.bool() { Product::Sword } else { Product::Bow };
    let material = product.ingredients()[usize::from(rng.bool())];
    match rng.u32(..40) {
        0 => Order::Buy { merchant, item: product.item() },
        1..=17 => Order::Buy { merchant, item: material },
        18..=19 => Order::Sell(Item::Ore),
        20..=29 => Order::Sell(product.item()),
        _ => Order::Craft(product),
    }
}
