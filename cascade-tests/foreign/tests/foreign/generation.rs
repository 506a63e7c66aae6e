//! What writing the bindings refuses, and what their fingerprint tells apart.

use std::fs;

use cascade::{
    ffi::{Export, Library},
    prelude::*,
};
use serde::{Deserialize, Serialize};

/// The header, or the error's text.
fn header(describe: fn() -> Export) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    Library::new("game", describe).write_bindings(&folder).map_err(|error| error.to_string())?;
    Ok(fs::read_to_string(folder.path().join("C~/game.h")).unwrap())
}

/// The header of a game whose one output holds the last of these items.
macro_rules! header_with {
    ($field:ty; $($item:item)*) => {{
        $(#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)] $item)*

        #[output]
        #[derive(Serialize, Deserialize)]
        struct Holder {
            held: $field,
        }

        #[cascade::schema(Holder)]
        struct Game;

        header(|| Game.into())
    }};
}

#[track_caller]
fn assert_refused(header: Result<String, String>, [field, owner, reason]: [&str; 3]) {
    let error = header.map(drop).expect_err("it was not refused");
    let place = format!("cannot export `Holder`: in the field `{field}` of `");
    assert!(error.starts_with(&place) && error.contains(&format!("::{owner}`: {reason}")), "{error}");
}

#[test]
fn a_layout_that_depends_on_the_contents_is_refused() {
    const REASON: &str = "its layout depends on its contents";
    let untagged =
        header_with!(Vec<Card>; #[serde(untagged)] enum Cost { Gold(u8) } struct Card { id: u8, cost: Cost });
    assert_refused(untagged, ["cost", "Card", REASON]);
    let flattened = header_with!(Card; struct Cost { gold: u8 } struct Card { #[serde(flatten)] cost: Cost });
    assert_refused(flattened, ["held", "Holder", REASON]);
    let in_variant = header_with!(Card; #[serde(tag = "is")] enum Cost { Free } enum Card { Blank, Spell(u8, Cost) });
    assert_refused(in_variant, ["1", "Card::Spell", REASON]);
}

#[test]
fn a_type_that_holds_itself_outside_a_list_is_refused() {
    const REASON: &str = "a type can hold itself only in a list";
    assert_refused(header_with!(Link; struct Link { next: Option<Box<Link>> }), ["next", "Link", REASON]);
    let first_met_in_a_list =
        header_with!(A; struct A { many: Vec<B>, one: Option<B> } struct B { back: Option<Box<A>> });
    assert!(first_met_in_a_list.unwrap_err().contains(REASON));
}

#[test]
fn a_type_that_is_not_written_as_it_is_read_is_refused() {
    const REASON: &str = "serde does not write it as it reads it";
    let skipped = header_with!(Card; struct Card { id: u8, #[serde(skip_serializing)] cost: u8 });
    assert_refused(skipped, ["cost", "Card", REASON]);
    // Serde numbers the variants after a skipped one in two ways.
    let renumbered = header_with!(Card; enum Card { Blank, #[serde(skip)] #[expect(dead_code)] Hidden, Spell });
    assert!(renumbered.unwrap_err().contains(&format!("Card::Spell`: {REASON}")));
    let optional =
        header_with!(Card; struct Card { #[serde(skip_serializing_if = "Option::is_none")] cost: Option<u8> });
    assert!(optional.unwrap_err().contains("`skip_serializing_if` leaves out the field `cost`"));
}

#[test]
fn a_list_of_nothing_and_an_empty_enum_are_refused() {
    assert_refused(header_with!(Vec<Token>; struct Token;), ["held", "Holder", "the items of a list must hold"]);
    assert_refused(header_with!(Option<Never>; enum Never {}), ["held", "Holder", "an enum is empty"]);
}

#[test]
fn a_type_that_accepts_no_trial_value_is_refused() {
    fn long_name<'de, D: serde::Deserializer<'de>>(from: D) -> Result<String, D::Error> {
        let name = String::deserialize(from)?;
        if name.len() < 3 { Err(serde::de::Error::custom("too short")) } else { Ok(name) }
    }
    let checked = header_with!(Card; struct Card { #[serde(deserialize_with = "long_name")] name: String });
    assert_refused(checked, ["name", "Card", "too short"]);
}

#[test]
fn only_the_chosen_types_with_serde_are_exported() {
    #[output]
    struct Plain(u8);

    #[output]
    #[derive(Serialize, Deserialize)]
    struct Hidden(Vec<()>);

    #[output]
    #[derive(Serialize, Deserialize)]
    struct Shown(u8);

    #[cascade::schema(Plain, Hidden, Shown)]
    struct Game;

    let text = header(|| Export::new(Game).without::<Hidden>()).unwrap();
    assert_eq!(
        ["Plain", "Hidden", "Shown"].map(|name| text.contains(&format!("game_get_{name}("))),
        [false, false, true]
    );
    let stray = header(|| Export::new(Game).with::<u8>());
    assert_eq!(stray.unwrap_err(), "`u8` is not a fact, output or event of the exported schema");
}

#[test]
fn the_fingerprint_follows_the_names_types_and_order_of_fields_and_variants() {
    let headers = [
        header_with!(Card; struct Card { cost: u8, power: u8 }),
        header_with!(Card; struct Card { power: u8, cost: u8 }),
        header_with!(Card; struct Card { cost: i8, power: u8 }),
        header_with!(Card; enum Card { Spell, Trap }),
        header_with!(Card; enum Card { Trap, Spell }),
        header_with!(Card; struct Card { cost: u8, power: u8 }),
    ];
    let fingerprints = headers.map(|header| crate::calls::fingerprint_in(&header.unwrap()));
    let firsts = fingerprints.map(|it| fingerprints.iter().position(|&other| other == it).unwrap());
    assert_eq!(firsts, [0, 1, 2, 3, 4, 0]);
}

#[test]
fn a_file_that_cannot_be_written_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let error = zoo::LIBRARY.write_bindings(&file).unwrap_err().to_string();
    assert!(error.starts_with(&format!("cannot write {}", file.path().display())), "{error}");
}
