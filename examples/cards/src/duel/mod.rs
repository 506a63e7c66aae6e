//! Two heroes against each other, as clients of a server over WebSockets. Neither is told the other's cards.

mod client;
mod host;
mod prompt;
pub mod rules;
pub mod views;

pub use client::Client;
pub use host::Host;
pub use prompt::play;

/// The result of what may fail in the network or in the game.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
