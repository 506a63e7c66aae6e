use std::{fs, process::Command};

use tempfile::TempDir;

pub fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

fn run(arguments: &[&str], files: &[(&str, &[u8])]) -> (i32, String, String) {
    run_in(&folder_with(files), arguments)
}

/// The exit code, the output and the errors of a run.
pub fn run_in(folder: &TempDir, arguments: &[&str]) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_dungeon")).args(arguments).current_dir(folder).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, errors)
}

fn play(map: &[u8], script: &[u8]) -> (i32, String, String) {
    run(&["my.map", "my.script"], &[("my.map", map), ("my.script", script)])
}

#[test]
fn without_arguments_it_plays_the_built_in_files() {
    let built_in = run(&[], &[]);
    assert_eq!(built_in, play(include_bytes!("../../levels/crypt.map"), include_bytes!("../../levels/crypt.script")));
    let (code, out, _) = built_in;
    assert_eq!(code, 0);
    for shown in ["(2, 1) by a wall", "took it first", "goblin1 is slain", "orc1 is slain", "Velocity", "Scrape"] {
        assert!(out.contains(shown), "no {shown:?} in:\n{out}");
    }
}

#[test]
fn it_prints_each_ticks_mutations_and_board() {
    let (code, out, errors) = play(b"#@.g#", b"move east\nattack east");
    assert_eq!((code, errors.as_str()), (0, ""));
    let expected = "\
#@.g#

tick 1: move east
  hero Position: (2, 1) -> (3, 1)
  hero Footstep: none -> Tap
#.@g#

tick 2: attack east
  goblin1 Health: 5 -> 2
  hero Health: 20 -> 18
#.@g#
";
    assert!(out.starts_with("tick 0: start\n") && out.ends_with(expected), "{out}");
}

#[test]
fn a_byte_order_mark_names_the_encoding() {
    let encodings: [fn(String) -> Vec<u8>; 3] = [
        String::into_bytes,
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let clean = play(b"@.", b"move east");
    for encode in encodings {
        let [map, script] = ["@.", "move east"].map(|text| encode(format!("\u{feff}{text}\r\n")));
        assert_eq!(play(&map, &script), clean);
    }
}

#[test]
fn a_bad_file_fails_before_anything_is_played() {
    for ((code, out, errors), message) in [
        (play(b"@.\n.?", b"wait"), "error: my.map:2: unknown tile '?'"),
        (play(b"@.", b"move east\nfly"), "error: my.script:2: unknown command \"fly\""),
        (play(b"@.", b"wait # caf\xe9\nmove \xe9ast"), "error: my.script:2: this line is not UTF-8"),
        (run(&["lost.map", "lost.script"], &[]), "error: lost.map: "),
    ] {
        assert_eq!((code, out.as_str()), (1, ""));
        assert!(errors.starts_with(message), "{errors}");
    }
}

#[test]
fn a_map_needs_a_script() {
    let (code, _, errors) = run(&["my.map"], &[("my.map", b"@")]);
    assert!(code == 2 && errors.contains("<SCRIPT|--play|--replay <FILE>>"), "{errors}");
}
