//! Causal trees and the values in them, as the page wants them.

use serde::Serialize;

use super::Recorder;
use crate::{Entity, Fate, What, Why, tools::explain::Source};

/// The most derived calls that a node refers to.
const CALLS: usize = 12;

/// A fact, event or change: its entity, its type, its previous and next value, and how it was dropped.
///
/// Only a change has a previous value. Where there is no type, as for a spawn, the next value is some words.
#[derive(Serialize)]
pub(super) struct Item(pub Option<u32>, pub Option<u32>, pub Option<u32>, pub Option<u32>, pub Option<Phrase>);

/// What happened, who made it happen, the numbers of the calls, the causes, and how many more causes are left out.
#[derive(Serialize)]
pub(super) struct Node(pub Item, pub Option<Phrase>, pub Vec<usize>, pub Vec<Node>, pub usize);

/// Some words, and the rule that follows them.
#[derive(Serialize)]
pub(super) struct Phrase(pub u32, pub Option<u32>);

impl Recorder<'_> {
    pub fn words(&mut self, entity: Entity, words: String) -> Item {
        Item(Some(self.names.entity(entity)), None, None, Some(self.names.text(words)), None)
    }

    pub fn item(&mut self, entity: Entity, what: What<'_>) -> Item {
        let (values, fate) = match what {
            What::Mutation { previous, next } if previous.or(next).is_some() => ([previous, next], Fate::Accepted),
            What::Fact(value, fate) | What::Repeated(value, fate) => ([None, Some(value)], fate),
            What::Event(value) => ([None, Some(value)], Fate::Accepted),
            What::Gap(_) | What::Resource => {
                return Item(None, None, None, Some(self.names.text(what.to_string())), None);
            }
            _ => return self.words(entity, what.to_string()),
        };
        let of_type = values[0].or(values[1]).map(|value| self.graph.number(value.info.site()));
        let [previous, next] = self.names.change(values);
        let fate = match fate {
            Fate::Accepted => None,
            Fate::Vetoed(veto) => Some(("vetoed by".to_owned(), Some(veto))),
            Fate::Dropped(modifier) => Some(("dropped by".to_owned(), Some(modifier))),
            Fate::Rejected => Some(("rejected, as its entity was destroyed".to_owned(), None)),
            fate => Some((fate.to_string(), None)),
        };
        let fate = fate.map(|(words, rule)| Phrase(self.names.text(words), rule.map(|rule| self.graph.number(rule))));
        Item(Some(self.names.entity(entity)), of_type, previous, next, fate)
    }

    pub fn node(&mut self, why: &Why<'_>) -> Node {
        let causes = why.causes.iter().map(|cause| self.node(cause)).collect();
        let Node(item, source, calls, ..) = self.root(why);
        Node(item, source, calls, causes, why.omitted)
    }

    /// A tree without its causes.
    pub fn root(&mut self, why: &Why<'_>) -> Node {
        let source = match (why.what, why.source) {
            (What::Repeated(..), _) => Some(("as above".to_owned(), None)),
            (_, Source::Engine) => None,
            (_, Source::Rule(rule)) => Some(("from".to_owned(), Some(self.graph.number(rule)))),
            (_, source) => Some((source.to_string(), None)),
        };
        let mut calls = why.calls.clone();
        if let (What::Mutation { previous, next }, Ok(explainer)) = (why.what, self.sim.explainer()) {
            let derived = previous.or(next).map(|value| explainer.derived_calls(value.info, why.entity));
            calls.extend(derived.into_iter().flatten().take(CALLS));
        }
        self.cited.extend(&calls);
        let source = source.map(|(words, rule)| Phrase(self.names.text(words), rule));
        Node(self.item(why.entity, why.what), source, calls, Vec::new(), 0)
    }
}
