//! `key`: a unique index, which the commit keeps.

use cascade::prelude::*;
use parity::{
    Request,
    key::{Key, record},
    record_answer,
};
use workloads::{Checksum, Engine};

use crate::host;

#[fact]
struct Retagged(u64);

#[output(affected_by = Retagged)]
struct Tag {
    #[index(unique)]
    key: u64,
}

#[output]
struct Worth(u32);

#[committer]
fn retag(retagged: &Retagged) -> Tag {
    Tag { key: retagged.0 }
}

#[cascade::schema(retag, Worth)]
struct Game;

pub struct Entry(Simulation);

impl Engine<Key> for Entry {
    fn new(entities: &Vec<(u64, u32)>) -> Self {
        Self(host::populate(Simulation::new(Game), entities.iter().map(|&(key, worth)| (Tag { key }, Worth(worth)))))
    }

    fn tick(&mut self, requests: &[Request<u64>]) -> Checksum {
        let (sim, (changes, questions), mut sum) = (&mut self.0, Request::split(requests), Checksum::default());
        changes.for_each(|(index, key)| sim.emit(host::handle(index), Retagged(key)));
        sim.tick().unwrap();
        host::changes::<Tag>(sim).for_each(|(index, next)| record(index, next.key, &mut sum));

        let (holders, worths) = (sim.state().index(Tag::BY_KEY), sim.state().query::<&Worth>());
        for (question, key) in questions {
            let worth = holders.get(&key).and_then(|holder| worths.get(holder));
            record_answer(question, worth.map_or(0, |worth| worth.0), &mut sum);
        }
        sum
    }
}
