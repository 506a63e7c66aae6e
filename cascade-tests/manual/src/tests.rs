//! Keeps a new page from being left out.

use std::{fs, path::Path};

use crate::PAGES;

/// The pages that another crate tests, each with the file that includes it.
const ELSEWHERE: [(&str, &str); 2] =
    [("docs/bevy.md", "cascade-tests/bevy/src/lib.rs"), ("docs/expansion.md", "cascade-macros/src/snapshots.rs")];

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

fn pages_on_disk() -> Vec<String> {
    let names = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    names.map(|name| format!("docs/{}", name.display())).filter(|page| page.ends_with(".md")).collect()
}

#[test]
fn every_page_is_tested() {
    for page in pages_on_disk() {
        let is_included = |&(other, file): &(&str, &str)| other == page && read(file).contains(&format!("{page}\")"));
        assert!(PAGES.contains(&&*page) || ELSEWHERE.iter().any(is_included), "add {page} to `pages!` in lib.rs");
    }
}

#[test]
fn no_example_is_ignored() {
    for page in PAGES {
        let is_ignored = |line: &str| line.starts_with("```") && line.contains("ignore");
        assert!(!read(page).lines().any(is_ignored), "{page} has an example that is not compiled");
    }
}

#[test]
fn the_readme_lists_every_page() {
    let readme = read("README.md");
    for page in pages_on_disk() {
        assert!(readme.contains(&format!("]({page}) |")), "add {page} to the README's table of pages");
    }
}
