//! A field's own `Clone`, `Hash` or `Eq` panics. Each simulation is compared with a twin in which none has.

mod countdown;
mod fragile;
mod game;
mod poison;
mod rig;
