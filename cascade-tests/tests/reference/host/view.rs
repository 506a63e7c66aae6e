//! All that a host can see of a tick.

use std::{collections::BTreeMap, fmt::Debug};

use cascade::Entity;

use crate::model::{Change, Counts, FaultKind, Item, Outputs, Root, Site, Type, Value, WaitingStack};

#[derive(Debug, PartialEq)]
pub struct Failure {
    pub kind: FaultKind,
    pub site: Site,
    pub blamed: Vec<Root>,
    /// The outputs of the blamed spawns.
    pub undone: Outputs,
    pub stacks: Vec<StackView>,
}

/// A waiting stack.
#[derive(Debug, PartialEq)]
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
#[derive(Default)]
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
    /// How many inputs the budget has kept waiting.
    pub backlog: usize,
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

/// Says where a difference was found.
pub type Context<'a> = &'a dyn Fn() -> String;

impl View {
    pub fn assert_eq(&self, expected: &Self, context: Context) {
        assert_same(&self.failures, &expected.failures, context);
        assert_same(self.events.values().flatten(), expected.events.values().flatten(), context);
        assert_same(self.mutations.values().flatten(), expected.mutations.values().flatten(), context);
        assert_same(&self.outputs, &expected.outputs, context);
        assert_same(&self.stacks, &expected.stacks, context);
        assert_same(&self.answers, &expected.answers, context);
        assert_same([(self.counts, self.backlog)], [(expected.counts, expected.backlog)], context);
    }
}

/// Prints only a few items from the first difference on, since a list can have thousands of items.
fn assert_same<I: IntoIterator<Item: Debug + PartialEq>>(got: I, expected: I, context: Context) {
    let (mut got, mut expected) = (got.into_iter().peekable(), expected.into_iter().peekable());
    while got.peek().is_some() && got.peek() == expected.peek() {
        got.next();
        expected.next();
    }
    let [got, expected] = [got, expected].map(|rest| Vec::from_iter(rest.take(6)));
    assert!(got == expected, "{}\n     got {got:?}\nexpected {expected:?}", context());
}
