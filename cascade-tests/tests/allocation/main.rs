//! What the engine does with memory. These tests have a binary of their own, since they replace the allocator.

mod copies;
mod counter;
mod drops;
mod stacks;
mod steps;
mod time;
mod warm;
