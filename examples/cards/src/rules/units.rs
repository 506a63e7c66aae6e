//! Who is in the fight, and on which side.

use cascade::prelude::*;

use super::{block::Block, effects::Cast, health::Health, statuses::Gain, turns::Intent};
use crate::data::{Anim, Content, Effect};

cascade::register!(summon, join);

/// A unit's entry in the [`Roster`]. As a fact on the global entity, it brings that unit into the fight.
#[fact(bag)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "saves", derive(serde::Serialize, serde::Deserialize))]
pub struct Member {
    /// The unit.
    pub unit: Entity,
    /// Its place in [`Content::units`].
    pub kind: usize,
    /// The hero's is 0.
    pub side: u8,
}

/// On the global entity: the units, in the order of their turns. The dead keep their places.
#[output]
#[cfg_attr(feature = "saves", derive(serde::Serialize, serde::Deserialize))]
pub struct Roster(pub Vec<Member>);

type Body = (Health, Block, Intent);

/// What a unit of this kind is born with.
pub fn body(content: &Content, kind: usize) -> Body {
    (Health { now: content.units[kind].hp, most: content.units[kind].hp }, Block(0), Intent(0))
}

/// The members of the [`Roster`].
pub fn roster(state: State<'_>) -> &[Member] {
    state.get::<Roster>(Entity::GLOBAL).map_or(&[], |roster| &roster.0)
}

/// The entry of a unit, living or dead.
pub fn member(state: State, unit: Entity) -> Member {
    *roster(state).iter().find(|member| member.unit == unit).expect("every unit has joined")
}

/// The living units on the other side.
pub fn foes(state: State, unit: Entity) -> impl Iterator<Item = Entity> {
    let side = member(state, unit).side;
    roster(state).iter().filter(move |other| other.side != side && state.is_alive(other.unit)).map(|foe| foe.unit)
}

#[reducer(on = Cast(Effect::Summon(kind), ..))]
fn summon(me: Entity, kind: usize, state: State, content: Res<Content>, units: Spawn<Body>, join: Emit<Member>) {
    join.emit(Entity::GLOBAL, Member { unit: units.spawn(body(&content, kind)), kind, ..member(state, me) });
}

#[committer(on = Member)]
fn join(roster: &mut Option<Roster>, new: &Member, content: Res<Content>, gain: Emit<Gain>, show: Publish<Anim>) {
    roster.get_or_insert(Roster(Vec::new())).0.push(*new);
    content.units[new.kind].statuses.iter().for_each(|&(status, stacks)| gain.emit(new.unit, Gain(status, stacks)));
    show.publish(new.unit, Anim::Summoned);
}
