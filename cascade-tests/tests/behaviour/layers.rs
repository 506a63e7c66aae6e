//! The runtime's top-level modules import one way: each uses only those that `lib.rs` declares before it.

use std::{collections::BTreeMap, fs, path::Path};

const MOST_MODULES: usize = 12;

/// The words and signs of `source`, without its line comments.
fn tokens(source: &str) -> Vec<&str> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut tokens = Vec::new();
    for line in source.lines() {
        let mut rest = line.split("//").next().unwrap_or_default().trim_start();
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|letter| !is_word(letter)).unwrap_or(rest.len());
            let (token, after) = rest.split_at(word.max(first.len_utf8()));
            tokens.push(token);
            rest = after.trim_start();
        }
    }
    tokens
}

/// The first name of each path in the `use` tree or path with which `tokens` start.
fn first_names<'a>(tokens: &[&'a str]) -> Vec<&'a str> {
    let (mut names, mut depth, mut is_first) = (Vec::new(), 0, true);
    for &token in tokens {
        match token {
            "{" => depth += 1,
            "}" => depth -= 1,
            _ if is_first => names.push(token),
            _ => {}
        }
        is_first = depth == 1 && matches!(token, "{" | ",");
        if depth == 0 {
            break;
        }
    }
    names
}

struct Layers<'a> {
    order: Vec<&'a str>,
    /// The layer of each module of the root, and of each name that the root exports.
    homes: BTreeMap<&'a str, &'a str>,
}

impl<'a> Layers<'a> {
    fn declared_in(lib: &'a str) -> Self {
        let (tokens, mut order, mut homes) = (tokens(lib), Vec::new(), BTreeMap::new());
        let mut folder = None;
        for start in 0..tokens.len() {
            match tokens[start..] {
                // Modules that share a folder are one layer.
                ["path", "=", "\"", name, "/", ..] => folder = Some(name),
                // What the macros' expansions name belongs to no layer.
                ["mod", "__private", ";", ..] => {}
                ["mod", name, ";", ..] => {
                    let layer = folder.take().unwrap_or(name);
                    homes.insert(name, layer);
                    order.extend((!order.contains(&layer)).then_some(layer));
                }
                ["pub", "use", module, ":", ":", ref rest @ ..] if homes.contains_key(module) => {
                    let layer = homes[module];
                    let words = rest.iter().take_while(|&&token| token != ";");
                    let names = words.filter(|word| word.starts_with(char::is_alphabetic));
                    names.for_each(|&name| _ = homes.entry(name).or_insert(layer));
                }
                _ => {}
            }
        }
        Self { order, homes }
    }

    /// The names that `source`, a file of `layer`, takes from a later layer.
    fn upward_imports<'s>(&self, layer: &str, source: &'s str) -> Vec<&'s str> {
        let position = |layer: &str| self.order.iter().position(|&other| other == layer);
        let (tokens, own) = (tokens(source), position(layer).unwrap_or_else(|| panic!("`{layer}` is no layer")));
        let paths = (0..tokens.len()).filter_map(|start| tokens[start..].strip_prefix(&["crate", ":", ":"]));
        let names = paths.flat_map(first_names);
        names.filter(|name| self.homes.get(name).is_some_and(|home| position(home) > Some(own))).collect()
    }
}

/// Calls `visit` with each Rust file in or at `path`, except unit tests.
fn for_each_source(path: &Path, visit: &mut impl FnMut(&Path)) {
    if path.is_dir() {
        fs::read_dir(path).unwrap().for_each(|entry| for_each_source(&entry.unwrap().path(), visit));
    } else if path.extension().is_some_and(|extension| extension == "rs") && !path.ends_with("tests.rs") {
        visit(path);
    }
}

#[test]
fn each_layer_of_the_runtime_uses_only_those_before_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../cascade/src");
    let lib = fs::read_to_string(root.join("lib.rs")).unwrap();
    let (layers, mut mistakes) = (Layers::declared_in(&lib), Vec::new());
    assert!(layers.order.len() <= MOST_MODULES, "too many modules: {:?}", layers.order);
    assert_eq!(layers.upward_imports("base", "use crate::{Simulation, world::World};"), ["Simulation", "world"]);

    for_each_source(&root, &mut |file| {
        let place = file.strip_prefix(&root).unwrap();
        let layer = place.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        if !matches!(layer, "lib" | "private") {
            let source = fs::read_to_string(file).unwrap();
            let names = layers.upward_imports(layer, &source);
            mistakes.extend(names.iter().map(|name| format!("{} uses `{name}`", place.display())));
        }
    });
    assert!(mistakes.is_empty(), "these come from a later layer:\n{}", mistakes.join("\n"));
}

#[test]
fn an_import_from_a_later_layer_is_found_in_any_form() {
    let lib = r#"mod low; mod middle; mod high; #[path = "extras/top.rs"] pub mod top;
                 pub use high::inner::{Roof, Tile}; pub use low::Floor;"#;
    let layers = Layers::declared_in(lib);
    assert_eq!(layers.order, ["low", "middle", "high", "extras"]);
    for (source, found) in [
        ("use crate::high::Beam;", &["high"][..]),
        ("use crate::{\n Floor,\n low::{Plank, high},\n Tile,\n top::Flag,\n};", &["Tile", "top"]),
        ("fn roof() -> $crate::Roof {}", &["Roof"]),
        ("pub(crate) use crate::{low::Plank, middle::Wall}; // crate::Roof", &[]),
    ] {
        assert_eq!(layers.upward_imports("middle", source), found, "{source}");
    }
}
