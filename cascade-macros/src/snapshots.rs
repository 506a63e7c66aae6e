//! Checks the expansions in `snapshots/` and in `docs/expansion.md`.
//!
//! `UPDATE_EXPECT=1 cargo test -p cascade-macros` rewrites the snapshots.

use std::{fs, path::Path};

use expect_test::expect_file;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{File, Item, ItemMacro, Meta};

use crate::{
    data::{self, Kind},
    feature,
    rule::{self, Attribute},
    scan, schema,
};

const DIVIDER: &str = "\n// expands to\n\n";
const LINES_ON_A_SCREEN: usize = 60;

/// Expands the macro with which `source` starts, as the compiler would.
fn expand(source: &str) -> String {
    let expansion = match syn::parse_str(source).expect("one item") {
        Item::Macro(ItemMacro { mac, .. }) => feature::register(mac.tokens),
        item => {
            let tokens = scan::tokens(item.into_token_stream());
            let (attribute, item) = tokens.split_at(2);
            expand_attribute(scan::attribute(attribute).expect("an attribute"), quote!(#(#item)*))
        }
    };
    let mut file: File = syn::parse2(expansion).expect("an expansion is a list of items");
    // Imitates what the compiler does with a rule's `#[followed_by(..)]`.
    if let [Item::Fn(_), Item::Enum(carrier)] = &mut file.items[..] {
        let descriptor = carrier.attrs.remove(0).parse_args().expect("one item");
        file.items.push(descriptor);
    }
    prettyplease::unparse(&file)
}

fn expand_attribute(attribute: TokenStream, item: TokenStream) -> TokenStream {
    let options = match syn::parse2(attribute.clone()) {
        Ok(Meta::List(list)) => list.tokens,
        _ => TokenStream::new(),
    };
    let describe = |kind| {
        let forwarded = data::forward(kind, options.clone(), item.clone());
        [forwarded.clone(), data::describe(forwarded)].into_iter().collect()
    };
    match (scan::attribute_name(attribute).as_str(), options.to_string().as_str()) {
        ("fact", _) => describe(Kind::Fact),
        ("output", _) => describe(Kind::Output),
        ("event", _) => describe(Kind::Event),
        ("reducer", _) => rule::expand(Attribute::Reducer, options, item),
        ("reduce_when", _) => rule::expand(Attribute::Join, options, item),
        ("reduce_batch_when", _) => rule::expand(Attribute::Batch, options, item),
        ("modifier", _) => rule::expand(Attribute::Modifier, options, item),
        ("veto", _) => rule::expand(Attribute::Veto, options, item),
        ("committer", _) => rule::expand(Attribute::Committer, options, item),
        ("derived", _) => rule::expand(Attribute::Derived, options, item),
        ("invariant", _) => rule::expand(Attribute::Invariant, options, item),
        ("feature", _) => feature::expand(options, item),
        ("schema", _) => schema::expand(options, item),
        ("derive", "Value") => data::derive_value(item),
        ("derive", "Named") => data::derive_named(item),
        (name, _) => panic!("`{name}` is no macro of this crate"),
    }
}

#[test]
fn each_expansion_matches_its_snapshot_and_fits_on_a_screen() {
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshots")).unwrap() {
        let path = entry.unwrap().path();
        let snapshot = fs::read_to_string(&path).unwrap();
        let source = snapshot.split_once(DIVIDER).map_or(&*snapshot, |(source, _)| source);
        let expansion = expand(source);
        expect_file![&path].assert_eq(&format!("{source}{DIVIDER}{expansion}"));
        assert!(expansion.lines().count() <= LINES_ON_A_SCREEN, "{} is too long", path.display());
    }
}

#[test]
fn the_guide_shows_the_whole_expansion_of_its_example() {
    let guide = include_str!("../../docs/expansion.md");
    let mut blocks = guide.split("```rust\n").skip(1).map(|rest| rest.split_once("```").expect("a closed block").0);
    let example = blocks.next().expect("an example");
    assert_eq!(blocks.collect::<String>(), expand(example));
}
