//! A game with each kind of view.

use cascade::{
    prelude::*,
    remote::{Near, OfAny, OfViewer, Protocol, ProtocolBuilder, Viewer},
};
use serde::{Deserialize, Serialize};

#[fact(bag)]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Act {
    Walk { to: [i32; 2] },
    Vanish,
    Join(Option<u8>),
    Cloak(bool),
    Draw(u8),
    Swap(u8),
    Breed,
    Fail,
}

#[output]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position(#[index(spatial, cell = 4)] pub [i32; 2]);

#[output]
#[derive(Serialize, Deserialize)]
pub struct Sight(pub u8);

#[output]
#[derive(Serialize, Deserialize)]
pub struct Team(pub u8);

#[output]
#[derive(Serialize, Deserialize)]
pub struct Cloaked;

#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hand(pub Vec<u8>);

/// Every entity has one, and no view shows it.
#[output]
#[derive(Serialize, Deserialize)]
pub struct Secret(pub u32);

/// On the global entity: whether all hands are open.
#[output]
#[derive(Serialize, Deserialize)]
pub struct Showdown(pub bool);

/// A resource: hands with more cards than this are not counted.
#[derive(Clone)]
pub struct MostCounted(pub usize);

#[event]
pub struct Drew(pub u8);

#[event]
#[derive(Serialize, Deserialize)]
pub struct Died;

/// Where it died. No view shows it.
#[event]
pub struct Fell(pub Option<Position>);

// Only clients have these three.

#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HandSize(#[index] pub usize);

/// Only an ally's can be sent without names.
#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stance {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shared_team: Option<u8>,
}

#[event]
#[derive(Serialize, Deserialize)]
pub struct Took(pub Option<u8>);

pub type Body = (Position, Sight, Team, Hand, Secret);

pub fn body(at: [i32; 2], team: u8) -> Body {
    (Position(at), Sight(5), Team(team), Hand(Vec::new()), Secret(0))
}

#[cascade::feature]
mod rules {
    use super::*;

    #[committer(on = Act)]
    fn walk(position: &mut Option<Position>, act: &Act) {
        match *act {
            Act::Walk { to } => *position = Some(Position(to)),
            Act::Vanish => *position = None,
            _ => {}
        }
    }

    #[committer(on = Act::Join(new))]
    fn join(team: &mut Option<Team>, new: Option<u8>) {
        *team = new.map(Team);
    }

    #[committer(on = Act::Cloak(is_on))]
    fn cloak(cloaked: &mut Option<Cloaked>, is_on: bool) {
        *cloaked = is_on.then_some(Cloaked);
    }

    #[committer(on = Act)]
    fn handle(me: Entity, hand: &mut Hand, act: &Act, drew: Publish<Drew>) -> Result<(), &'static str> {
        match *act {
            Act::Draw(card) => {
                hand.0.push(card);
                drew.publish(me, Drew(card));
            }
            Act::Swap(card) => hand.0.iter_mut().take(1).for_each(|first| *first = card),
            Act::Fail => return Err("it was asked to"),
            _ => {}
        }
        Ok(())
    }

    #[reducer(on = Act::Breed)]
    fn breed(position: &Position, young: Spawn<Body>) {
        young.spawn(body(position.0, 0));
    }

    #[reducer(on = Destroy)]
    fn die(me: Entity, position: Option<&Position>, died: Publish<Died>, fell: Publish<Fell>) {
        died.publish(me, Died);
        fell.publish(me, Fell(position.copied()));
    }
}

#[cascade::schema(rules, Showdown)]
pub struct Game;

fn uncloaked(_: &Position, cloaked: Option<&Cloaked>, teams: Option<(&Team, OfViewer<Team>)>) -> bool {
    cloaked.is_none() || teams.is_some_and(|(team, own)| team.0 == own.0)
}

fn open_hand(_: &Hand, holder: Entity, viewer: Viewer, showdown: OfAny<Showdown>) -> bool {
    holder == viewer.0 || showdown.get(Entity::GLOBAL).is_some_and(|showdown| showdown.0)
}

fn hand_size(hand: &Hand, most: Res<MostCounted>) -> Option<HandSize> {
    (hand.0.len() <= most.0).then_some(HandSize(hand.0.len()))
}

fn stance(team: &Team, own: OfViewer<Team>) -> Stance {
    Stance { shared_team: (team.0 == own.0).then_some(team.0) }
}

fn took(drew: &Drew, drawer: Entity, viewer: Viewer) -> Took {
    Took((drawer == viewer.0).then_some(drew.0))
}

/// How far a death is heard.
pub const EARSHOT: i32 = 8;

pub fn views() -> ProtocolBuilder {
    Protocol::builder(Game)
        .view_near(Near::by(Position::NEAR_VALUE, |sight: &Sight| sight.0), uncloaked)
        .view(open_hand)
        .view(hand_size)
        .view(stance)
        .view(took)
        .view_near(Near::new(Position::NEAR_VALUE, EARSHOT), |_: &Died| true)
}

pub fn protocol() -> Protocol {
    views().input::<Act>().build().unwrap()
}

pub fn new_game() -> Simulation {
    Simulation::builder(Game).resource(MostCounted(9)).global((Showdown(false), Secret(0))).build().unwrap()
}

/// A client that sees as the first of two enemies, who stand three apart. It has had its first message.
pub fn duel() -> (crate::Link, [Entity; 2]) {
    let mut sim = new_game();
    let players = [sim.spawn(body([0, 0], 0)), sim.spawn(body([3, 0], 1))];
    let mut link = crate::Link::new(&protocol(), sim, players[0]);
    link.tick();
    (link, players)
}
