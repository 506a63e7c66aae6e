//! The linker: from features to the tables of a [`Schema`](crate::Schema).
//!
//! It is one `const fn` pipeline, so the compiler runs it for `#[cascade::schema]` and a game runs
//! the very same code at start-up. That shapes the style: no heap, no iterators, no closures. The
//! compiler interprets it slowly, so each stage is linear or `n log n` and makes few calls.
//!
//! 1. [`census`] counts the declarations, so that the caller can provide the memory.
//! 2. [`catalog`] sorts the rules by path, numbers the types and resolves each use to a port.
//! 3. [`confine`] and [`committers`] check what features touch and who writes each output.
//! 4. [`graph`] finds the cycles and each rule's depth, and [`cycles`] refuses those that cannot run.
//! 5. [`schedule`] puts the facts and rules in order.

mod catalog;
mod census;
mod committers;
mod confine;
mod cycles;
mod graph;
mod key_map;
mod memory;
mod message;
mod schedule;
mod sort;
mod startup;

pub use census::{Census, Root};
pub(crate) use key_map::{Entry, look_up};
pub use memory::Tables;
pub(crate) use message::Message;
pub use startup::{Confine, LinkError, Linker};

use memory::Link;

use crate::base::{NONE, each};

impl Link<'_> {
    /// Fills the tables, or stops at the first mistake and leaves it in `self.error`.
    const fn run(&mut self, root: &Root<'_>) {
        self.catalog(root);
        self.check_confinement(root.feature);
        self.check_committers();
        if self.error.is_empty() {
            self.build_graph();
            self.check_cycles();
        }
        if self.error.is_empty() {
            self.write_schedule();
        }
    }
}
