//! Saves and recordings.

mod audit;
mod changes;
mod comparing;
mod damage;
mod events;
mod files;
mod format_1;
mod fuzz;
mod game;
mod generated;
mod invariants;
mod migrations;
mod old_names;
mod pairs;
mod playback;
mod recording;
mod required;
mod resuming;
mod saveable;
mod shipped;
mod steps;
mod values;
mod waits;

use cascade::SaveFormat;

const FORMATS: [SaveFormat; 2] = [SaveFormat::Binary, SaveFormat::Json];

/// Asserts that `result` is an error whose text has each of `parts`.
#[track_caller]
fn assert_says<T>(result: Result<T, impl std::error::Error>, parts: &[&str]) {
    let Err(error) = result else { panic!("expected an error that says {parts:?}") };
    let text = error.to_string();
    assert!(parts.iter().all(|part| text.contains(part)), "expected {parts:?} in: {text}");
}
