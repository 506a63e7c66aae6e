//! The random numbers of one call.
//!
//! Unlike the rest of the model this repeats the engine's arithmetic, since replays need a seed's numbers to stay.

use super::{call::Call, param::Param};

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// SplitMix64.
pub struct Rng(u64);

impl Param<'_> for Rng {
    fn bind(call: Call<'_>) -> Option<Self> {
        let Call { attempt, rule, subject, .. } = call;
        let trigger = rule.trigger().and(subject.origin.cause);
        let place = trigger.map_or_else(|| place_of_entity(call), |trigger| attempt.facts.all[trigger].place);

        let mut effects = call.effects.borrow_mut();
        let numbers = [attempt.world.seed, attempt.world.tick, u64::from(attempt.pass) + 1, effects.streams];
        effects.streams += 1;
        effects.reached.extend((place > 0).then_some("drew for a later trigger"));
        effects.reached.extend((attempt.counts.steps > 1).then_some("drew in a later step"));
        effects.reached.extend((attempt.pass > 0).then_some("drew in a later pass"));

        let key = hash(words(&rule.path).chain(numbers));
        Some(Self(mix(mix(key, subject.entity.to_bits()), place as u64)))
    }
}

/// A join or a committer without `on =` can run once in each step. After the first, its calls are told apart by the
/// newest fact of the first type that makes it run.
fn place_of_entity(Call { attempt, rule, subject, .. }: Call<'_>) -> usize {
    let types = rule.when.first().unwrap_or(&rule.takes).iter().filter(|_| attempt.counts.steps > 1);
    let newest =
        (1..).zip(types).find_map(|(position, ty)| Some((position, attempt.facts.on(subject.entity, &[ty]).pop()?)));
    newest.map_or(0, |(position, fact)| (position << 24) + attempt.facts.all[fact].place)
}

impl Rng {
    pub fn next_u64(&mut self) -> u64 {
        let word = self.advance();
        let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        word ^ word >> 31
    }

    pub fn next_u32(&mut self) -> u32 {
        let word = self.advance();
        let word = (word ^ word >> 33).wrapping_mul(0x62a9_d9ed_7997_05f5);
        ((word ^ word >> 28).wrapping_mul(0xcb24_d0a5_c88c_35b3) >> 32) as u32
    }

    pub fn below(&mut self, end: u32) -> u32 {
        ((u128::from(self.next_u64()) * u128::from(end)) >> 64) as u32
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len() as u32) as usize)
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        (self.next_u64() >> 11) as f64 / ((1_u64 << 53) as f64) < probability
    }

    fn advance(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN_RATIO);
        self.0
    }
}

/// Eight bytes to a word, and then the rest behind a leading 1.
fn words(text: &str) -> impl Iterator<Item = u64> {
    let (whole, rest) = text.as_bytes().as_chunks();
    let last = rest.iter().fold(1, |word, &byte| word << 8 | u64::from(byte));
    whole.iter().map(|&bytes| u64::from_le_bytes(bytes)).chain([last])
}

fn hash(words: impl Iterator<Item = u64>) -> u64 {
    let add = |state: u64, word: u64| folded_product(state ^ word, GOLDEN_RATIO).wrapping_add(state.rotate_left(29));
    folded_product(words.fold(0x243f_6a88_85a3_08d3, add), GOLDEN_RATIO)
}

fn mix(key: u64, word: u64) -> u64 {
    folded_product(key ^ word ^ 0xa076_1d64_78bd_642f, 0xe703_7ed1_a0b4_28db) | 1 << 63
}

fn folded_product(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    (product >> 64) as u64 ^ product as u64
}
