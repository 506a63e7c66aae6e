//! The games. Their arithmetic means nothing: it only makes each result depend on all that led to it.

/// A list of facts or outputs of different types.
macro_rules! values {
    ($($datum:expr),* $(,)?) => { vec![$(crate::model::Value::new($datum)),*] };
}

mod budgets;
mod cancellations;
mod chains;
mod conflicts;
mod echoes;
mod edits;
mod failures;
mod generations;
mod invariants;
mod joins;
mod keys;
mod late_failures;
mod lifecycle;
mod modifiers;
mod passes;
mod policies;
mod prompts;
mod randomness;
mod recursion;
mod spatial;
mod stacks;
mod tangles;
mod ticking;
mod timers;
mod vetoes;
mod watchers;

use std::fmt::Debug;

data! {
    // What a rule was given, in order.
    #[event] struct Saw(String);
    // Published on each entity that a rule spawns, with the rule's name. It tells the model the handle.
    #[event] struct Born(pub &'static str);
}

pub fn common_ports() -> Vec<crate::host::Port> {
    ports()
}

fn saw(items: impl IntoIterator<Item: Debug>) -> Saw {
    Saw(format!("{:?}", Vec::from_iter(items)))
}

/// Panics without the hook, which would print.
fn panic_if(condition: bool) {
    if condition {
        std::panic::resume_unwind(Box::new("unlucky"));
    }
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}

/// A number that depends on the order of the items.
fn digest(items: impl IntoIterator<Item = u8>) -> u8 {
    items.into_iter().fold(1, |digest, item| digest.wrapping_mul(31).wrapping_add(item))
}
