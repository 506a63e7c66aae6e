//! The C interface, as far as Rust alone can test it. `run.sh` tests it from C and C#.

mod calls;
mod generation;
