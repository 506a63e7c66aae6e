//! Which values can be saved, and what is said of the others.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    marker::PhantomData,
};

use cascade::{Bundle, SaveError, SaveFormat, prelude::*};
use serde::{Deserialize, Serialize};
use types::*;

use crate::{FORMATS, assert_says};

#[cascade::feature]
mod types {
    use super::*;

    #[fact]
    pub struct Ping;

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Speed(pub Option<f64>);

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Cached(#[serde(skip)] pub u8, pub u8);

    #[output]
    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    pub enum Loose {
        Small(u8),
        Large(u32),
    }

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Grid(pub BTreeMap<(u8, u8), u8>);

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Rich(pub BTreeMap<Entity, u128>, pub ArrayVec<String, 2>, #[value(partial_eq)] pub f32);

    #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Link(pub Option<Box<Link>>);

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Chain(pub Link);

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Pose(pub glam::Vec3, pub glam::Quat);

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Tally(pub Vec<Option<()>>);

    #[output]
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    pub struct Sparse {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub target: Option<Entity>,
        pub speed: u8,
    }

    #[output]
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    pub struct Extremes(pub Option<Option<()>>, pub i128, pub u128, pub BTreeMap<i8, char>, pub f32);

    #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub enum Layer {
        Core,
        Around(Box<Layer>),
    }

    #[output]
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    pub struct Seen(#[value(partial_eq)] pub HashSet<Entity>, #[value(partial_eq)] pub HashMap<u32, f32>);

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Onion(pub Layer);

    #[output]
    #[derive(PartialEq, Serialize, Deserialize)]
    pub struct Lengths {
        pub numbers: Vec<i128>,
        pub text: String,
        /// Serde writes it as bytes.
        pub bytes: std::ffi::CString,
        pub list: Vec<bool>,
        pub map: BTreeMap<u32, ()>,
    }

    pub mod theirs {
        #[cascade::output(name = "theirs.Speed")]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct Speed(pub u8);

        #[cascade::fact]
        pub struct Grid;
    }
}

#[output]
#[derive(Serialize, Deserialize)]
struct Charge<Kind: Named, const N: usize>(Kind, PhantomData<Kind>)
where
    Kind: Clone + std::fmt::Debug + Eq + std::hash::Hash;

#[cascade::schema(types)]
struct Game;

#[cascade::schema(Charge<u8, 3>)]
struct Generic;

/// Saves one entity, and checks that a load gives the same save.
fn round_trip(bundle: impl Bundle, format: SaveFormat) -> Result<(Simulation, Entity), SaveError> {
    let (mut sim, mut loaded) = (Simulation::new(Game), Simulation::new(Game));
    let entity = sim.spawn(bundle);
    let save = sim.save(format)?;
    loaded.load(&save).expect("what is saved loads");
    assert_eq!(loaded.save(format)?, save);
    Ok((loaded, entity))
}

#[test]
fn an_input_without_serde_is_named_once_a_value_must_be_written() {
    let mut sim = Simulation::new(Game);
    let timer = sim.after(5, Entity::GLOBAL, Ping);
    assert_says(sim.save(SaveFormat::Binary), &["`Ping` cannot be saved", "derive"]);
    sim.cancel(timer);
    sim.emit(Entity::GLOBAL, Ping);
    assert_says(sim.save(SaveFormat::Json), &["`Ping` cannot be saved"]);
    sim.tick().unwrap();
    sim.save(SaveFormat::Binary).unwrap();
}

#[test]
fn a_timer_without_serde_blocks_no_save_once_its_entity_is_dead() {
    let mut sim = Simulation::new(Game);
    let bomb = sim.spawn(());
    sim.after(5, bomb, Ping);
    sim.destroy(bomb);
    sim.tick().unwrap();
    for format in FORMATS {
        let mut loaded = Simulation::new(Game);
        loaded.load(&sim.save(format).unwrap()).unwrap();
        assert_eq!(loaded.state_hash(), sim.state_hash());
    }
}

/// A binary value is not parsed while it is saved, so each way to write a part must be read here.
#[test]
fn numbers_and_lengths_of_every_width_come_back() {
    let near_powers = (0..127).flat_map(|bits| [-1, 0, 1].map(|offset| (1_i128 << bits) + offset));
    let numbers = Vec::from_iter(near_powers.flat_map(|number| [number, -number]));
    for length in [0, 15, 16, 31, 32, 255, 256, 65_535, 65_536] {
        let value = || Lengths {
            numbers: numbers.clone(),
            text: "x".repeat(length),
            bytes: std::ffi::CString::new(vec![7; length]).unwrap(),
            list: vec![length % 2 == 0; length],
            map: (0..length as u32).map(|key| (key, ())).collect(),
        };
        let (sim, entity) = round_trip(value(), SaveFormat::Binary).unwrap();
        assert!(sim.get(entity) == Some(&value()), "at {length}");
    }
}

#[test]
fn a_generic_type_is_saved_once_the_builder_names_it() {
    assert_says(Simulation::new(Generic).save(SaveFormat::Json), &[".saveable::<Charge<u8, 3>>()"]);
    let [mut sim, mut loaded] =
        [(); 2].map(|()| Simulation::builder(Generic).saveable::<Charge<u8, 3>>().build().unwrap());
    let entity = sim.spawn(Charge::<u8, 3>(9, PhantomData));
    let save = sim.save(SaveFormat::Json).unwrap();
    loaded.load(&save).unwrap();
    assert_eq!(loaded.get::<Charge<u8, 3>>(entity).unwrap().0, 9);
    assert!(String::from_utf8(save).unwrap().contains(r#""Charge<u8, 3>""#));
}

#[test]
fn every_finite_float_comes_back_bit_for_bit() {
    let mut rng = fastrand::Rng::with_seed(0);
    let random = std::iter::repeat_with(|| f64::from_bits(rng.u64(..))).filter(|speed| speed.is_finite()).take(300);
    for (speed, format) in
        random.chain([-0.0, f64::MAX, 5e-324]).flat_map(|speed| FORMATS.map(|format| (speed, format)))
    {
        let (sim, entity) = round_trip(Speed(Some(speed)), format).unwrap();
        assert_eq!(sim.get::<Speed>(entity).unwrap().0.map(f64::to_bits), Some(speed.to_bits()));
    }
}

#[test]
fn nan_and_infinity_are_kept_by_the_binary_form_and_refused_by_json() {
    for speed in [f64::NAN, f64::INFINITY] {
        round_trip(Speed(Some(speed)), SaveFormat::Binary).unwrap();
        assert_says(round_trip(Speed(Some(speed)), SaveFormat::Json), &["`Speed` of #1", "would load as Speed(None)"]);
    }
    round_trip(Rich(BTreeMap::new(), ArrayVec::new(), f32::NAN), SaveFormat::Binary).unwrap();
}

#[test]
fn a_skipped_field_is_refused_unless_it_loads_back_the_same() {
    for format in FORMATS {
        round_trip(Cached(0, 1), format).unwrap();
        assert_says(round_trip(Cached(5, 1), format), &["Cached(5, 1) would load as Cached(0, 1)"]);
    }
}

#[test]
fn an_untagged_enum_is_saved_only_where_it_can_be_told_apart() {
    for format in FORMATS {
        round_trip(Loose::Large(1000), format).unwrap();
        assert_says(round_trip(Loose::Large(1), format), &["`Loose`", "would load as Small(1)"]);
    }
}

#[test]
fn json_takes_entities_as_keys_but_no_tuples() {
    let map = BTreeMap::from([(Entity::GLOBAL, u128::MAX)]);
    for format in FORMATS {
        let (sim, entity) = round_trip(Rich(map.clone(), ["é\"\n".into(), String::new()].into(), 0.1), format).unwrap();
        assert_eq!(sim.get::<Rich>(entity).unwrap().0, map);
    }
    round_trip(Grid([((1, 2), 3)].into()), SaveFormat::Binary).unwrap();
    assert_says(round_trip(Grid([((1, 2), 3)].into()), SaveFormat::Json), &["`Grid`", "key must be a string"]);
}

#[test]
fn a_value_too_deep_to_load_is_not_saved() {
    let chain = |links| Chain((0..links).fold(Link(None), |link, _| Link(Some(Box::new(link)))));
    round_trip(chain(20), SaveFormat::Binary).unwrap();
    assert_says(round_trip(chain(200), SaveFormat::Binary), &["`Chain`", "nested too deeply"]);
    let onion = |layers| Onion((0..layers).fold(Layer::Core, |layer, _| Layer::Around(Box::new(layer))));
    for format in FORMATS {
        round_trip(onion(128), format).unwrap();
        assert_says(round_trip(onion(129), format), &["`Onion`", "nested too deeply"]);
    }
}

#[test]
fn a_field_that_is_left_out_while_it_is_none_is_saved() {
    for (format, target) in FORMATS.into_iter().flat_map(|format| [(format, None), (format, Some(Entity::GLOBAL))]) {
        let (sim, entity) = round_trip(Sparse { target, speed: 3 }, format).unwrap();
        assert_eq!(sim.get(entity), Some(&Sparse { target, speed: 3 }));
    }
}

#[test]
fn large_collections_without_an_order_come_back() {
    let seen = || Seen((1..5_000).filter_map(Entity::from_bits).collect(), (0..5_000).map(|it| (it, 0.1)).collect());
    for format in FORMATS {
        let mut sim = Simulation::new(Game);
        let entity = sim.spawn(seen());
        let save = sim.save(format).unwrap();
        sim.load(&save).unwrap();
        assert_eq!(sim.get(entity), Some(&seen()));
    }
}

#[test]
fn wide_integers_and_nested_options_come_back() {
    // By way of an `f64`, this float's digits would round to its neighbour.
    let extremes = |option| Extremes(option, i128::MIN, u128::MAX, [(-1, 'é')].into(), 7.038531e-26);
    let [binary, json] = FORMATS;
    for (option, format) in [(None, json), (None, binary), (Some(None), binary), (Some(Some(())), binary)] {
        let (sim, entity) = round_trip(extremes(option), format).unwrap();
        assert_eq!(sim.get(entity), Some(&extremes(option)));
    }
    assert_says(round_trip(extremes(Some(None)), json), &["would load as Extremes(None"]);
}

#[test]
fn two_saved_types_with_one_name_are_told_apart_by_a_pin() {
    let (sim, entity) = round_trip((Speed(None), theirs::Speed(4)), SaveFormat::Json).unwrap();
    assert_eq!(sim.get::<theirs::Speed>(entity).unwrap().0, 4);
}

#[test]
fn glam_types_are_saved() {
    for format in FORMATS {
        let (sim, entity) = round_trip(Pose(glam::Vec3::new(0.1, 2.0, -3.0), glam::Quat::IDENTITY), format).unwrap();
        assert_eq!(sim.get::<Pose>(entity).unwrap().0.x, 0.1);
    }
}

#[test]
fn an_error_shows_only_the_start_of_a_large_value() {
    let error = round_trip(Tally(vec![Some(()); 70_000]), SaveFormat::Json).unwrap_err();
    assert!(error.to_string().len() < 400);
}
