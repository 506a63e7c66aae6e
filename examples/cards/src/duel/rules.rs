//! What a duel adds to the game's rules: the heroes take turns.

use cascade::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    data::{Content, Effect, Piles},
    referee,
    rules::{
        self,
        actions::Action,
        deck::Shuffle,
        effects::Cast,
        energy::{ENERGY, Energy},
        turns,
        units::{Member, body, foes, member, roster},
    },
};

/// The game, with its own end of a turn in place of the one against monsters.
#[cascade::schema(rules, referee, pass_turn, follow, answer, without = [turns::end_turn])]
pub struct Duel;

/// What a hero is to do.
#[output]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    /// Nothing: it is the other's turn.
    Resting,
    /// Play a card, or end the turn.
    Playing,
    /// Choose a card to discard.
    Discarding,
}

/// The units that the hero has summoned act, and then the other hero's turn starts.
#[reducer(on = Action::End)]
fn pass_turn(hero: Entity, state: State, then: Then<Cast>) {
    let (send, side) = (|unit, effect| then.emit(unit, Cast(effect, unit, unit)), member(state, hero).side);
    send(hero, Effect::TurnEnd);
    for ally in roster(state).iter().filter(|it| it.side == side && it.unit != hero && state.is_alive(it.unit)) {
        [Effect::TurnStart, Effect::Act, Effect::TurnEnd].into_iter().for_each(|effect| send(ally.unit, effect));
    }
    foes(state, hero).filter(|&foe| state.has::<Phase>(foe)).for_each(|other| send(other, Effect::TurnStart));
}

#[committer(on = Cast(effect, ..))]
fn follow(phase: &mut Phase, effect: &Effect, piles: &Piles) {
    match effect {
        Effect::TurnStart => *phase = Phase::Playing,
        Effect::Discard if !piles.hand.is_empty() => *phase = Phase::Discarding,
        Effect::TurnEnd => *phase = Phase::Resting,
        _ => {}
    }
}

#[committer(on = Action::Choose(_))]
fn answer(phase: &mut Phase) {
    *phase = Phase::Playing;
}

/// A duel in which each hero has one of each card, and the first is to move.
///
/// # Errors
///
/// If a tick fails.
pub fn start(content: &Content, seed: u64) -> super::Result<(Simulation, [Entity; 2])> {
    let mut sim = Simulation::builder(Duel).resource(content.clone()).seed(seed).build()?;
    let heroes = [0, 1].map(|side| {
        let piles = Piles { draw: (0..content.cards.len()).collect(), ..Piles::default() };
        let unit = sim.spawn((body(content, 0), piles, Energy(ENERGY), Phase::Resting));
        sim.emit(Entity::GLOBAL, Member { unit, kind: 0, side });
        sim.emit(unit, Shuffle);
        unit
    });
    sim.tick()?;
    sim.emit(heroes[0], Cast(Effect::TurnStart, heroes[0], heroes[0]));
    sim.tick()?;
    Ok((sim, heroes))
}
