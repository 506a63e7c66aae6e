//! What the tests of cascade's behaviour share.

use std::sync::atomic::{AtomicUsize, Ordering};

use cascade::{
    Blamed, Cause, Event, Feature, Guardrail, Guardrails, LinkError, Linker, Output, Schema, TickError, prelude::*,
};

/// Links what is listed at compile time, as `#[cascade::schema]` does, and gives the `Schema`.
#[macro_export]
macro_rules! schema {
    ($($list:tt)*) => {{
        #[cascade::schema($($list)*)]
        struct Game;
        cascade::Schema::from(Game)
    }};
}

/// A simulation of what is listed.
#[macro_export]
macro_rules! simulation {
    ($($list:tt)*) => {
        cascade::Simulation::new($crate::schema!($($list)*))
    };
}

/// A simulation with these limits.
pub fn guarded(schema: Schema, limits: Guardrails) -> Simulation {
    Simulation::builder(schema).guardrails(limits).build().expect("the limits are in range")
}

/// Lets a rule tell a test what it saw.
#[event]
pub struct Note(pub String);

/// The notes of the last committed tick, oldest root first.
pub fn notes(sim: &Simulation) -> Vec<&str> {
    sim.events::<Note>().map(|(_, note)| &*note.0).collect()
}

/// The entities of the last committed tick's `E`, oldest root first.
pub fn subjects<E: Event>(sim: &Simulation) -> Vec<Entity> {
    sim.events::<E>().map(|(entity, _)| entity).collect()
}

/// The last committed tick's mutations of `S` as entity, previous and next value, by entity.
pub fn changes<S: Output + Clone>(sim: &Simulation) -> Vec<(Entity, Option<S>, Option<S>)> {
    let mutations = sim.mutations::<S>();
    let mut changes: Vec<_> = mutations.map(|it| (it.entity(), it.previous().cloned(), it.next().cloned())).collect();
    changes.sort_by_key(|&(entity, ..)| entity);
    changes
}

/// What `error` blames: each fact as `{:?}` prints it and each call by its rule's name.
pub fn blamed(error: &TickError) -> Vec<String> {
    let describe = |root: &Blamed| match root {
        Blamed::Call { rule, .. } => rule.name().to_owned(),
        _ => format!("{:?}", root.fact().expect("any other root is a fact")),
    };
    error.blamed().iter().map(describe).collect()
}

/// The guardrail that `error` is about, and its limit.
#[track_caller]
pub fn tripped(error: &TickError) -> (Guardrail, u32) {
    match *error.cause() {
        Cause::Guardrail { guardrail, limit } => (guardrail, limit),
        _ => panic!("expected a guardrail, but {error}"),
    }
}

/// Asserts that `text` has each of `parts`.
#[track_caller]
pub fn assert_mentions(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "`{part}` is missing from:\n{text}");
    }
}

/// Every order of `items`.
pub fn permutations<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let Some((last, rest)) = items.split_last() else { return vec![Vec::new()] };
    let insertions = |order: Vec<T>| {
        (0..=order.len()).map(move |at| [&order[..at], std::slice::from_ref(last), &order[at..]].concat())
    };
    permutations(rest).into_iter().flat_map(insertions).collect()
}

/// Links `features` at start-up.
pub fn link(features: &[&'static Feature<'static>]) -> Result<Schema, LinkError> {
    features.iter().copied().fold(Linker::new(), Linker::feature).link()
}

/// One schema for each order in which `features` can be registered.
pub fn in_every_order(features: &[&'static Feature<'static>]) -> impl Iterator<Item = Schema> + use<> {
    permutations(features).into_iter().map(|order| link(&order).expect("the features link"))
}

/// A resource that counts calls, also those of a try that is rolled back, which no report shows.
#[derive(Default)]
pub struct Calls(AtomicUsize);

impl Calls {
    /// Counts one.
    pub fn count(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    /// How many `sim` has counted.
    pub fn of(sim: &Simulation) -> usize {
        sim.resource::<Self>().expect("the builder was given `Calls`").0.load(Ordering::Relaxed)
    }
}
