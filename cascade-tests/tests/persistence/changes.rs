//! What loads after a type has changed and its version has not, and what is said of the rest.

use std::collections::{BTreeMap, BTreeSet};

use cascade::{
    SaveFormat,
    history::{History, Level},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use crate::{FORMATS, assert_says};

/// Saves and records the values with the first `Saved`, and loads and rebuilds them with the second.
/// Each gives `Ok` with how the values then print, or `Err` with a part of the message.
macro_rules! changes {
    ($($test:ident: { $before:item $($old_part:item)* } [$($value:expr),*] { $after:item $($new_part:item)* } $expected:expr;)*) => {$(
        #[test]
        fn $test() {
            let (entities, saves, recording) = {
                #[output] #[derive(Serialize, Deserialize)] $before
                $(#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)] $old_part)*
                #[cascade::schema(Saved)] struct Game;
                let mut sim = Simulation::new(Game);
                let recording = sim.record(Vec::new(), Level::Rebuild).unwrap();
                let entities = [$(sim.spawn($value)),*];
                sim.tick().unwrap();
                (entities, FORMATS.map(|format| sim.save(format).unwrap()), recording.finish().unwrap())
            };
            #[output] #[derive(Debug, Serialize, Deserialize)] $after
            $(#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)] $new_part)*
            #[cascade::schema(Saved)] struct Game;
            for save in [Some(&saves[0]), Some(&saves[1]), None] {
                let mut sim = Simulation::new(Game);
                let outcome = match save {
                    Some(save) => sim.load(save).map_err(Into::into),
                    None => History::open(&recording[..]).unwrap().rebuild(&mut sim),
                };
                let expected: Result<&str, &str> = $expected;
                match expected {
                    Ok(values) => {
                        outcome.unwrap();
                        assert_eq!(format!("{:?}", entities.map(|entity| sim.get::<Saved>(entity).unwrap())), values);
                    }
                    Err(reason) => assert_says(outcome, &["`Saved`", "on #1", reason]),
                }
            }
        }
    )*};
}

changes! {
    reordered_variants_keep_their_sides:
        { enum Saved { White, Black } } [Saved::White, Saved::Black]
        { enum Saved { Black, White } } Ok("[White, Black]");
    a_variant_can_be_inserted_beside_an_alias:
        { enum Saved { #[serde(alias = "Blade")] Sword, Bow, Potion } } [Saved::Potion]
        { enum Saved { #[serde(alias = "Blade")] Sword, Bow, Poison, Potion } } Ok("[Potion]");
    a_variant_can_be_renamed_under_an_alias:
        { enum Saved { Blade(u8), Bow } } [Saved::Blade(3), Saved::Bow]
        { enum Saved { #[serde(alias = "Blade")] Sword(u8), Bow } } Ok("[Sword(3), Bow]");
    a_removed_variant_is_named:
        { enum Saved { Sword, Bow } } [Saved::Bow]
        { enum Saved { Sword } } Err("unknown variant `Bow`");
    a_catch_all_takes_no_removed_variant:
        { enum Saved { Sword, Bow } } [Saved::Bow]
        { enum Saved { Sword, #[serde(other)] Junk } } Err("unknown variant `Bow`");
    fields_can_be_reordered_widened_added_and_renamed_under_an_alias:
        { struct Saved { hp: u8, mana: u32 } } [Saved { hp: 7, mana: 2 }]
        { struct Saved { #[serde(alias = "mana")] magic: f32, hp: i128, pet: Option<Entity>, #[serde(default)] luck: u8 } }
        Ok("[Saved { magic: 2.0, hp: 7, pet: None, luck: 0 }]");
    an_added_field_needs_a_default:
        { struct Saved { hp: u8 } } [Saved { hp: 7 }]
        { struct Saved { hp: u8, luck: u8 } } Err("missing field `luck`");
    a_removed_field_is_named_at_any_depth:
        { struct Saved { bag: Vec<Item> } struct Item { weight: u8, worth: u8 } }
        [Saved { bag: vec![Item { weight: 1, worth: 0 }] }]
        { struct Saved { bag: Vec<Item> } struct Item { weight: u8 } } Err("in `bag[0].worth`: unknown field");
    a_number_is_not_cut:
        { struct Saved { gold: u32 } } [Saved { gold: 300 }]
        { struct Saved { gold: u8 } } Err("in `gold`: invalid value: integer `300`");
    a_number_keeps_its_sign:
        { struct Saved { gold: u128 } } [Saved { gold: u128::MAX }]
        { struct Saved { gold: i128 } } Err("in `gold`");
    a_float_is_not_rounded:
        { struct Saved { x: f64 } } [Saved { x: 0.1234567891234 }]
        { struct Saved { x: f32 } } Err("in `x`: 0.1234567891234 would load as 0.12345679");
    a_number_does_not_become_a_variant:
        { struct Saved { side: u32 } } [Saved { side: 1 }]
        { struct Saved { side: Side } enum Side { White, Black } } Err("in `side`: found 1");
    a_tuple_does_not_take_names_by_position:
        { struct Saved(u8, u8); } [Saved(1, 2)]
        { struct Saved { y: u8, x: u8 } } Err("expected named fields");
    reordered_tuple_fields_of_different_kinds_are_refused:
        { struct Saved(u32, f32); } [Saved(1, 2.0)]
        { struct Saved(f32, u32); } Err("in `[1]`");
    a_reordered_untagged_enum_drops_no_field:
        { #[serde(untagged)] enum Saved { Space { x: u8, z: u8 }, Line { x: u8 } } } [Saved::Space { x: 1, z: 2 }]
        { #[serde(untagged)] enum Saved { Line { x: u8 }, Space { x: u8, z: u8 } } } Err("in `z`");
    a_reordered_untagged_enum_makes_no_integer_a_float:
        { #[serde(untagged)] enum Saved { Count(u32), Weight(f32) } } [Saved::Count(3)]
        { #[serde(untagged)] enum Saved { Weight(f32), Count(u32) } } Err("3 would load as 3.0");
    an_untagged_enum_of_different_kinds_can_be_reordered:
        { #[serde(untagged)] enum Saved { Count(u32), Name(String) } } [Saved::Count(3)]
        { #[serde(untagged)] enum Saved { Name(String), Count(u32) } } Ok("[Count(3)]");
    a_tagged_enum_takes_an_integer_as_a_float:
        { #[serde(tag = "kind")] enum Saved { Walk { dx: u8 } } } [Saved::Walk { dx: 3 }]
        { #[serde(tag = "kind")] enum Saved { Walk { dx: f32 } } } Ok("[Walk { dx: 3.0 }]");
    a_set_merges_no_items:
        { struct Saved { keys: Vec<u8> } } [Saved { keys: vec![1, 2, 1] }]
        { struct Saved { keys: BTreeSet<u8> } } Err("in `keys`: 3 items would load as 2");
    a_set_and_a_map_follow_their_reordered_keys:
        { struct Saved(BTreeSet<Key>, BTreeMap<Key, u8>); enum Key { Old, Gold } }
        [Saved([Key::Old, Key::Gold].into(), [(Key::Old, 1), (Key::Gold, 2)].into())]
        { struct Saved(BTreeSet<Key>, BTreeMap<Key, u8>); enum Key { Gold, #[serde(alias = "Old")] Iron } }
        Ok("[Saved({Gold, Iron}, {Gold: 2, Iron: 1})]");
    a_map_merges_no_keys:
        { struct Saved(BTreeMap<Key, u8>); enum Key { Old, Iron } } [Saved([(Key::Old, 1), (Key::Iron, 1)].into())]
        { struct Saved(BTreeMap<Key, u8>); enum Key { #[serde(alias = "Old")] Iron } } Err("in `Old`");
    a_tagged_enum_drops_no_field:
        { #[serde(tag = "kind")] enum Saved { Hunt { reward: Option<u32> } } } [Saved::Hunt { reward: Some(500) }]
        { #[serde(tag = "kind")] enum Saved { Hunt { prize: Option<u32> } } } Err("in `reward`: unknown field");
    a_tagged_enum_takes_aliases_and_entities:
        { #[serde(tag = "kind")] enum Saved { Hunt { prey: Option<Entity> } } } [Saved::Hunt { prey: Some(Entity::GLOBAL) }]
        { #[serde(tag = "kind")] enum Saved { #[serde(alias = "Hunt")] Chase { #[serde(alias = "prey")] after: Option<Entity> } } }
        Ok("[Chase { after: Some(#global) }]");
    a_tagged_enum_names_the_field_that_does_not_fit:
        { #[serde(tag = "kind")] enum Saved { Hunt { days: u32, reward: u32, fee: u32 } } }
        [Saved::Hunt { days: 1, reward: 500, fee: 500 }]
        { #[serde(tag = "kind")] enum Saved { Hunt { days: u8, reward: u8, fee: u8 } } } Err("in `reward`: invalid value");
    an_alias_hides_no_rounding:
        { #[serde(tag = "kind")] enum Saved { Walk { dx: f64 } } } [Saved::Walk { dx: 0.1234567891234 }]
        { #[serde(tag = "kind")] enum Saved { Walk { #[serde(alias = "dx")] east: f32 } } } Err("in `dx`: 0.1234567891234 would");
    a_flattened_struct_drops_no_field:
        { struct Saved { #[serde(flatten)] stats: Stats } struct Stats { hp: u8, mana: u8 } }
        [Saved { stats: Stats { hp: 1, mana: 0 } }]
        { struct Saved { #[serde(flatten)] stats: Stats } struct Stats { hp: u8 } } Err("in `mana`: unknown field");
}

#[output]
#[derive(Serialize, Deserialize)]
struct Debts(BTreeMap<Entity, u8>);

#[cascade::schema(Debts)]
struct Ledger;

#[test]
fn a_key_that_is_repeated_in_any_spelling_is_refused() {
    let mut sim = Simulation::new(Ledger);
    let debtor = sim.spawn(Debts([(Entity::GLOBAL, 5)].into()));
    let save = String::from_utf8(sim.save(SaveFormat::Json).unwrap()).unwrap();
    let with = |debts: &str| save.replace(r##"{"#global":5}"##, debts).into_bytes();
    assert_says(sim.load(&with(r##"{"#1": 5, "#1": 5}"##)), &["`Debts`", "on #1", "in `#1`: the key is there twice"]);
    assert_says(sim.load(&with(r##"{"#1v0": 5, "#1": 5}"##)), &["in `#1v0`"]);
    sim.load(&with(r##"{"#1v0": 6, "#global": 5}"##)).unwrap();
    assert_eq!(sim.get::<Debts>(debtor).unwrap().0, [(debtor, 6), (Entity::GLOBAL, 5)].into());
}

#[test]
fn a_large_value_with_aliases_loads_in_one_pass() {
    let save = {
        #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        enum Tile {
            Dirt { depth: u8 },
        }
        #[output]
        #[derive(Serialize, Deserialize)]
        struct Ground(Vec<Tile>);
        #[cascade::schema(Ground)]
        struct Game;
        let ground = Ground(vec![Tile::Dirt { depth: 2 }; 20_000]);
        Simulation::builder(Game).global(ground).build().unwrap().save(SaveFormat::Binary).unwrap()
    };
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    enum Tile {
        #[serde(alias = "Dirt")]
        Soil {
            #[serde(alias = "depth")]
            layers: u8,
        },
    }
    #[output]
    #[derive(Serialize, Deserialize)]
    struct Ground(Vec<Tile>);
    #[cascade::schema(Ground)]
    struct Game;

    let mut sim = Simulation::new(Game);
    sim.load(&save).unwrap();
    assert_eq!(sim.get::<Ground>(Entity::GLOBAL).unwrap().0, vec![Tile::Soil { layers: 2 }; 20_000]);
}
