//! The state hash tells apart all that decides later ticks, and nothing else.

use std::collections::{BTreeSet, HashSet};

use cascade::{Builder, Refusal, Relevance, TickOptions, prelude::*};
use cascade_tests::{assert_mentions, schema, simulation};

#[fact]
struct Rename(String);

#[fact]
struct Poke(u8);

#[output]
struct Name(String);

#[output]
struct Body {
    mass: f32,
    limbs: Vec<u16>,
    size: usize,
    friend: Option<Entity>,
}

#[committer]
fn rename(name: &Rename) -> Name {
    Name(name.0.clone())
}

fn zoo() -> Builder {
    Simulation::builder(schema!(rename, Body, Poke))
}

fn hash_after(builder: Builder, edit: impl FnOnce(&mut Simulation, Entity)) -> u64 {
    let mut sim = builder.build().unwrap();
    let cat = sim.spawn(Name("cat".into()));
    sim.tick().unwrap();
    edit(&mut sim, cat);
    sim.state_hash().unwrap()
}

fn name_and_tick(sim: &mut Simulation, entity: Entity, name: &str) {
    sim.emit(entity, Rename(name.into()));
    sim.tick().unwrap();
}

fn do_a_bit_of_everything(sim: &mut Simulation, cat: Entity) {
    let dog = sim.spawn(Body { mass: 1.5, limbs: vec![1, 2], size: 3, friend: Some(cat) });
    sim.set_relevance(dog, Relevance::Visible(2));
    sim.after(5, dog, Poke(1));
    sim.destroy(cat);
    name_and_tick(sim, dog, "dog");
    sim.emit(dog, Poke(2));
    sim.emit(dog, Rename("rex".into()));
    sim.emit(dog, Poke(3));
}

#[test]
fn the_hash_is_the_same_on_every_platform() {
    assert_eq!(hash_after(zoo().seed(7), do_a_bit_of_everything), 12_828_152_411_518_871_268);
}

#[test]
fn each_difference_that_matters_changes_the_hash() {
    let edits: &[fn(&mut Simulation, Entity)] = &[
        |_, _| {},
        |sim, _| _ = sim.tick().unwrap(),
        |sim, cat| name_and_tick(sim, cat, "tom"),
        |sim, _| name_and_tick(sim, Entity::GLOBAL, "tom"),
        |sim, _| _ = sim.spawn(()),
        |sim, _| _ = sim.spawn(Name("cat".into())),
        |sim, cat| sim.set_relevance(cat, Relevance::Dormant),
        |sim, cat| sim.set_relevance(cat, Relevance::Hidden(1)),
        |sim, cat| sim.emit(cat, Poke(1)),
        |sim, cat| sim.emit(cat, Poke(2)),
        |sim, _| sim.emit(Entity::GLOBAL, Poke(1)),
        |sim, cat| sim.emit_all([(cat, Poke(1)), (cat, Poke(2))]),
        |sim, cat| sim.emit_all([(cat, Poke(2)), (cat, Poke(1))]),
        |sim, cat| sim.destroy(cat),
        |sim, cat| _ = sim.after(1, cat, Poke(1)),
        |sim, cat| _ = sim.after(2, cat, Poke(1)),
        |sim, cat| _ = sim.after(2, cat, Poke(2)),
        |sim, _| _ = sim.after(2, Entity::GLOBAL, Poke(1)),
        // The next handle differs.
        |sim, cat| {
            let timer = sim.after(2, cat, Poke(1));
            sim.cancel(timer);
        },
        |sim, _| {
            let fly = sim.spawn(());
            sim.destroy(fly);
            sim.tick().unwrap();
        },
    ];
    let mut hashes = HashSet::from([hash_after(zoo().seed(1), |_, _| {})]);
    for (number, edit) in edits.iter().enumerate() {
        assert!(hashes.insert(hash_after(zoo(), edit)), "edit {number} gives the hash of an earlier one");
    }
}

#[test]
fn registration_order_idle_types_middleware_and_watchers_leave_it_alone() {
    #[output]
    struct Aardvark;

    let expected = hash_after(zoo(), do_a_bit_of_everything);
    let reordered = Simulation::builder(schema!(Aardvark, Poke, Body, rename));
    assert_eq!(hash_after(reordered, do_a_bit_of_everything), expected);
    assert_eq!(hash_after(zoo().middleware(|input, next| next.pass(input)), do_a_bit_of_everything), expected);
    let watched = hash_after(zoo(), |sim, cat| {
        let _watchers = (sim.state_hash(), sim.snapshot(), sim.subscribe::<Name>());
        do_a_bit_of_everything(sim, cat);
    });
    assert_eq!(watched, expected);
}

