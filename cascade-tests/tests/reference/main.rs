//! Compares the engine with a naive evaluator of its contract, tick after tick, on random inputs.
//!
//! - `model` is the evaluator. It takes plain types such as `Entity` from the engine, and no logic.
//! - `twice` compiles one text both for the engine and for the model.
//! - `host` plays a random game on both, and compares all that a host can see.
//! - `rule_sets` holds the games, and a test for each.

#[macro_use]
mod twice;

mod host;
mod model;
mod rule_sets;
