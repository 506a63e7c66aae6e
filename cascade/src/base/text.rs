//! Keeps the values in messages short.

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
