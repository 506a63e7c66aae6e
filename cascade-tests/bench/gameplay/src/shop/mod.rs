//! Trading and crafting.
//!
//! Every player has [`Gold`], an [`Inventory`] and a [`Skill`]. One in a hundred is also a merchant, with
//! a [`Stock`], and about as many are outlaws for good. In a tick a player has at most one [`Order`] and
//! one ambush, and a merchant may restock, which counts once. The rules read the state before the tick:
//!
//! 1. An outlaw's orders to buy and to sell are vetoed.
//! 2. Unless ambushed, a buyer that [can buy](can_buy) the item puts a bid on the merchant.
//! 3. Unless ambushed, a seller that has the item loses it, and gains half its price.
//! 4. A crafter that [can craft](Inventory::can_craft) the product loses its ingredients and gains it.
//! 5. Unless it restocks, a merchant serves its bids in the order of the inputs, while the item lasts.
//!    Each buyer that is served gains the item and loses its price.
//! 6. An ambushed player loses an eighth of its gold.
//! 7. Gold follows the gains and losses.
//! 8. So does the inventory.
//! 9. Skill rises by 1 with each product.
//! 10. Stock is full after restocking, and otherwise what the bids have left.

mod cases;
#[cfg(feature = "peers")]
mod fused;
mod reference;

use workloads::{Case, Workload};

use crate::Published;

pub struct Shop;

impl Workload for Shop {
    const NAME: &'static str = "shop";
    type Setup = Vec<Player>;
    type Input = Input;
    type Reference = reference::Reference;

    fn cases() -> Vec<Case<Self>> {
        cases::all()
    }
}

#[cfg(feature = "peers")]
pub fn peers() -> Vec<workloads::Entrant<Shop>> {
    crate::peers::entrants::<Shop, fused::Rules>()
}

#[derive(Clone, Copy, Debug)]
pub struct Player {
    pub gold: Gold,
    pub inventory: Inventory,
    pub skill: Skill,
    /// Every hundredth player has one, starting with the first.
    pub stock: Option<Stock>,
    pub outlaw: bool,
}

/// Each has the entity that it is on.
#[derive(Clone, Copy, Debug)]
pub enum Input {
    Order(u32, Order),
    Ambush(u32),
    Restock(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Buy { merchant: u32, item: Item },
    Sell(Item),
    Craft(Product),
}

impl Order {
    #[inline]
    pub fn is_trade(self) -> bool {
        !matches!(self, Self::Craft(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Ore,
    Wood,
    Sword,
    Bow,
}

impl Item {
    #[inline]
    pub fn price(self) -> i32 {
        [12, 8, 160, 120][self as usize]
    }

    /// What a seller gets.
    #[inline]
    pub fn resale_price(self) -> i32 {
        self.price() / 2
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Product {
    Sword,
    Bow,
}

impl Product {
    #[inline]
    pub fn item(self) -> Item {
        [Item::Sword, Item::Bow][self as usize]
    }

    #[inline]
    pub fn ingredients(self) -> [Item; 2] {
        [[Item::Ore, Item::Wood], [Item::Wood, Item::Wood]][self as usize]
    }
}

#[inline]
pub fn can_buy(gold: Gold, inventory: Inventory, item: Item) -> bool {
    gold.0 >= item.price() && inventory.has_room_for(item)
}

/// Never negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gold(i32);

impl Gold {
    #[inline]
    pub fn plus(self, amount: i32) -> Self {
        Self(self.0 + amount)
    }

    /// What an ambush takes.
    #[inline]
    pub fn loot(self) -> i32 {
        self.0 / 8
    }
}

/// A count for each item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inventory([u8; 4]);

impl Inventory {
    const MOST_OF_AN_ITEM: u8 = 5;

    #[inline]
    pub fn has(self, item: Item) -> bool {
        self.0[item as usize] > 0
    }

    #[inline]
    fn has_room_for(self, item: Item) -> bool {
        self.0[item as usize] < Self::MOST_OF_AN_ITEM
    }

    #[inline]
    pub fn can_craft(self, product: Product) -> bool {
        let [first, second] = product.ingredients();
        self.has(first) && self.without(first).has(second) && self.has_room_for(product.item())
    }

    #[inline]
    pub fn with(self, item: Item) -> Self {
        Self((u32::from_le_bytes(self.0) + Self::one(item)).to_le_bytes())
    }

    /// It must have the item.
    #[inline]
    pub fn without(self, item: Item) -> Self {
        Self((u32::from_le_bytes(self.0) - Self::one(item)).to_le_bytes())
    }

    /// Counts change as one word: writing a byte and then reading all four would stall every engine.
    #[inline]
    fn one(item: Item) -> u32 {
        1 << (8 * item as u32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Skill(u32);

impl Skill {
    #[inline]
    pub fn trained(self) -> Self {
        Self(self.0 + 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stock(Inventory);

impl Stock {
    pub const FULL: Self = Self(Inventory([24, 64, 2, 2]));

    /// Takes one `item` out, if there is one.
    #[inline]
    pub fn take(&mut self, item: Item) -> bool {
        let available = self.0.has(item);
        if available {
            self.0 = self.0.without(item);
        }
        available
    }
}

impl Published for Gold {
    const ID: u32 = 0;

    #[inline]
    fn bits(self) -> u32 {
        self.0 as u32
    }
}

impl Published for Inventory {
    const ID: u32 = 1;

    #[inline]
    fn bits(self) -> u32 {
        u32::from_le_bytes(self.0)
    }
}

impl Published for Skill {
    const ID: u32 = 2;

    #[inline]
    fn bits(self) -> u32 {
        self.0
    }
}

impl Published for Stock {
    const ID: u32 = 3;

    #[inline]
    fn bits(self) -> u32 {
        self.0.bits()
    }
}
