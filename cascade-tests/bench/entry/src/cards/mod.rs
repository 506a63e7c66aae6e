//! `cards`: the example's card battler, beside its baseline in plain Rust, which is the floor and the reference.

pub mod copy;
pub mod search;

use cards::{
    data::{Content, Piles},
    plain::Game,
    rules::{Cards, actions::start},
};
use cascade::prelude::*;

const FOES: [&str; 3] = ["worm", "spiker", "bomb"];

fn piles(content: &Content) -> Piles {
    let cards = |names: &[&str]| names.iter().map(|name| content.card(name)).collect();
    Piles {
        hand: cards(&["strike", "crush", "flurry", "defend", "gamble"]),
        draw: cards(&["strike", "defend", "sweep", "venom", "rage"].repeat(5)),
        ..Piles::default()
    }
}

fn plain_fight(content: &Content) -> Game {
    Game::new(content, piles(content), &FOES)
}

fn fight(content: &Content) -> (Simulation, Entity) {
    start(Cards, content, piles(content), &FOES)
}
