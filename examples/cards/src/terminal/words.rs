//! Units, lines and animations in words.

use cascade::prelude::*;

use crate::{
    data::{Anim, Content, Effect, Line, Who},
    rules::units::{member, roster},
};

/// The unit's kind, with a number if the fight has had several of it.
pub fn name(state: State, content: &Content, unit: Entity) -> String {
    let kind = member(state, unit).kind;
    let alike = Vec::from_iter(roster(state).iter().filter(|other| other.kind == kind));
    match alike.iter().position(|other| other.unit == unit) {
        Some(place) if alike.len() > 1 => format!("{} {}", content.units[kind].name, place + 1),
        _ => content.units[kind].name.clone(),
    }
}

pub fn anim(state: State, content: &Content, unit: Entity, anim: &Anim) -> String {
    let deed = match *anim {
        Anim::Played(card) => format!("plays {}", content.cards[card].name),
        Anim::Blocked(amount) => format!("blocks {amount}"),
        Anim::Lost(amount) => format!("loses {amount}"),
        Anim::Healed(amount) => format!("heals {amount}"),
        Anim::Gained(amount) => format!("gains {amount} block"),
        Anim::Status(status, stacks) => format!("gains {stacks} {status:?}"),
        Anim::Drew(card) => format!("draws {}", content.cards[card].name),
        Anim::Shuffled => "shuffles".to_owned(),
        Anim::Died => "dies".to_owned(),
        Anim::Rescued => "is rescued".to_owned(),
        Anim::Summoned => "joins the fight".to_owned(),
    };
    format!("{} {deed}", name(state, content, unit))
}

/// The text of a card or a move.
pub fn lines(content: &Content, lines: &[Line]) -> String {
    Vec::from_iter(lines.iter().map(|each| line(content, each))).join(", ")
}

fn line(content: &Content, Line(who, effect): &Line) -> String {
    let what = match effect {
        Effect::Attack(power) => format!("attack {power}"),
        Effect::Damage(power) => format!("{power} damage"),
        Effect::LoseHp(amount) => format!("lose {amount}"),
        Effect::Block(amount) => format!("block {amount}"),
        Effect::Heal(amount) => format!("heal {amount}"),
        Effect::Apply(status, stacks) => format!("{stacks} {status:?}"),
        Effect::Draw(count) => format!("draw {count}"),
        Effect::Discard => "discard 1".to_owned(),
        Effect::Summon(kind) => format!("summon a {}", content.units[*kind].name),
        Effect::Repeat(times, inner) => format!("{times} times {}", lines(content, inner)),
        Effect::IfDrewAttack(inner) => format!("if that drew an attack, {}", lines(content, inner)),
        Effect::TurnStart => "start a turn".to_owned(),
        Effect::Act => "move".to_owned(),
        Effect::TurnEnd => "end a turn".to_owned(),
    };
    match who {
        Who::Me | Who::Target => what,
        Who::Foes => format!("{what} on each foe"),
        Who::Everyone => format!("{what} on everyone"),
        Who::Summoned => format!("{what} on it"),
    }
}
