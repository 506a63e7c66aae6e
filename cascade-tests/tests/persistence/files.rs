//! Saves on disk, and the files that each version of the format has left.

use std::{fs, path::Path};

use cascade::{
    Relevance, SaveFormat,
    history::{History, Level},
    prelude::*,
};

use crate::{assert_says, game::*};

pub const BINARY: &[u8] = include_bytes!("fixtures/format-2-late.save");
pub const JSON: &str = include_str!("fixtures/format-2-late.json");
const RECORDING: &[u8] = include_bytes!("fixtures/format-2.history");

/// These have their waiting input as `held`.
const BINARY_HELD: &[u8] = include_bytes!("fixtures/format-2.save");
const JSON_HELD: &str = include_str!("fixtures/format-2.json");

const BINARY_1: &[u8] = include_bytes!("fixtures/format-1.save");
const JSON_1: &str = include_str!("fixtures/format-1.json");
const RECORDING_1: &[u8] = include_bytes!("fixtures/format-1.history");

const HERO: Entity = Entity::from_bits(1).unwrap();
const TROLL: Entity = Entity::from_bits(2).unwrap();

fn loaded(save: impl AsRef<[u8]>) -> Simulation {
    let mut sim = new_game(0);
    sim.load(save.as_ref()).unwrap();
    sim
}

/// All hold one game, which has something in every part of a save.
#[test]
fn the_saves_of_each_format_load() {
    for mut sim in [BINARY, BINARY_HELD, BINARY_1].map(loaded).into_iter().chain([JSON, JSON_HELD, JSON_1].map(loaded))
    {
        assert_eq!((sim.tick_number(), sim.timer_count(), sim.get(TROLL)), (2, 1, Some(&Health(25))));
        assert_eq!(sim.relevance(HERO), Some(Relevance::Dormant));
        assert_eq!(sim.spawn(()).to_string(), "#3v1");
        sim.tick().unwrap();
        // The step that was held back is taken, and the queued input has put out the fuse.
        assert_eq!((sim.get::<Position>(HERO).unwrap().x, sim.timer_count()), (2.0, 0));
    }
}

/// `BLESS=1` writes the current format's fixtures again, from those of format 1.
#[test]
fn the_format_has_not_changed_without_a_new_version() {
    let (mut sim, mut history) = (new_game(0), History::open(RECORDING_1).unwrap());
    // A replay that is recorded is the same game. Its hashes are today's, which the old need not be.
    let mut replay_tick = |sim: &mut Simulation| !matches!(history.replay_tick(sim), Ok(None));
    let recording = sim.record(Vec::new(), Level::Replay).unwrap();
    while replay_tick(&mut sim) {}
    // The fixture is older than the frame with the fingerprint, which follows the header.
    let mut recording = recording.finish().unwrap();
    let frame = Vec::from_iter(recording.splice(12..12 + 16 + usize::from(recording[12]), []));
    assert_eq!(frame[12], 3, "it is the fourth kind of frame");
    let files = [
        ("-late.save", BINARY, loaded(JSON_1).save(SaveFormat::Binary).unwrap()),
        ("-late.json", JSON.as_bytes(), loaded(BINARY_1).save(SaveFormat::Json).unwrap()),
        (".history", RECORDING, recording),
    ];
    for (ending, fixture, written) in files {
        if std::env::var_os("BLESS").is_some() {
            fs::write(format!("tests/persistence/fixtures/format-2{ending}"), written).unwrap();
        } else {
            assert!(written == fixture, "format-2{ending} differs");
        }
    }
}

#[test]
fn the_recordings_of_each_format_rebuild_and_replay() {
    let ends = [RECORDING, RECORDING_1].map(|recording| {
        let events = History::open(recording).unwrap().flat_map(|tick| tick.unwrap().events);
        assert!(events.map(|event| event.entity).eq([TROLL]));
        [History::rebuild, History::replay].map(|follow| {
            let mut sim = new_game(0);
            follow(&mut History::open(recording).unwrap(), &mut sim).unwrap();
            assert_eq!((sim.tick_number(), sim.get(HERO), sim.is_alive(TROLL)), (6, Some(&Health(30)), false));
            without_inputs(&mut sim)
        })
    });
    assert_eq!(ends[0], ends[1]);
}

#[test]
fn a_new_recording_has_the_fingerprint_of_its_schema_and_an_old_one_has_none() {
    let new = new_game(0).record(Vec::new(), Level::Audit).unwrap().finish().unwrap();
    let fingerprints = [&new, RECORDING, RECORDING_1].map(|bytes| History::open(bytes).unwrap().fingerprint());
    assert_eq!(fingerprints, [Some(Game::SCHEMA.fingerprint()), None, None]);
}

#[test]
fn a_binary_save_of_format_1_is_checked_against_its_layouts() {
    #[derive(serde::Deserialize)]
    struct Renamed {
        x: f32,
        z: f32,
    }
    #[derive(serde::Deserialize)]
    struct Signed(i32);

    let load = |builder: cascade::Builder| builder.build().unwrap().load(BINARY_1);
    let builder = || Simulation::builder(Game);
    assert_says(
        load(builder().migrate("Position", 1, |Renamed { x, z }| Position { x, y: z })),
        &["`Position`", "were `x, y`, and are `x, z`"],
    );
    assert_says(load(builder().migrate("Health", 1, |Signed(now)| Health(now as u32))), &["`Health`", "has changed"]);
    let mut sim = builder().migrate("Health", 1, |Health(now)| Health(now + 1)).build().unwrap();
    sim.load(BINARY_1).unwrap();
    assert_eq!(sim.get(TROLL), Some(&Health(26)));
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

#[test]
#[cfg(unix)]
fn links_to_a_file_that_does_not_exist_yet_stay_links() {
    use std::os::unix::fs::symlink;

    let folder = tempfile::tempdir().unwrap();
    let [latest, current, astray, circle] = ["latest", "current", "astray", "circle"].map(|it| folder.path().join(it));
    fs::create_dir(folder.path().join("cloud")).unwrap();
    for (link, target) in [(&latest, "current"), (&current, "cloud/slot"), (&astray, "gone/slot"), (&circle, "circle")]
    {
        symlink(target, link).unwrap();
    }

    loaded(JSON).save_to(&latest, SaveFormat::Binary).unwrap();
    assert_says(loaded(JSON).save_to(&astray, SaveFormat::Binary), &["astray"]);
    assert_says(loaded(JSON).save_to(&circle, SaveFormat::Binary), &["circle"]);

    assert_eq!(fs::read(folder.path().join("cloud/slot")).unwrap(), BINARY);
    assert!([latest, current, astray, circle].iter().all(|link| link.is_symlink()));
}
