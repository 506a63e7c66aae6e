//! Writes the bindings, as a Unity package. Unity ignores the two folders whose names end in `~`.
//!
//! The code that every game shares is in C and C# templates beside the generators. A `$WORD` marks what differs.

mod c;
mod csharp;
mod names;

use std::{fs, path::Path};

use super::{ExportError, layout::Layout};

pub(super) fn write(library: &str, layout: &Layout, folder: &Path) -> Result<(), ExportError> {
    let header = (format!("C~/{library}.h"), c::header(library, layout));
    for (file, text) in csharp::files(library, layout).into_iter().chain([header]) {
        let path = folder.join(file);
        if fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            continue;
        }
        let written = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, text));
        written.map_err(|error| ExportError::Io { path, error })?;
    }
    Ok(())
}

/// Replaces each `$WORD` in the template with its text.
fn fill(template: &str, words: &[(&str, &str)]) -> String {
    words.iter().fold(template.to_owned(), |text, (word, value)| text.replace(word, value))
}

fn join<T>(items: impl IntoIterator<Item = T>, separator: &str, text: impl FnMut(T) -> String) -> String {
    Vec::from_iter(items.into_iter().map(text)).join(separator)
}

/// One line for each item, all but the first indented by `level` levels.
fn lines<T>(items: impl IntoIterator<Item = T>, level: usize, text: impl FnMut(T) -> String) -> String {
    join(items, &format!("\n{}", "    ".repeat(level)), text)
}
