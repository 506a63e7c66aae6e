//! A vector for each rule, and one loop over it.

use workloads::{Checksum, Engine};

use super::{EachTick, Pace, RULES, advance, first_value, record};

pub struct Peer {
    paces: Vec<Pace>,
    meters: Vec<Vec<u32>>,
    tick: u32,
}

impl Engine<EachTick> for Peer {
    fn new(paces: &Vec<Pace>) -> Self {
        let meters = (0..RULES).map(|rule| paces.iter().map(|&pace| first_value(rule, pace)).collect());
        Self { paces: paces.clone(), meters: meters.collect(), tick: 0 }
    }

    fn tick(&mut self, _: &[()]) -> Checksum {
        let mut sum = Checksum::default();
        self.tick += 1;
        for (rule, meters) in (0..).zip(&mut self.meters) {
            for (entity, (meter, &pace)) in meters.iter_mut().zip(&self.paces).enumerate() {
                if let Some(next) = advance(rule, self.tick, pace, *meter) {
                    *meter = next;
                    record(rule, entity as u32, next, &mut sum);
                }
            }
        }
        sum
    }
}
