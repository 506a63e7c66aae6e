//! Keeps the values and lists in messages short.

use std::fmt;

/// The most bytes of a value that a message shows.
pub(crate) const SHOWN: usize = 160;

/// Cuts `text` to at most `bytes`, and marks the cut.
pub(crate) fn abridge(mut text: String, bytes: usize) -> String {
    if text.len() > bytes {
        text.truncate(text.floor_char_boundary(bytes));
        text.push('…');
    }
    text
}

/// The most items that a message lists.
const LISTED: usize = 8;

/// Writes the first items under a heading, one a line, or nothing if there are none.
pub(crate) fn write_list(f: &mut fmt::Formatter<'_>, heading: &str, items: &[impl fmt::Display]) -> fmt::Result {
    if !items.is_empty() {
        write!(f, "\n  {heading}:")?;
    }
    items.iter().take(LISTED).try_for_each(|item| write!(f, "\n    {item}"))?;
    if items.len() > LISTED { write!(f, "\n    ... {} more", items.len() - LISTED) } else { Ok(()) }
}
