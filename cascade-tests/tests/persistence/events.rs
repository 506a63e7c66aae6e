//! Events in recordings.

use cascade::{
    history::{History, Level},
    prelude::*,
};
use cascade_tests::{Note, schema, simulation};
use serde::{Deserialize, Serialize};

use crate::assert_says;

#[fact(bag)]
#[derive(Serialize, Deserialize)]
struct Shout(u32);

#[event]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Heard {
    volume: u32,
}

mod namesake {
    #[cascade::event]
    #[derive(serde::Serialize, serde::Deserialize)]
    pub struct Heard(pub String);
}

#[reducer(on = Shout)]
fn hear(me: Entity, shout: &Shout, heard: Publish<Heard>, note: Publish<Note>) {
    heard.publish(me, Heard { volume: shout.0 });
    note.publish(me, Note("loud".into()));
}

#[reducer(on = Shout)]
fn echo(me: Entity, shout: &Shout, heard: Publish<namesake::Heard>) {
    heard.publish(me, namesake::Heard(shout.0.to_string()));
}

/// A recording of three ticks, of which the second is silent, and the `Heard` of each.
fn shouts(mut sim: Simulation) -> (Vec<u8>, Vec<Vec<(Entity, Heard)>>) {
    let recording = sim.record(Vec::new(), Level::Rebuild).unwrap();
    let (ada, bo) = (sim.spawn(()), sim.spawn(()));
    let heard = [&[(bo, 3), (ada, 1), (bo, 3)][..], &[], &[(ada, 9)]].map(|shouts| {
        sim.emit_all(shouts.iter().map(|&(entity, volume)| (entity, Shout(volume))));
        sim.tick().unwrap();
        assert_eq!(heard(&sim).len(), shouts.len());
        heard(&sim)
    });
    (recording.finish().unwrap(), heard.into())
}

fn heard(sim: &Simulation) -> Vec<(Entity, Heard)> {
    sim.events::<Heard>().map(|(entity, heard)| (entity, heard.clone())).collect()
}

#[test]
fn a_rebuild_feeds_them_to_consumers_without_any_rule() {
    let ((bytes, expected), mut sim) = (shouts(simulation!(hear)), simulation!(Heard, Note));
    let (mut history, subscription) = (History::open(&bytes[..]).unwrap(), sim.subscribe_events::<Heard>());
    for expected in &expected {
        let record = history.rebuild_tick(&mut sim).unwrap().unwrap();
        assert_eq!(&heard(&sim), expected);
        // A `Note` has no serde, and so is only in the text.
        assert_eq!((sim.events::<Note>().count(), record.events.len()), (0, 2 * expected.len()));
    }
    assert_eq!(subscription.read(), expected.concat());
}

#[test]
fn two_of_one_name_are_told_apart() {
    let ((bytes, expected), mut sim) = (shouts(simulation!(hear, echo)), simulation!(Heard, namesake::Heard));
    History::open(&bytes[..]).unwrap().rebuild(&mut sim).unwrap();
    assert_eq!(heard(&sim), expected[2]);
    assert!(sim.events::<namesake::Heard>().map(|(_, heard)| &*heard.0).eq(["9"]));
}

#[test]
fn a_changed_type_is_an_error_until_it_is_discarded() {
    let (bytes, _) = shouts(simulation!(hear));
    let rebuild = |mut sim: Simulation| History::open(&bytes[..]).unwrap().rebuild(&mut sim).map(|()| sim);
    assert_says(rebuild(simulation!(namesake::Heard)), &["event `Heard`", "discard(\"event Heard\")"]);

    let discarding = Simulation::builder(schema!(namesake::Heard)).discard("event Heard").build().unwrap();
    assert_eq!(rebuild(discarding).unwrap().events::<namesake::Heard>().count(), 0);
    assert_eq!(rebuild(simulation!(Note)).unwrap().tick_number(), 3);
}
