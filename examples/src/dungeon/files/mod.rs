//! The text files that the game reads.

mod level;
mod script;
mod source;

pub use level::Level;
pub(super) use level::{ITEMS, SPECIES};
pub use script::{Script, Turn};
pub use source::{FileError, Source};