#[test]
fn the_way_to_a_state_leaves_it_alone() {
    let by_way_of =
        |name| hash_after(zoo(), |sim, cat| [name, "tom"].into_iter().for_each(|name| name_and_tick(sim, cat, name)));
    assert_eq!(by_way_of("tom"), by_way_of("felix"));
}

#[test]
fn floats_that_a_rule_can_tell_apart_hash_apart() {
    let of = |mass| hash_after(zoo(), |sim, _| _ = sim.spawn(Body { mass, limbs: vec![], size: 0, friend: None }));
    let masses = [0.0, -0.0, f32::NAN, -f32::NAN, f32::from_bits(f32::NAN.to_bits() + 1)];
    assert_eq!(HashSet::from(masses.map(of)).len(), masses.len());
}

#[test]
fn outputs_that_share_a_name_hash_apart() {
    #[output(name = "Name")]
    struct Nickname(String);

    let both = || Simulation::builder(schema!(rename, Nickname));
    assert_ne!(
        hash_after(both(), |sim, _| _ = sim.spawn(Name("tom".into()))),
        hash_after(both(), |sim, _| _ = sim.spawn(Nickname("tom".into())))
    );
}

/// The hash of a world with one output, which has these fields.
macro_rules! hash_of {
    ($($type:ty: $value:expr),*) => {{
        #[output]
        struct Sample($($type),*);
        let mut sim = simulation!(Sample);
        sim.spawn(Sample($($value),*));
        sim.state_hash().unwrap()
    }};
}

#[test]
fn texts_variants_and_lists_are_hashed_as_numbers_of_our_own() {
    #[derive(Clone, Debug, Value)]
    #[repr(i8)]
    enum Suit {
        _Clubs = 7,
        Hearts(i8) = -3,
    }

    assert_eq!(hash_of!(String: "ab".into()), hash_of!(u64: 0x01_61_62, u64: 0xff));
    assert_eq!(hash_of!(Suit: Suit::Hearts(-1)), hash_of!(u64: 1, u64: 0xff));
    assert_eq!(hash_of!(Vec<usize>: vec![5, 6]), hash_of!(u64: 2, u64: 5, u64: 6));
    assert_eq!(hash_of!(BTreeSet<Option<char>>: [None, Some('a')].into()), hash_of!(u64: 2, u64: 0, u64: 1, u64: 0x61));
}

/// `isize` is one of the two, depending on the platform.
#[test]
fn a_derived_hash_of_a_list_does_not_depend_on_the_width_of_its_items() {
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    struct Path<T>(Vec<T>);

    assert_eq!(hash_of!(Path<i32>: Path(vec![-1, 2, 3])), hash_of!(Path<i64>: Path(vec![-1, 2, 3])));
    assert_ne!(hash_of!(Path<i32>: Path(vec![-1, 2, 3])), hash_of!(Path<i32>: Path(vec![-1, 2, 4])));
}

#[test]
fn a_value_without_a_hash_is_named_for_as_long_as_it_exists() {
    #[derive(Clone, Debug, PartialEq)]
    struct Foreign;

    #[output]
    struct Skin(#[value(partial_eq)] Foreign);

    #[fact]
    struct Paint(#[value(partial_eq)] Foreign);

    let mut sim = simulation!(Skin, Paint);
    sim.state_hash().unwrap();
    let snake = sim.spawn(Skin(Foreign));
    assert_mentions(sim.state_hash().unwrap_err(), &["`Skin`", "partial_eq"]);
    sim.destroy(snake);
    sim.tick().unwrap();

    let timer = sim.after(9, Entity::GLOBAL, Paint(Foreign));
    assert_eq!(sim.state_hash(), Err(Refusal::Unhashable("Paint".into())));
    sim.cancel(timer);
    sim.emit(Entity::GLOBAL, Paint(Foreign));
    assert_eq!(sim.state_hash(), Err(Refusal::Unhashable("Paint".into())));
    sim.tick().unwrap();
    sim.state_hash().unwrap();
}

#[test]
fn a_tick_that_has_begun_has_no_hash_and_no_snapshot() {
    let mut sim = zoo().build().unwrap();
    sim.emit_all(["a", "b"].map(|name| (Entity::GLOBAL, Rename(name.into()))));
    sim.tick_with(&TickOptions::new().work_budget(1)).unwrap();
    assert_eq!((sim.state_hash().err(), sim.snapshot().err()), (Some(Refusal::Unfinished), Some(Refusal::Unfinished)));
    sim.tick().unwrap_err();
    assert_eq!(sim.state_hash(), Err(Refusal::Unfinished));
    sim.tick().unwrap();
    sim.state_hash().unwrap();
}
