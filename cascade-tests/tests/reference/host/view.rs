//! All that a host can see of a tick.

use std::{collections::BTreeMap, fmt::Debug};

use cascade::Entity;

use crate::model::{Change, Counts, FaultKind, Item, Outputs, Root, Site, Type, Value, WaitingStack};

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub kind: FaultKind,
    pub site: Site,
    pub blamed: Vec<Root>,
    /// The tick in which each blamed timer or reaction comes again.
    pub retries: Vec<u64>,
    /// The outputs of the blamed spawns.
    pub undone: Outputs,
    pub stacks: Vec<StackView>,
}

impl Failure {
    /// Whether it has changed the state, so that a tick that pauses must report it then.
    pub fn takes_back(&self) -> bool {
        !self.undone.is_empty() || !self.stacks.is_empty()
    }
}

/// A waiting stack.
#[derive(Clone, Debug, PartialEq)]
pub struct StackView {
    pub entity: Entity,
    /// The name of the answer's type.
    pub awaited: String,
    pub facts: Vec<(Entity, Value)>,
}

impl StackView {
    pub fn of(stack: &WaitingStack) -> Self {
        let facts = stack.rest.iter().filter_map(|(entity, item)| match item {
            Item::Fact(fact) => Some((*entity, fact.clone())),
            Item::Stop(_) => None,
        });
        let awaited = stack.awaited.rsplit("::").next().expect("a path has a segment").to_owned();
        Self { entity: stack.entity, awaited, facts: facts.collect() }
    }
}

/// The maps have no empty entries.
#[derive(Clone, Default)]
pub struct View {
    pub failures: Vec<Failure>,
    pub events: BTreeMap<Type, Vec<(Entity, Value)>>,
    pub mutations: BTreeMap<Type, Vec<Change>>,
    pub outputs: Outputs,
    /// By entity, oldest first.
    pub stacks: Vec<StackView>,
    /// The answers to the program's look-ups.
    pub answers: Vec<String>,
    pub counts: Counts,
    /// How many inputs wait for a later tick.
    pub backlog: usize,
    /// The tick in which each timer that the host knew before this tick fires.
    pub due: Vec<Option<u64>>,
}

/// What a host can ask between ticks, after its own actions.
#[derive(Debug, PartialEq)]
pub struct Between {
    /// The answers to the program's look-ups.
    pub answers: Vec<String>,
    pub pending_timers: usize,
    /// The tick in which each of some timers fires.
    pub due: Vec<Option<u64>>,
}

/// The error describes a difference.
pub type Verdict<T = ()> = Result<T, String>;

impl View {
    pub fn compare(&self, expected: &Self) -> Verdict {
        compare(&self.failures, &expected.failures)?;
        compare(self.events.values().flatten(), expected.events.values().flatten())?;
        compare(self.mutations.values().flatten(), expected.mutations.values().flatten())?;
        compare(&self.outputs, &expected.outputs)?;
        compare(&self.stacks, &expected.stacks)?;
        compare(&self.answers, &expected.answers)?;
        compare(&self.due, &expected.due)?;
        compare([(self.counts, self.backlog)], [(expected.counts, expected.backlog)])
    }
}

/// Describes only a few items from the first difference on, since a list can have thousands of items.
fn compare<I: IntoIterator<Item: Debug + PartialEq>>(got: I, expected: I) -> Verdict {
    let (mut got, mut expected) = (got.into_iter().peekable(), expected.into_iter().peekable());
    while got.peek().is_some() && got.peek() == expected.peek() {
        got.next();
        expected.next();
    }
    let [got, expected] = [got, expected].map(|rest| Vec::from_iter(rest.take(6)));
    if got == expected { Ok(()) } else { Err(format!("     got {got:?}\nexpected {expected:?}")) }
}
