//! What each player may know and do. No view shows the order of a draw pile, or its dice.

use cascade::{
    prelude::*,
    remote::{OfAny, Protocol, Viewer},
};
use serde::{Deserialize, Serialize};

use super::rules::{Duel, Phase};
use crate::{
    data::{Anim, Content, Piles, STATUSES},
    referee::Refused,
    rules::{actions::Action, block::Block, energy::Energy, health::Health, statuses::*, units::Roster},
};

/// What everyone sees of a unit.
#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    /// That of its kind.
    pub name: String,
    /// The seat of the player whom it fights for.
    pub side: u8,
    /// What it has left.
    pub health: i32,
    /// How much it will stop.
    pub block: i32,
}

/// A unit's stacks, in the order of [`Status`](crate::data::Status).
#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stacks(pub [i32; STATUSES]);

/// What everyone sees of a hero's cards.
#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    /// What is left for this turn.
    pub energy: i32,
    /// How many cards are in the hand.
    pub hand: usize,
    /// How many are in the draw pile.
    pub draw: usize,
}

/// The player's own cards.
#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hand(pub Vec<usize>);

fn unit(health: &Health, me: Entity, block: &Block, roster: OfAny<Roster>, content: Res<Content>) -> Option<Unit> {
    let member = roster.get(Entity::GLOBAL)?.0.iter().find(|member| member.unit == me)?;
    Some(Unit { name: content.units[member.kind].name.clone(), side: member.side, health: health.now, block: block.0 })
}

macro_rules! stacks {
    ($($held:ident: $status:ty),*) => {
        fn stacks(_: &Block, ($($held),*): ($(Option<&$status>),*)) -> Stacks {
            Stacks([$($held.map_or(0, |held| held.0)),*])
        }
    };
}

stacks! {
    strength: strength::Strength, weak: weak::Weak, vulnerable: vulnerable::Vulnerable, thorns: thorns::Thorns,
    poison: poison::Poison, lifesteal: lifesteal::Lifesteal, momentum: momentum::Momentum, bomb: bomb::Bomb,
    charm: charm::Charm, phoenix: phoenix::Phoenix
}

fn counts(piles: &Piles, energy: &Energy) -> Counts {
    Counts { energy: energy.0, hand: piles.hand.len(), draw: piles.draw.len() }
}

fn own_hand(piles: &Piles, hero: Entity, viewer: Viewer) -> Option<Hand> {
    (hero == viewer.0).then(|| Hand(piles.hand.clone()))
}

fn all_but_secret_draws(anim: &Anim, unit: Entity, viewer: Viewer) -> bool {
    unit == viewer.0 || !matches!(anim, Anim::Drew(_))
}

fn own_refusal(_: &Refused, hero: Entity, viewer: Viewer) -> bool {
    hero == viewer.0
}

fn is_own_turn(viewer: Entity, hero: Entity, _: &Action, state: State) -> bool {
    hero == viewer && state.get::<Phase>(hero).is_some_and(|&phase| phase != Phase::Resting)
}

/// What the server and both clients agree on.
///
/// # Panics
///
/// If a view reads what the game lacks.
pub fn protocol() -> Protocol {
    let outputs = Protocol::builder(Duel).public::<Phase>().view(unit).view(stacks).view(counts).view(own_hand);
    outputs.view(all_but_secret_draws).view(own_refusal).input_if(is_own_turn).build().expect("the views fit the game")
}
