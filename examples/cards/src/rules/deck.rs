//! Playing, drawing and discarding cards.

use cascade::prelude::*;

use super::{
    actions::Action,
    effects::{Cast, Spread, cast},
};
use crate::data::{Anim, Content, Effect, Line, Piles};

cascade::register!(play, draw, if_drew_attack, ask, discard, new_hand, drop_hand, shuffle);

/// Input: put the draw pile in an order that rests on the simulation's seed alone, and take new dice from that too.
#[fact(set)]
pub struct Shuffle;

#[reducer(on = Action::Play(slot, at))]
fn play(me: Entity, piles: &Piles, slot: usize, at: Entity, content: Res<Content>, one: Then<Cast>, all: Then<Spread>) {
    cast(&content.cards[piles.hand[slot]].lines, me, at, &one, &all);
}

#[committer(on = Cast(Effect::Draw(count), ..))]
fn draw(me: Entity, piles: &mut Piles, count: u8, content: Res<Content>, show: Publish<Anim>) {
    piles.drew_attack = false;
    for _ in 0..count {
        if piles.draw.is_empty() && !piles.discard.is_empty() {
            piles.reshuffle();
            show.publish(me, Anim::Shuffled);
        }
        let Some(card) = piles.draw.pop() else { break };
        piles.drew_attack |= content.cards[card].attack;
        piles.hand.push(card);
        show.publish(me, Anim::Drew(card));
    }
}

#[reducer(on = Cast(Effect::IfDrewAttack(lines), _, target))]
fn if_drew_attack(me: Entity, piles: &Piles, lines: &[Line], target: Entity, one: Then<Cast>, many: Then<Spread>) {
    if piles.drew_attack {
        cast(lines, me, target, &one, &many);
    }
}

/// The rest of the card waits for the player's choice, which comes in a later tick.
#[reducer(on = Cast(Effect::Discard, ..))]
fn ask(me: Entity, piles: &Piles, choice: Wait<Action>) {
    if !piles.hand.is_empty() {
        choice.on(me);
    }
}

#[committer(on = Action::Play(slot, _) | Action::Choose(slot))]
fn discard(piles: &mut Piles, slot: usize) {
    piles.discard.push(piles.hand.remove(slot));
}

#[reducer(on = Cast(Effect::TurnStart, ..))]
fn new_hand(me: Entity, _: &Piles, then: Then<Cast>) {
    then.emit(me, Cast(Effect::Draw(5), me, me));
}

#[committer(on = Cast(Effect::TurnEnd, ..))]
fn drop_hand(piles: &mut Piles) {
    piles.discard.append(&mut piles.hand);
}

#[committer(on = Shuffle)]
fn shuffle(piles: &mut Piles, mut rng: Rng) {
    piles.draw.sort_unstable();
    piles.draw.sort_by_cached_key(|_| rng.below(u32::MAX));
    piles.seed = rng.below(u32::MAX).into();
}
