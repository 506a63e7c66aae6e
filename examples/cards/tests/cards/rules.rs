use std::{fs, path::Path};

use cards::{
    data::{Content, Piles},
    rules::{
        Cards,
        actions::{Action, start},
        health::Health,
        units::roster,
    },
};

use crate::cards;

/// The lines of a file or a folder, without blank ones, comments and imports.
fn length(path: &Path) -> usize {
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| length(&entry.unwrap().path())).sum();
    }
    let (text, mut is_in_import) = (fs::read_to_string(path).unwrap(), false);
    let is_code = |line: &&str| {
        let is_import = is_in_import || line.starts_with("use ");
        is_in_import = is_import && !line.ends_with(';');
        !(is_import || line.is_empty() || line.starts_with("//"))
    };
    text.lines().map(str::trim).filter(is_code).count()
}

#[test]
fn they_are_at_most_half_as_long_again_as_the_baseline() {
    let [ours, plain] = ["src/rules", "src/plain.rs"].map(|path| length(Path::new(path)));
    assert!(plain == 242 && 2 * ours <= 3 * plain, "{ours} lines against {plain}");
}

#[test]
fn they_draw_no_lint() {
    assert_eq!(Vec::from_iter(Cards::SCHEMA.lints().into_iter().map(|lint| lint.to_string())), [""; 0]);
}

#[test]
fn why_leads_from_the_last_wound_back_to_the_card() {
    let content = Content::load();
    let piles = Piles { hand: cards(&content, &["strike"]), ..Piles::default() };
    let (mut sim, hero) = start(Cards, &content, piles, &["bomb", "worm"]);
    let [bomb, worm] = [1, 2].map(|place| roster(sim.state())[place].unit);
    sim.set_tracing(true);
    sim.emit(hero, Action::Play(0, bomb));
    sim.tick().unwrap();

    let why = sim.why::<Health>(worm).unwrap().to_string();
    let mut rest = &why[..];
    for part in ["Wound(2", "explode", "Dying", "Attack(6", "Play(0", "from the host"] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in its place in:\n{why}")).1;
    }
}
