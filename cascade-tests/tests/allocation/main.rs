//! What the engine does with memory. These tests have a binary of their own, since they replace the allocator.

mod card_game;
mod copies;
mod counter;
mod derived;
mod drops;
mod frames;
mod peaks;
mod remote;
mod stacks;
mod steps;
mod time;
mod warm;
