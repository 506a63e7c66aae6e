//! Each program in `tests/fail` has one mistake, and gives the one error that is saved beside it.

use std::{fs, path::Path};

#[test]
fn each_mistake_gives_one_error_in_its_own_file() {
    // With no passing case among them, trybuild checks all the files in one run of cargo.
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/fail/*/*.rs");
    drop(cases);

    // Saved errors are easily overwritten, so what they must have in common is checked too.
    let entries = |directory: &Path| fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    for path in entries(Path::new("tests/fail")).flat_map(|topic| entries(&topic)) {
        if path.extension().is_some_and(|extension| extension == "stderr") {
            check_saved_error(&path);
        }
    }
}

fn check_saved_error(path: &Path) {
    let (text, name) = (fs::read_to_string(path).unwrap(), path.with_extension("rs"));
    let name = name.to_str().unwrap().replace('\\', "/");

    let reports = text.lines().filter(|line| line.starts_with("error") || line.starts_with("warning"));
    assert_eq!(reports.count(), 1, "{name} must give one error and no warning");

    let place = text.lines().find_map(|line| line.trim_start().strip_prefix("--> "));
    assert!(place.is_some_and(|place| place.starts_with(&name)), "the error of {name} must point into it");

    // The compiler quotes the standard library only where its source is installed.
    assert!(!text.contains("$RUST"), "the error of {name} must not mention the standard library's source");
}
