//! What the host does: it starts a fight, and chooses among the legal actions.

use cascade::{Schema, prelude::*};

use super::{
    energy::{ENERGY, Energy},
    units::{Member, body, foes},
};
use crate::data::{Content, Piles};

/// Input, on the hero.
#[fact(bag)]
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "saves", derive(serde::Serialize, serde::Deserialize))]
pub enum Action {
    /// Play the card in this slot of the hand, at this foe.
    Play(usize, Entity),
    /// Answer a prompt, by discarding the card in this slot.
    Choose(usize),
    /// End the turn.
    End,
}

/// A fight against the named `foes`, and its hero.
///
/// # Panics
///
/// If the content has no such foe, or the schema needs another resource.
pub fn start(schema: impl Into<Schema>, content: &Content, piles: Piles, foes: &[&str]) -> (Simulation, Entity) {
    let mut sim = Simulation::builder(schema).resource(content.clone()).build().expect("no other resource is needed");
    let hero = sim.spawn((body(content, 0), piles, Energy(ENERGY)));
    sim.emit(Entity::GLOBAL, Member { unit: hero, kind: 0, side: 0 });
    for kind in foes.iter().map(|name| content.unit(name)) {
        let unit = sim.spawn(body(content, kind));
        sim.emit(Entity::GLOBAL, Member { unit, kind, side: 1 });
    }
    sim.tick().expect("joining cannot fail");
    (sim, hero)
}

/// All that the hero may do now.
pub fn legal(state: State, content: &Content, hero: Entity) -> Vec<Action> {
    let Some((Piles { hand, .. }, energy)) = state.get(hero).zip(state.get::<Energy>(hero)) else { return Vec::new() };
    if state.is_waiting(hero) {
        return (0..hand.len()).map(Action::Choose).collect();
    }
    let slots = (0..hand.len()).filter(|&slot| content.cards[hand[slot]].cost <= energy.0);
    slots.flat_map(|slot| foes(state, hero).map(move |foe| Action::Play(slot, foe))).chain([Action::End]).collect()
}
