//! Fifty rules that each run on every entity in every tick.
//!
//! An entity has a constant [`Pace`] and one meter for each rule. A rule reads the pace and its own
//! meter, and advances the meter if it is due. There are no inputs. Tick 0 is part of the set-up.

#[cfg(feature = "peers")]
mod bevy;
#[cfg(feature = "peers")]
mod floor;

use fastrand::Rng;
#[cfg(feature = "peers")]
use workloads::Entrant;
use workloads::{Case, Checksum, Engine, Workload};

use crate::ENTITIES;

pub const RULES: u32 = 50;

/// Calls `$callback! { r0 0 r1 1 ... r49 49 }`: a module name and an index for each rule.
#[macro_export]
macro_rules! for_each_rule {
    ($callback:ident) => {
        $callback! {
            r0 0 r1 1 r2 2 r3 3 r4 4 r5 5 r6 6 r7 7 r8 8 r9 9
            r10 10 r11 11 r12 12 r13 13 r14 14 r15 15 r16 16 r17 17 r18 18 r19 19
            r20 20 r21 21 r22 22 r23 23 r24 24 r25 25 r26 26 r27 27 r28 28 r29 29
            r30 30 r31 31 r32 32 r33 33 r34 34 r35 35 r36 36 r37 37 r38 38 r39 39
            r40 40 r41 41 r42 42 r43 43 r44 44 r45 45 r46 46 r47 47 r48 48 r49 49
        }
    };
}

pub struct EachTick;

impl Workload for EachTick {
    const NAME: &'static str = "each-tick";
    /// One for each entity. Every meter starts at 0.
    type Setup = Vec<Pace>;
    type Input = ();
    type Reference = Reference;

    fn cases() -> Vec<Case<Self>> {
        vec![case("50x100k/1%", 127, 2), case("50x100k/all", 0, 1)]
    }
}

#[cfg(feature = "peers")]
pub fn peers() -> Vec<Entrant<EachTick>> {
    vec![
        Entrant::of::<floor::Peer>("floor"),
        Entrant::of::<bevy::Peer<false>>("bevy-messages"),
        Entrant::of::<bevy::Peer<true>>("bevy-messages-scan"),
    ]
}

fn case(name: &'static str, mask: u16, ticks_per_round: usize) -> Case<EachTick> {
    let mut rng = Rng::with_seed(6);
    let setup = (0..ENTITIES).map(|_| Pace { phase: rng.u16(..), mask }).collect();
    Case { name, setup, ticks_per_round, next_inputs: Box::new(Vec::new) }
}

/// A meter is due in about one tick of `mask + 1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pace {
    phase: u16,
    mask: u16,
}

/// The rule: the meter's next value, which differs from its last, if it is due.
#[inline]
pub fn advance(rule: u32, tick: u32, pace: Pace, meter: u32) -> Option<u32> {
    let beat = tick.wrapping_add(meter).wrapping_add(u32::from(pace.phase) + rule);
    (beat & u32::from(pace.mask) == 0).then(|| meter.wrapping_add(beat | 1))
}

/// A meter after tick 0.
fn first_value(rule: u32, pace: Pace) -> u32 {
    advance(rule, 0, pace, 0).unwrap_or(0)
}

#[inline]
pub fn record(rule: u32, entity: u32, meter: u32, sum: &mut Checksum) {
    crate::record(rule, entity, meter, sum);
}

pub struct Reference {
    entities: Vec<(Pace, [u32; RULES as usize])>,
    tick: u32,
}

impl Engine<EachTick> for Reference {
    fn new(paces: &Vec<Pace>) -> Self {
        let meters = |pace| std::array::from_fn(|rule| first_value(rule as u32, pace));
        Self { entities: paces.iter().map(|&pace| (pace, meters(pace))).collect(), tick: 0 }
    }

    fn tick(&mut self, _: &[()]) -> Checksum {
        let mut sum = Checksum::default();
        self.tick += 1;
        for (entity, (pace, meters)) in (0..).zip(&mut self.entities) {
            for (rule, meter) in (0..).zip(meters) {
                let next = advance(rule, self.tick, *pace, *meter).unwrap_or(*meter);
                if next != *meter {
                    *meter = next;
                    record(rule, entity, next, &mut sum);
                }
            }
        }
        sum
    }
}
