//! Carrying, dragging, picking up and dropping, with no item ever made or lost.
//!
//! All the reducers of a step read the same state, so two of them can each find the same item
//! free. The cure is to let the item's holder decide, once, with all the requests in view: the
//! committer for a slot, and the pile for what lies on the ground.

use cascade::prelude::*;
use serde::{Deserialize, Serialize};

use super::movement::Position;
use crate::dungeon::grid::Cell;

cascade::register!(reach, award, spill, pack);

/// A kind of thing to carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Item {
    /// Worth having.
    Gold,
    /// In the first slot, it makes blows heavier.
    Sword,
    /// In any slot, they make a dash longer.
    Boots,
}

/// One or more of an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stack {
    /// Of what.
    pub item: Item,
    /// How many.
    pub count: u32,
}

/// How many stacks a creature can carry.
pub const SLOTS: usize = 4;

/// What a creature carries.
#[output(affected_by = [Received, Drag])]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inventory(pub [Option<Stack>; SLOTS]);

/// Items on the ground. It has no committer: a pile is born, and destroyed when it is taken.
#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pile {
    /// Where it lies.
    #[index(spatial)]
    pub cell: Cell,
    /// What it holds.
    pub stack: Stack,
}

/// Input: move items between two slots. It is a bag, since the same drag twice means twice.
#[fact(bag)]
#[derive(Serialize, Deserialize)]
pub struct Drag {
    /// The index of the slot that they leave.
    pub from: usize,
    /// The index of the slot that they go to.
    pub to: usize,
    /// At most this many, or else the whole stack.
    pub count: Option<u32>,
}

/// Input: pick up one pile, from the creature's cell or one beside it.
#[fact]
#[derive(Serialize, Deserialize)]
pub struct Take;

/// On a pile: this creature wants it, and has room.
#[fact(set)]
struct Bid(Entity);

#[fact]
struct Received(Stack);

/// Why a [`Drag`] or a [`Take`] did nothing.
#[event]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Refused {
    /// The drag names a slot past the last, or the same one twice.
    #[error("a drag needs two different slots")]
    BadSlots,
    /// The drag is from an empty slot, or of no items.
    #[error("there is nothing to drag")]
    NothingToDrag,
    /// Part of a stack was dragged onto another item.
    #[error("that slot holds another item")]
    SlotTaken,
    /// No pile is near.
    #[error("there is nothing in reach")]
    NothingInReach,
    /// No slot can hold any pile that is near.
    #[error("the inventory is full")]
    Full,
    /// Another creature asked for the pile earlier in the tick.
    #[error("somebody else took it first")]
    TooLate,
}

impl Inventory {
    /// The slots that are not empty.
    pub fn stacks(&self) -> impl Iterator<Item = Stack> {
        self.0.into_iter().flatten()
    }

    /// A slot that has this item already, or else an empty one.
    fn slot_for(&self, item: Item) -> Option<usize> {
        let holding = |wanted| self.0.iter().position(|slot| slot.map(|stack| stack.item) == wanted);
        holding(Some(item)).or_else(|| holding(None))
    }

    /// Moves or merges items, or swaps two whole stacks of different items.
    fn drag(&mut self, drag: &Drag) -> Result<(), Refused> {
        let [from, to] = self.0.get_disjoint_mut([drag.from, drag.to]).map_err(|_| Refused::BadSlots)?;
        let source = from.filter(|_| drag.count != Some(0)).ok_or(Refused::NothingToDrag)?;
        let count = drag.count.map_or(source.count, |count| count.min(source.count));
        let left = source.count - count;
        if to.is_none_or(|target| target.item == source.item) {
            add(to, Stack { count, ..source });
            *from = (left > 0).then_some(Stack { count: left, ..source });
        } else if left == 0 {
            std::mem::swap(from, to);
        } else {
            return Err(Refused::SlotTaken);
        }
        Ok(())
    }
}

fn add(slot: &mut Option<Stack>, stack: Stack) {
    slot.get_or_insert(Stack { count: 0, ..stack }).count += stack.count;
}

/// Equal facts collapse, so a creature has one `Take` and bids once: the room that it sees is its to use.
#[reducer(on = Take)]
fn reach(
    creature: Entity,
    at: &Position,
    inventory: &Inventory,
    piles: StateOf<Pile>,
    bid: Emit<Bid>,
    refused: Publish<Refused>,
) {
    let near = || piles.index(Pile::NEAR_CELL).within_radius(&at.0, 1);
    let fits = |pile: &Entity| piles.get(*pile).is_some_and(|pile| inventory.slot_for(pile.stack.item).is_some());
    match near().filter(fits).min() {
        Some(pile) => bid.emit(pile, Bid(creature)),
        None if near().next().is_some() => refused.publish(creature, Refused::Full),
        None => refused.publish(creature, Refused::NothingInReach),
    }
}

/// Runs once for each pile, after the last bid. The earliest input wins.
#[reduce_when(Bid)]
fn award(pile: &Pile, bids: Facts<Bid>, received: Emit<Received>, refused: Publish<Refused>) -> Destroy {
    for (place, &Bid(creature)) in bids.iter().enumerate() {
        match place {
            0 => received.emit(creature, Received(pile.stack)),
            _ => refused.publish(creature, Refused::TooLate),
        }
    }
    Destroy
}

/// Loot. A creature dies in the step after the blow, so its inventory has what it has just picked up.
#[reducer(on = Destroy)]
fn spill(at: &Position, inventory: &Inventory, piles: Spawn<Pile>) {
    for stack in inventory.stacks() {
        piles.spawn(Pile { cell: at.0, stack });
    }
}

/// Judges each drag against what the earlier ones have left, so no stack can be moved twice. It takes
/// all the facts at once, and not each with `on =`, because a pick-up must come before even an older drag.
#[committer]
fn pack(
    creature: Entity,
    before: &Inventory,
    received: Option<&Received>,
    drags: Facts<Drag>,
    refused: Publish<Refused>,
) -> Result<Inventory, Refused> {
    let mut inventory = before.clone();
    // First, while the slot that `reach` saw is still free. Were it not, the error would undo the
    // whole tick, and the pile would still be there.
    if let Some(&Received(stack)) = received {
        let slot = inventory.slot_for(stack.item).ok_or(Refused::Full)?;
        add(&mut inventory.0[slot], stack);
    }
    for drag in drags {
        if let Err(reason) = inventory.drag(drag) {
            refused.publish(creature, reason);
        }
    }
    Ok(inventory)
}
