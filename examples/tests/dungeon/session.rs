use std::fs;

use examples::dungeon::{Outputs, terminal::App};
use tempfile::TempDir;

use crate::{
    binary::{folder_with, run_in},
    terminal,
};

const MAP: &str = "@~~.v..g\n./..>...";

/// The first script stops on a slope, whose push is a reaction that the save must carry.
fn folder() -> TempDir {
    let [first, second] = ["dash east\nwait\n", "wait\nwait\nmove east\nmove north\nattack east\n"];
    let whole = format!("{first}{second}");
    let files = [("map", MAP), ("other", "@."), ("first", first), ("second", second), ("whole", &whole)];
    folder_with(&files.map(|(name, text)| (name, text.as_bytes())))
}

#[track_caller]
fn succeed(folder: &TempDir, line: &str) -> String {
    let (code, out, errors) = run_in(folder, &Vec::from_iter(line.split(' ')));
    assert_eq!((code, errors.as_str()), (0, ""));
    out
}

/// The lines of a log, without the titles of its ticks.
fn body(log: &str) -> Vec<&str> {
    log.lines().filter(|line| !line.is_empty() && !line.starts_with("tick ")).collect()
}

#[test]
fn a_loaded_game_goes_on_as_if_it_had_never_stopped() {
    let folder = folder();
    let whole = succeed(&folder, "map whole");
    for save in ["game.sav", "game.json"] {
        succeed(&folder, &format!("map first --save {save}"));
        let rest = succeed(&folder, &format!("map second --load {save}"));
        let from_third = |log: &str| log[log.find("tick 3").unwrap()..].to_owned();
        assert_eq!(from_third(&rest), from_third(&whole));
        assert!(rest.contains("goblin1 Health"), "{rest}");
    }
    assert!(fs::read_to_string(folder.path().join("game.json")).unwrap().contains("\"Inventory\""));
}

#[test]
fn a_replay_repeats_the_game_and_can_be_inspected() {
    let folder = folder();
    let played = succeed(&folder, "--record game.log --save played.sav");
    let replayed = succeed(&folder, "--replay game.log --save replayed.sav --inspect game.html");
    assert_eq!(body(&replayed), body(&played));
    let read = |name| fs::read(folder.path().join(name)).unwrap();
    assert_eq!(read("replayed.sav"), read("played.sav"));
    let page = String::from_utf8(read("game.html")).unwrap();
    assert!(page.contains("hero Attack(Offset(1, 0)); orc1 Attack(Offset(-1, 0))") && page.contains("Damage(4)"));
}

#[test]
fn a_game_played_by_keys_replays_with_its_undos() {
    let folder = folder();
    let mut session =
        terminal::session(MAP, Outputs { record: Some(folder.path().join("keys.log")), ..Outputs::default() });
    terminal::press(&mut App::new(&mut session).unwrap(), "dduusg");
    let board = examples::dungeon::view::board(&session.game).to_string();
    session.finish().unwrap();
    let replayed = succeed(&folder, "map --replay keys.log");
    assert!(replayed.matches("tick 2:").count() == 2 && replayed.trim_end().ends_with(board.trim_end()), "{replayed}");
}

#[test]
fn a_recording_that_is_cut_off_plays_its_whole_ticks() {
    let folder = folder();
    succeed(&folder, "map first --record game.log");
    let bytes = fs::read(folder.path().join("game.log")).unwrap();
    fs::write(folder.path().join("game.log"), &bytes[..bytes.len() - 1]).unwrap();
    let (code, out, errors) = run_in(&folder, &["map", "--replay", "game.log"]);
    assert!(
        code == 0 && out.contains("tick 1:") && !out.contains("tick 2:") && errors.contains("cut off"),
        "{out}{errors}"
    );
}

#[test]
fn a_wrong_file_or_no_terminal_fails_before_anything_is_played() {
    let folder = folder();
    succeed(&folder, "map first --save game.sav --record game.log");
    for (line, message) in [
        ("other first --load game.sav", "error: game.sav: this was made on another map"),
        ("other --replay game.log", "error: game.log: this was made on another map"),
        ("map first --load game.log", "error: game.log: "),
        ("map --replay game.sav", "error: game.sav: "),
        ("--load lost.sav", "error: lost.sav: "),
        ("--inspect lost/game.html", "error: lost/game.html: name a file in a folder that exists"),
        ("--play", "error: --play needs a terminal"),
    ] {
        let (code, out, errors) = run_in(&folder, &Vec::from_iter(line.split(' ')));
        assert!((code, out.as_str()) == (1, "") && errors.starts_with(message), "{line}: {errors}");
    }
}

#[test]
fn no_output_replaces_another_of_the_named_files() {
    let folder = folder();
    succeed(&folder, "map first --save game.sav --record game.log");
    let contents = || ["map", "first", "game.sav", "game.log"].map(|name| fs::read(folder.path().join(name)).unwrap());
    let before = contents();
    for line in [
        "map first --record ./map",
        "map first --save first",
        "map second --load game.sav --record game.sav",
        "map --replay game.log --inspect game.log",
        "map first --save new --inspect new",
    ] {
        let (code, _, errors) = run_in(&folder, &Vec::from_iter(line.split(' ')));
        assert!(code == 1 && errors.contains("is named twice"), "{line}: {errors}");
    }
    assert_eq!(contents(), before);
    succeed(&folder, "map second --load game.sav --save game.sav");
}

#[test]
fn a_replay_that_fails_leaves_the_save_alone() {
    let folder = folder();
    succeed(&folder, "map first --record game.log");
    fs::write(folder.path().join("game.sav"), "an earlier save").unwrap();
    assert_eq!(run_in(&folder, &["other", "--replay", "game.log", "--save", "game.sav"]).0, 1);
    assert_eq!(fs::read(folder.path().join("game.sav")).unwrap(), b"an earlier save");
}
