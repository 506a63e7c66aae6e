//! A text file, and what is wrong with one.

use std::{fs, path::Path};

/// The text of a map or a script, and the name that errors give it.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    /// Every line break is `\n`.
    text: String,
}

/// Why a map or a script cannot be played. It prints as `name:line: cause`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}{}: {cause}", line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct FileError {
    /// The file's name.
    pub file: String,
    /// The line, from 1, unless the fault is with the whole file.
    pub line: Option<usize>,
    /// What is wrong, and what would be right.
    pub cause: String,
}

impl Source {
    /// Text that is already in memory.
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        Self { name: name.into(), text: text.replace("\r\n", "\n").replace('\r', "\n") }
    }

    /// Reads a file as UTF-8, or as its byte-order mark says.
    ///
    /// # Errors
    ///
    /// If the file cannot be read. Bytes that are not text are reported later, with their line,
    /// unless they are in a comment.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let file = path.display().to_string();
        match fs::read(path) {
            Ok(bytes) => Ok(Self::new(file, &encoding_rs::UTF_8.decode(&bytes).0)),
            Err(error) => Err(FileError { file, line: None, cause: error.to_string() }),
        }
    }

    /// The map that is played when none is given.
    pub fn built_in_map() -> Self {
        Self::new("crypt.map", include_str!("../../../levels/crypt.map"))
    }

    /// The script for [`built_in_map`](Self::built_in_map).
    pub fn built_in_script() -> Self {
        Self::new("crypt.script", include_str!("../../../levels/crypt.script"))
    }

    /// Calls `parse` with each line that is not blank, and gives its error the file's name and line.
    pub(super) fn for_each_line(&self, mut parse: impl FnMut(&str) -> Result<(), String>) -> Result<(), FileError> {
        let mut lines = (1..).zip(self.text.lines()).filter(|(_, line)| !line.trim().is_empty());
        lines.try_for_each(|(number, line)| {
            parse(line).map_err(|cause| {
                let is_garbled = line.contains(['\0', char::REPLACEMENT_CHARACTER]);
                let cause = if is_garbled { "this line is not UTF-8 text: save the file as UTF-8" } else { &cause };
                FileError { line: Some(number), ..self.error(cause) }
            })
        })
    }

    /// A fault with the whole file.
    pub(super) fn error(&self, cause: &str) -> FileError {
        FileError { file: self.name.clone(), line: None, cause: cause.to_owned() }
    }
}
