//! A card battler, written twice: as cascade [`rules`], and in [`plain`] Rust as the baseline for length, results and
//! speed.

#[expect(missing_docs, reason = "the names are those of content.json")]
pub mod data;
#[cfg(feature = "duel")]
pub mod duel;
pub mod hint;
#[expect(missing_docs, reason = "the baseline is no API")]
pub mod plain;
pub mod referee;
pub mod rules;
#[cfg(feature = "terminal")]
pub mod terminal;
pub mod view;
