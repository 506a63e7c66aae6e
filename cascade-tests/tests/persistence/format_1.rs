//! What a binary file of format 1 can tell about a changed type.
//!
//! In the fixtures, one entity has each of the types in `then`, and a dead one has a timer for tick 2.

use std::collections::BTreeSet;

use cascade::{Builder, SaveFormat, history::History, prelude::*};
use serde::{Deserialize, Serialize};

use crate::assert_says;

const SAVE: &[u8] = include_bytes!("fixtures/format-1-types.save");
const RECORDING: &[u8] = include_bytes!("fixtures/format-1-types.history");

const HOLDER: Entity = Entity::from_bits(1).unwrap();

#[cascade::feature]
#[rustfmt::skip]
mod then {
    use super::*;

    #[output] #[derive(Serialize, Deserialize)] pub struct Stats { hp: u8, mana: u8 }
    #[output] #[derive(Serialize, Deserialize)] pub struct Aliased { #[serde(alias = "health")] hp: u8, mana: u8 }
    #[output] #[derive(Debug, PartialEq, Serialize, Deserialize)] pub struct Keys(pub Vec<u8>);
    #[output] #[derive(Serialize, Deserialize)] pub enum Side { White, Black }
    #[output] #[derive(Serialize, Deserialize)] pub enum Item { #[serde(alias = "Blade")] Sword, Bow, Potion }
    #[output] #[derive(Serialize, Deserialize)] pub enum Tool { Axe, Saw }
    #[fact] #[derive(Serialize, Deserialize)] pub struct Ring;
}

#[cascade::schema(then)]
struct Then;

fn keeping_only(name: &str, builder: Builder) -> Simulation {
    let others = ["Stats", "Aliased", "Keys", "Side", "Item", "Tool", "Ring"].into_iter().filter(|&it| it != name);
    others.fold(builder, Builder::discard).build().unwrap()
}

/// Loads and rebuilds one type as it is declared here. Each gives `Ok` with how the value then prints,
/// or `Err` with a part of the message.
macro_rules! changes {
    ($($test:ident: $name:ident { $item:item } $expected:expr;)*) => {$(
        #[test]
        fn $test() {
            #[output] #[derive(Debug, Serialize, Deserialize)] $item
            #[cascade::schema($name)] struct Game;
            for is_save in [true, false] {
                let mut sim = keeping_only(stringify!($name), Simulation::builder(Game));
                let outcome = match is_save {
                    true => sim.load(SAVE).map_err(Into::into),
                    false => History::open(RECORDING).unwrap().rebuild(&mut sim),
                };
                let expected: Result<&str, &str> = $expected;
                match expected {
                    Ok(value) => assert_eq!(outcome.map(|()| format!("{:?}", sim.get::<$name>(HOLDER).unwrap())).unwrap(), value),
                    Err(reason) => assert_says(outcome, &[stringify!($name), reason]),
                }
            }
        }
    )*};
}

changes! {
    fields_can_be_reordered_added_and_renamed_under_an_alias:
        Stats { struct Stats { #[serde(alias = "mana")] magic: u8, #[serde(default)] luck: u8, hp: u8 } }
        Ok("Stats { magic: 2, luck: 0, hp: 7 }");
    a_removed_field_is_refused:
        Stats { struct Stats { hp: u8 } } Err("were `hp, mana`, and are `hp`");
    a_reordered_field_keeps_its_type:
        Stats { struct Stats { mana: i8, hp: u8 } } Err("format 1 cannot tell");
    an_alias_that_was_there_loads:
        Aliased { struct Aliased { #[serde(alias = "health")] hp: u8, mana: u8 } } Ok("Aliased { hp: 7, mana: 2 }");
    an_alias_does_not_become_a_field:
        Aliased { struct Aliased { #[serde(default)] mana: u8, health: u8, hp: u8 } } Err("were `health, hp, mana`");
    a_set_merges_no_items:
        Keys { struct Keys(BTreeSet<u8>); } Err("3 items would load as 2");
    variants_that_are_not_held_equally_often_are_not_swapped:
        Side { enum Side { Black, White } } Err("format 1 cannot tell");
    an_enum_with_an_alias_can_grow_at_its_end:
        Item { enum Item { #[serde(alias = "Blade")] Sword, Bow, Potion, Poison } } Ok("Potion");
    a_variant_that_is_inserted_after_an_alias_can_be_noticed:
        Item { enum Item { #[serde(alias = "Blade")] Sword, Axe, Bow, Potion } } Err("format 1 cannot tell");
    // The file is also that of an enum which had the alias, and has since gained a variant.
    an_alias_that_is_added_before_a_held_variant_is_refused:
        Tool { enum Tool { #[serde(alias = "Hatchet")] Axe, Saw } } Err("format 1 cannot tell");
}

#[test]
fn a_migration_from_the_old_declaration_reads_any_change() {
    #[output(version = 2)]
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Item {
        Poison,
        Potion,
    }
    #[cascade::schema(Item)]
    struct Game;

    let convert = |old| if let then::Item::Potion = old { Item::Potion } else { Item::Poison };
    let mut sim = keeping_only("Item", Simulation::builder(Game).migrate("Item", 1, convert));
    sim.load(SAVE).unwrap();
    assert_eq!(sim.get(HOLDER), Some(&Item::Potion));
}

#[test]
fn a_load_drops_the_timers_of_the_dead_and_a_rebuild_follows_its_recording() {
    let [mut loaded, mut rebuilt] = [(); 2].map(|()| Simulation::new(Then));
    loaded.load(SAVE).unwrap();
    assert_eq!((loaded.timer_count(), loaded.get(HOLDER)), (0, Some(&then::Keys(vec![2, 1, 2]))));
    (0..3).for_each(|_| _ = loaded.tick().unwrap());

    let mut history = History::open(RECORDING).unwrap();
    let counts = std::iter::from_fn(|| history.rebuild_tick(&mut rebuilt).unwrap().map(|_| rebuilt.timer_count()));
    assert_eq!(Vec::from_iter(counts), [1, 1, 0, 0]);
    assert_eq!(rebuilt.save(SaveFormat::Json).unwrap(), loaded.save(SaveFormat::Json).unwrap());
}
