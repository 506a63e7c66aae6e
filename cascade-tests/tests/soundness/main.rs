//! Safe code that does its worst. It may get a panic, and `.ci/run` has valgrind check that it gets no more.

#![forbid(unsafe_code)]

mod clones;
mod forgeries;
mod unruly_values;
