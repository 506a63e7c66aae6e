//! A derived output is not saved, but a queued reaction to it is.

use cascade::{
    SaveError, SaveFormat,
    history::{History, Level as Detail},
    prelude::*,
};
use cascade_tests::{Note, notes, simulation};
use serde::{Deserialize, Serialize};

use crate::game::*;

#[output]
#[derive(Debug, Serialize, Deserialize)]
struct Level(i32);

#[derived]
fn level(base: &Base) -> Option<Level> {
    (base.0 > 0).then_some(Level(base.0 / 10))
}

#[reducer(on = Mutation<Level>)]
fn cheer(me: Entity, change: &Mutation<Level>, notes: Publish<Note>) {
    notes.publish(me, Note(format!("{:?} to {:?}", change.previous(), change.next())));
}

#[test]
fn the_reactions_to_a_derived_output_outlast_a_save_and_loading_adds_none() {
    for format in [SaveFormat::Binary, SaveFormat::Json] {
        let [mut sim, mut loaded] = [(); 2].map(|()| simulation!(level, train, cheer));
        let heroes = [10, 0, 10, 10].map(|base| sim.spawn(Base(base)));
        sim.tick().unwrap();
        sim.emit_all(heroes.into_iter().zip([20, 30, 0, 11].map(Train)));
        sim.tick().unwrap();

        loaded.load(&sim.save(format).unwrap()).unwrap();
        assert_eq!(loaded.state_hash(), sim.state_hash());
        loaded.tick().unwrap();
        let expected = ["Some(Level(1)) to Some(Level(2))", "None to Some(Level(3))", "Some(Level(1)) to None"];
        assert_eq!(notes(&loaded), expected);
        loaded.tick().unwrap();
        assert!(notes(&loaded).is_empty());
    }
}

#[test]
fn a_rebuild_queues_the_reactions_to_a_derived_output_as_the_tick_did() {
    let [mut sim, mut rebuilt] = [(); 2].map(|()| simulation!(level, train, cheer));
    let recording = sim.record(Vec::new(), Detail::Rebuild).unwrap();
    let [first, second] = [10, 20].map(|base| sim.spawn(Base(base)));
    sim.tick().unwrap();
    // The overwrite comes a step before the training.
    sim.overwrite(second, Base(40));
    sim.emit(first, Train(30));
    sim.tick().unwrap();

    History::open(&recording.finish().unwrap()[..]).unwrap().rebuild(&mut rebuilt).unwrap();
    assert_eq!(rebuilt.state_hash(), sim.state_hash());
    for sim in [&mut sim, &mut rebuilt] {
        sim.tick().unwrap();
        assert_eq!(notes(sim), ["Some(Level(1)) to Some(Level(3))", "Some(Level(2)) to Some(Level(4))"]);
    }
}

#[test]
fn a_derived_output_needs_serde_only_if_a_rule_reacts_to_its_mutations() {
    #[reducer(on = Mutation<MaxHealth>)]
    fn react() {}

    simulation!(max_health).save(SaveFormat::Binary).unwrap();
    let error = simulation!(max_health, react).save(SaveFormat::Binary).unwrap_err();
    assert!(matches!(&error, SaveError::NotSerializable(name) if name == "MaxHealth"), "{error}");
}
