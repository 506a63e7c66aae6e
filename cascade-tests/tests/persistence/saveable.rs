//! The first save checks the whole schema, and an output can stay out of saves.

use cascade::{
    SaveFormat,
    history::{History, Level},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use crate::{FORMATS, assert_says};

#[output]
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Gold(u8);

#[test]
fn an_output_without_serde_is_named_before_any_entity_has_it() {
    #[output]
    struct Curse;
    #[cascade::schema(Gold, Curse)]
    struct Game;

    let mut sim = Simulation::new(Game);
    for format in FORMATS {
        assert_says(sim.save(format), &["`Curse` cannot be saved", "derive", "`#[output(unsaved)]`"]);
    }
    assert_says(sim.record(Vec::new(), Level::Rebuild), &["`Curse` cannot be saved"]);
}

#[test]
fn a_fact_without_serde_is_named_before_a_rule_sets_a_timer_for_it() {
    #[fact]
    struct Light;
    #[fact]
    struct Explode;
    #[reducer(on = Light)]
    fn light(bomb: Entity, later: Later<Explode>) {
        later.after(3, bomb, Explode);
    }
    #[cascade::schema(light)]
    struct Game;

    assert_says(Simulation::new(Game).save(SaveFormat::Binary), &["`Explode` cannot be saved"]);
}

#[test]
fn two_outputs_with_one_name_are_named_before_any_entity_has_them() {
    #[output(name = "Gold")]
    #[derive(Serialize, Deserialize)]
    struct Coins(u8);
    #[cascade::schema(Gold, Coins)]
    struct Game;

    assert_says(Simulation::new(Game).save(SaveFormat::Binary), &["saveable::Gold", "saveable::Coins", "name = "]);
}

#[test]
fn an_unsaved_output_and_its_reactions_stay_out_of_a_save() {
    #[output(unsaved)]
    struct Sprite;
    #[reducer(on = Mutation<Sprite>)]
    fn watch(_: &Mutation<Sprite>) -> Destroy {
        Destroy
    }
    #[cascade::schema(Gold, watch)]
    struct Game;

    for format in FORMATS {
        let (mut sim, mut loaded) = (Simulation::new(Game), Simulation::new(Game));
        let hero = sim.spawn((Gold(3), Sprite));
        sim.tick().unwrap();
        loaded.load(&sim.save(format).unwrap()).unwrap();
        loaded.tick().unwrap();
        assert_eq!((loaded.get(hero), loaded.state().has::<Sprite>(hero)), (Some(&Gold(3)), false));
    }
}

#[output(unsaved)]
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Route(u8);

#[output(requires = Route)]
#[derive(Serialize, Deserialize)]
struct Goal(u8);

#[cascade::schema(Goal, Route)]
struct Journey;

#[test]
fn an_unsaved_output_that_is_required_needs_a_fill() {
    assert_says(Simulation::new(Journey).save(SaveFormat::Json), &["`Goal` requires `Route`", ".fill::<Route>("]);

    let plan = |entity: Entity, state: State<'_>| Route(state.get::<Goal>(entity).unwrap().0 * 2);
    let mut sim = Simulation::builder(Journey).fill(plan).build().unwrap();
    let walker = sim.spawn((Goal(4), Route(0)));
    let save = sim.save(SaveFormat::Binary).unwrap();
    sim.load(&save).unwrap();
    assert_eq!(sim.get(walker), Some(&Route(8)));
}

#[test]
fn a_recording_holds_unsaved_outputs_too() {
    let new_game = || Simulation::builder(Journey).fill(|_, _| Route(0)).build().unwrap();
    let mut sim = new_game();
    let first = sim.spawn(Route(1));
    let recording = sim.record(Vec::new(), Level::Replay).unwrap();
    let second = sim.spawn(Route(2));
    sim.tick().unwrap();
    let bytes = recording.finish().unwrap();
    for follow in [History::rebuild, History::replay] {
        let mut again = new_game();
        follow(&mut History::open(&bytes[..]).unwrap(), &mut again).unwrap();
        assert_eq!((again.get(first), again.get(second)), (Some(&Route(1)), Some(&Route(2))));
    }
}
