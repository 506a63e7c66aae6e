//! Saves on disk, and the files that each version of the format has left.

use std::{fs, path::Path};

use cascade::{Relevance, SaveFormat, history::History, prelude::*};

use crate::{assert_says, game::*};

pub const BINARY: &[u8] = include_bytes!("fixtures/format-1.save");
pub const JSON: &str = include_str!("fixtures/format-1.json");
const RECORDING: &[u8] = include_bytes!("fixtures/format-1.history");

const HERO: Entity = Entity::from_bits(1).unwrap();
const TROLL: Entity = Entity::from_bits(2).unwrap();

fn loaded(save: impl AsRef<[u8]>) -> Simulation {
    let mut sim = new_game(0);
    sim.load(save.as_ref()).unwrap();
    sim
}

/// Both hold one game, which has something in every part of a save.
#[test]
fn the_saves_of_format_1_load() {
    for mut sim in [loaded(BINARY), loaded(JSON)] {
        assert_eq!((sim.tick_number(), sim.timer_count(), sim.get(TROLL)), (2, 1, Some(&Health(25))));
        assert_eq!(sim.relevance(HERO), Some(Relevance::Dormant));
        assert_eq!(sim.spawn(()).to_string(), "#3v1");
        sim.tick().unwrap();
        // The step that was held back is taken, and the queued input has put out the fuse.
        assert_eq!((sim.get::<Position>(HERO).unwrap().x, sim.timer_count()), (2.0, 0));
    }
}

#[test]
fn the_format_has_not_changed_without_a_new_version() {
    assert_eq!(loaded(JSON).save(SaveFormat::Binary).unwrap(), BINARY);
    assert_eq!(String::from_utf8(loaded(BINARY).save(SaveFormat::Json).unwrap()).unwrap(), JSON);
}

#[test]
fn the_recording_of_format_1_rebuilds_and_replays() {
    for follow in [History::rebuild, History::replay] {
        let mut sim = new_game(0);
        follow(&mut History::open(RECORDING).unwrap(), &mut sim).unwrap();
        assert_eq!((sim.tick_number(), sim.get(HERO), sim.is_alive(TROLL)), (6, Some(&Health(30)), false));
    }
    assert!(
        History::open(RECORDING).unwrap().flat_map(|tick| tick.unwrap().events).map(|event| event.entity).eq([TROLL])
    );
}

#[test]
fn the_example_in_the_guide_loads() {
    let guide = include_str!("../../../docs/saves.md");
    let (example, _) = guide.split_once("```json").unwrap().1.split_once("```").unwrap();
    assert_eq!(loaded(example).get(TROLL), Some(&Health(25)));
}

#[test]
fn json_loads_as_editors_and_tools_rewrite_it() {
    let with_sorted_keys = serde_json::from_str::<serde_json::Value>(JSON).unwrap().to_string();
    for text in [format!("\u{feff}{}", JSON.replace('\n', "\r\n")), format!("\n\t{JSON}\n\n"), with_sorted_keys] {
        assert_eq!(loaded(text).state_hash(), loaded(BINARY).state_hash());
    }
}

#[test]
fn a_value_edited_by_hand_is_loaded() {
    let sim = loaded(JSON.replace(r##""#1": 30"##, r##""#1": 45"##));
    assert_eq!(sim.get(HERO), Some(&Health(45)));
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

    loaded(JSON).save_to(&link, SaveFormat::Binary).unwrap();

    assert_eq!(std::io::read_to_string(reader).unwrap(), "the old save");
    assert_eq!((fs::read(&path).unwrap(), link.is_symlink()), (BINARY.to_vec(), true));
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o640);
}
