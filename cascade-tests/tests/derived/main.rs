//! Derived outputs, by example and against a fresh computation.

mod agreement;
mod failures;
mod game;
mod own_reads;
mod reads;
mod saves;
mod steps;
