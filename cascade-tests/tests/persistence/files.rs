//! Saves on disk, and the files that each version of the format has left.

use std::{fs, path::Path};

use cascade::{Admission, Relevance, SaveFormat, TickOptions, prelude::*};

use crate::{assert_says, game::*};

pub const BINARY: &[u8] = include_bytes!("fixtures/format-1.save");
pub const JSON: &str = include_str!("fixtures/format-1.json");

/// The game in the fixtures. It has something in every part of a save.
fn fixture_game() -> Simulation {
    let mut sim = new_game(7);
    let hero = sim.spawn((Health(30), Position { x: 0.5, y: -2.0 }, Badge(1)));
    let (troll, rat) = (sim.spawn((Health(50), Badge(2))), sim.spawn(Health(1)));
    let bat = sim.spawn(());
    [hero, troll, rat].into_iter().for_each(|entity| sim.set_relevance(entity, Relevance::Dormant));
    sim.tick().unwrap();
    sim.emit(troll, Damage(25));
    sim.emit(hero, Act::Walk { dx: 1.5 });
    sim.destroy(rat);
    sim.destroy(bat);
    sim.tick_with(&TickOptions::new().input_budget(1, Admission::Fifo)).unwrap();
    let timer = sim.after(3, hero, Explode(troll));
    let bomb = sim.spawn(Fuse(timer));
    sim.emit(bomb, Act::Defuse);
    sim
}

#[test]
fn the_files_of_format_1_load() {
    for save in [BINARY, JSON.as_bytes()] {
        let mut sim = new_game(0);
        sim.load(save).unwrap();
        assert_eq!(sim.state_hash(), fixture_game().state_hash());
    }
}

#[test]
fn the_format_has_not_changed_without_a_new_version() {
    let mut sim = fixture_game();
    assert_eq!(sim.save(SaveFormat::Binary).unwrap(), BINARY);
    assert_eq!(String::from_utf8(sim.save(SaveFormat::Json).unwrap()).unwrap(), JSON);
}

#[test]
fn json_loads_as_editors_and_tools_rewrite_it() {
    let with_sorted_keys = serde_json::from_str::<serde_json::Value>(JSON).unwrap().to_string();
    for text in [format!("\u{feff}{}", JSON.replace('\n', "\r\n")), format!("\n\t{JSON}\n\n"), with_sorted_keys] {
        let mut sim = new_game(0);
        sim.load(text.as_bytes()).unwrap();
        assert_eq!(sim.state_hash(), fixture_game().state_hash());
    }
}

#[test]
fn a_value_edited_by_hand_is_loaded() {
    let mut sim = new_game(0);
    sim.load(JSON.replace(r##""#1": 30"##, r##""#1": 45"##).as_bytes()).unwrap();
    assert_eq!(sim.get(Entity::from_bits(1).unwrap()), Some(&Health(45)));
}

fn names_in(folder: &Path) -> Vec<String> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn saving_to_a_path_replaces_the_file_and_leaves_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut sim, mut loaded) = (folder.path().join("slot"), played(1, 10), new_game(0));
    new_game(0).save_to(&path, SaveFormat::Json).unwrap();
    sim.save_to(&path, SaveFormat::Binary).unwrap();
    loaded.load_from(&path).unwrap();
    assert_eq!(loaded.state_hash(), sim.state_hash());
    assert_eq!(names_in(folder.path()), ["slot"]);
}

#[test]
fn a_save_that_fails_leaves_the_folder_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut sim) = (folder.path().join("slot"), new_game(0));
    fs::create_dir(&path).unwrap();
    assert_says(sim.save_to(&path, SaveFormat::Json), &["slot"]);
    assert_eq!(names_in(folder.path()), ["slot"]);

    let path = path.join("old");
    assert_says(sim.load_from(&path), &["old"]);
    fs::write(&path, "the old save").unwrap();
    sim.spawn(Position { x: f32::NAN, y: 0.0 });
    assert_says(sim.save_to(&path, SaveFormat::Json), &["`Position`"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), "the old save");
}

#[test]
#[cfg(unix)]
fn the_old_file_is_never_written_into_and_passes_on_its_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (path, link) = (folder.path().join("slot"), folder.path().join("latest"));
    fs::write(&path, "the old save").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&path, &link).unwrap();
    let reader = fs::File::open(&path).unwrap();

    fixture_game().save_to(&link, SaveFormat::Binary).unwrap();

    assert_eq!(std::io::read_to_string(reader).unwrap(), "the old save");
    assert_eq!((fs::read(&path).unwrap(), link.is_symlink()), (BINARY.to_vec(), true));
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o640);
}
