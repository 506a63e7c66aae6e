//! Rules on several threads. The games of `reference` are played on threads too.

mod agreement;
mod game;
mod peers;
mod placement;
mod single_try;
mod stacks;
mod steps;
