//! A value with every kind of field that can cross. The hosts in C and C# spell out the same one.

use std::collections::{BTreeMap, BTreeSet};

use cascade::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Value, Serialize, Deserialize)]
pub struct Everything {
    unsigned_numbers: (u8, u16, u32, u64, usize),
    signed_numbers: (i8, i16, i32, i64),
    wide: (u128, i128),
    floats: (f32, f64),
    flag: bool,
    letter: char,
    text: String,
    who: Entity,
    #[serde(alias = "a_friend")]
    friend: Option<Entity>,
    nickname: Option<String>,
    maybe_maybe: [Option<Option<u8>>; 3],
    grid: Vec<Vec<i16>>,
    few: ArrayVec<Suit, 2>,
    prices: BTreeMap<String, u32>,
    seen: BTreeSet<u8>,
    effect: Effect,
    ranges: (Span<u32>, Span<f32>),
    outcome: Result<(), Suit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Value, Serialize, Deserialize)]
pub enum Suit {
    #[serde(alias = "Acorns")]
    Clubs,
    Hearts,
}

#[derive(Clone, Debug, PartialEq, Value, Serialize, Deserialize)]
pub struct Span<T: Value> {
    from: T,
    to: T,
}

#[derive(Clone, Debug, PartialEq, Value, Serialize, Deserialize)]
pub enum Effect {
    All(Vec<Effect>),
    Nothing,
    Draw(u8, Option<Suit>),
    Heal { amount: u32, target: Entity },
}

impl Everything {
    pub fn sample() -> Self {
        let who = Entity::from_bits(2 << 32 | 7).expect("the number is small");
        let heal = Effect::All(vec![Effect::Heal { amount: 9, target: who }]);
        Self {
            unsigned_numbers: (200, 60_000, 4_000_000_000, u64::MAX - 1, 5),
            signed_numbers: (-100, -30_000, -2_000_000_000, i64::MIN + 1),
            wide: (3 << 64 | 4, -2),
            floats: (1.5, -0.1),
            flag: true,
            letter: '🦀',
            text: "naïve 🦀".into(),
            who,
            friend: Some(Entity::GLOBAL),
            nickname: None,
            maybe_maybe: [None, Some(None), Some(Some(3))],
            grid: vec![vec![1, -2], vec![]],
            few: [Suit::Hearts, Suit::Clubs].into(),
            prices: [("axe".into(), 30), ("bow".into(), 45)].into(),
            seen: [1, 2].into(),
            effect: Effect::All(vec![Effect::Nothing, Effect::Draw(2, Some(Suit::Hearts)), heal]),
            ranges: (Span { from: 1, to: 2 }, Span { from: 0.25, to: 0.5 }),
            outcome: Err(Suit::Hearts),
        }
    }
}
