//! The linker: from features to the tables of a [`Schema`](crate::Schema).
//!
//! It is one `const fn` pipeline, so the compiler runs it for `#[cascade::schema]` and a game runs
//! the very same code at start-up. That shapes the style: no heap, no iterators, no closures. The
//! compiler interprets it slowly, so each stage is linear or `n log n` and makes few calls.
//!
//! 1. [`totals`] counts the declarations, so that the caller can provide the memory.
//! 2. [`catalog`] sorts the rules by name, numbers the types and resolves each use to a port.
//! 3. [`confine`] and [`committers`] check what features touch and who writes each output.
//! 4. [`graph`] connects the rules and facts, and [`components`] finds its cycles and each rule's depth.
//! 5. [`cycles`] refuses the cycles that cannot run.
//! 6. [`schedule`] puts the facts and rules in order.

mod catalog;
mod committers;
mod components;
mod confine;
mod cycles;
mod graph;
mod key_map;
mod memory;
mod message;
mod schedule;
mod sort;
mod startup;
mod totals;

pub(crate) use key_map::{Entry, look_up};
pub use memory::Tables;
pub(crate) use message::Message;
pub use startup::{Confine, LinkError, Linker};
pub use totals::{Root, Totals};

use self::memory::Memory;
use crate::base::{NONE, each};

/// Fills the tables, or stops at the first mistake and leaves it in `memory.error`.
const fn link(root: &Root<'_>, memory: &mut Memory<'_>) {
    catalog::write(root, memory);
    confine::check(root.feature, memory.seen, memory.error);
    committers::assign(memory);
    if !memory.error.is_empty() {
        return;
    }
    let Memory { totals, error, rules, types, schedule, ports, sorter, nodes, edges, .. } = memory;
    let outputs = types.split_at(totals.facts).1;
    let mut graph = graph::Graph::new(rules, ports, outputs, schedule.len(), nodes, edges, sorter);
    components::find(&mut graph, types, sorter);
    cycles::check(&mut graph, rules, types, sorter, error);
    if error.is_empty() {
        schedule::write(&mut graph, rules, types, schedule, sorter);
    }
}
