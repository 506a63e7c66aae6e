//! Forks, speculations, and what the host sets by hand. One topic a module.

mod agreement;
mod forks;
mod game;
mod overwrites;
mod resources;
mod seeds;
mod speculations;
