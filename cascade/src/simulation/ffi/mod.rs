//! A game as a C library, with typed bindings for C and C#.
//!
//! This module needs the Cargo feature `ffi`.
//!
//! [`export!`](crate::export) makes the library, and [`Library::write_bindings`] writes a C header and a Unity package
//! for it. The manual's page `docs/csharp.md` goes from an empty folder to a running host.
//!
//! The library has one function, which takes bytes and gives bytes. The bindings keep a frame's inputs until its
//! tick, and the tick's reply has all that changed, so a frame crosses the boundary once.

mod bindings;
mod boundary;
mod changes;
mod export;
mod inputs;
mod layout;
mod library;
mod operations;
mod protocol;

#[doc(hidden)]
pub use boundary::Reply;
pub use export::{Export, ExportError};
pub use library::Library;
