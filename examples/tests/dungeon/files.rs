use examples::dungeon::{FileError, Level, Script, Source};

const MAP: &str = "#####\n#@bg#\n#v..#\n";
const SCRIPT: &str = "move east; goblin1 take\nteleport 3 3\n";

fn parse(map: &str, script: &str) -> Result<(Level, Script), FileError> {
    let level = Level::parse(&Source::new("map", map))?;
    Script::parse(&Source::new("script", script), &level).map(|script| (level, script))
}

#[test]
fn the_way_a_file_is_typed_does_not_count() {
    let clean = parse(MAP, SCRIPT).unwrap();
    let habits: [fn(&str) -> String; 7] = [
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| text.replace('\n', "\n\n \n"),
        |text| text.replace('\n', " \t\n  "),
        |text| text.replace(' ', "\u{a0}\t"),
        |text| text.trim_end().to_owned(),
        str::to_uppercase,
    ];
    for habit in habits {
        assert_eq!(parse(&habit(MAP), &habit(SCRIPT)).as_ref(), Ok(&clean), "{:?}", habit(SCRIPT));
    }
    assert_eq!(parse(MAP, "# title\nmove east;goblin1 take; # both\nteleport (3, 3)"), Ok(clean));
}

#[track_caller]
fn assert_refused(map: &str, script: &str, start: &str) {
    let message = parse(map, script).unwrap_err().to_string();
    assert!(message.starts_with(start), "{message}");
}

#[test]
fn a_bad_map_gets_its_line_and_cause() {
    for (map, message) in [
        ("#@#\n\n#x#", "map:3: unknown tile 'x' in column 2"),
        ("#@ #", "map:1: unknown tile ' ' in column 3"),
        ("#@#\r##", "map:2: this row is 2 wide and the first is 3"),
        ("@.\n.@", "map:2: a second hero"),
        ("#.#", "map: the map has no hero"),
        (" \n", "map: the map is empty"),
    ] {
        assert_refused(map, "wait", message);
    }
}

#[test]
fn a_bad_script_gets_its_line_and_cause() {
    for (line, cause) in [
        ("jump", "unknown command \"jump\""),
        ("goblin1 jump", "unknown command \"jump\""),
        ("goblin1", "a name with no command"),
        ("orc1 move east", "the map has no creature \"orc1\""),
        ("move", "expected `move DIRECTION`"),
        ("move east, take", "expected `move DIRECTION`, found \"move east take\" (`;` separates commands)"),
        ("move sideways", "unknown direction \"sideways\""),
        ("teleport 6 1", "(6, 1) is off the map, which is (1, 1) to (5, 3)"),
        ("teleport 1.5 1", "\"1.5\" is not a column"),
        ("drag 0 1", "there is no slot \"0\""),
        ("drag 1 5", "there is no slot \"5\""),
        ("drag 1 2 -1", "\"-1\" is not a count"),
    ] {
        assert_refused(MAP, &format!("wait\n\n{line}"), &format!("script:3: {cause}"));
    }
    assert_refused(MAP, "# later", "script: the script has no commands");
}

#[test]
fn the_rules_have_no_lints() {
    assert_eq!(examples::dungeon::rules::Dungeon::SCHEMA.lints(), []);
}
