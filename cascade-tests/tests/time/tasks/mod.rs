//! Processes with the game's own state, reservations, rates and conditions.

mod agreement;
mod cases;
mod detail;
mod game;
