//! One tick, as the page wants it. Entities, rules, types and texts are all numbers.

use serde::Serialize;

use super::{Graph, Names};
use crate::{AnyValue, Entity, Fate, Simulation, Source, TickError, TickReport, Unexplained, What, Why};

/// How many trees a frame has besides those of named entities.
const TREES: usize = 200;

#[derive(Default, Serialize)]
pub(super) struct Frame {
    tick: u64,
    caption: String,
    /// `None` unless the tick committed.
    counts: Option<Counts>,
    failures: Vec<Failure>,
    /// Rule, calls and nanoseconds.
    costs: Vec<(u32, u64, u128)>,
    /// The mutations, then the events: entity, type, previous value and next value.
    changes: Vec<(u32, u32, Option<u32>, Option<u32>)>,
    /// Each entity, output and value after the commit, where the earlier frames cannot tell.
    state: Option<Vec<(u32, u32, u32)>>,
    /// For each change, a [`Node`] or null. It is JSON within JSON, which the page parses on demand.
    trees: String,
}

#[derive(Serialize)]
struct Counts {
    facts: u64,
    duplicates: u64,
    vetoed: u64,
    rejected: u64,
    calls: u64,
}

#[derive(Serialize)]
struct Failure {
    text: String,
    rule: Option<u32>,
    entity: Option<u32>,
}

/// What happened, to whom, who made it happen, how it was dropped, the causes, and how many more.
#[derive(Serialize)]
struct Node(u32, Option<u32>, Option<Phrase>, Option<Phrase>, Vec<Node>, usize);

/// Some words, and the rule that follows them.
#[derive(Serialize)]
struct Phrase(u32, Option<u32>);

pub(super) struct Recorder<'a> {
    pub sim: &'a Simulation,
    pub caption: &'a str,
    pub graph: &'a Graph,
    pub names: &'a mut Names,
}

impl Recorder<'_> {
    /// What a tick has whether or not it committed.
    pub fn frame(&mut self, tick: u64, errors: &[TickError], with_state: bool) -> Frame {
        let failures = errors.iter().map(|error| Failure {
            text: error.to_string(),
            rule: error.rule().map(|rule| self.graph.number(rule)),
            entity: error.entity().map(|entity| self.names.entity(entity)),
        });
        let failures = failures.collect();
        let entry = |(entity, value): (Entity, AnyValue<'_>)| {
            (self.names.entity(entity), self.graph.number(value.info.site()), self.names.text(value.text()))
        };
        let state = with_state.then(|| self.sim.published_state().map(entry).collect());
        Frame { tick, caption: self.caption.to_owned(), failures, state, ..Frame::default() }
    }

    pub fn committed(&mut self, report: &TickReport, with_state: bool) -> Frame {
        let (sim, mut frame) = (self.sim, self.frame(report.tick, &report.failures, with_state));
        let TickReport { accepted: facts, duplicates, vetoed, rejected, calls, .. } = *report;
        frame.counts = Some(Counts { facts, duplicates, vetoed, rejected, calls });
        frame
            .costs
            .extend(sim.rule_costs().map(|cost| (self.graph.number(cost.rule), cost.calls, cost.time.as_nanos())));

        let (mut trees, mut left) = (Vec::new(), TREES);
        let mut add = |entity: Entity, values: [Option<AnyValue<'_>>; 2], why: &Asking<'_>| {
            let info = values[0].or(values[1]).expect("a change has a value").info;
            let [previous, next] = values.map(|value| value.map(|value| self.names.text(value.text())));
            let entity = self.names.entity(entity);
            frame.changes.push((entity, self.graph.number(info.site()), previous, next));
            let is_wanted = self.names.is_named(entity) || left.checked_sub(1).map(|fewer| left = fewer).is_some();
            trees.push(is_wanted.then(why).and_then(Result::ok).map(|why| self.node(&why)));
        };
        sim.all_mutations().for_each(|it| add(it.entity(), [it.previous(), it.next()], &move || it.why()));
        sim.all_events().for_each(|it| add(it.entity(), [None, Some(it.value())], &move || it.why()));
        Frame { trees: serde_json::to_string(&trees).expect("a node is numbers and lists"), ..frame }
    }

    fn node(&mut self, why: &Why<'_>) -> Node {
        let source = match (why.what, why.source) {
            (What::Repeated(..), _) => Some(("as above".to_owned(), None)),
            (_, Source::Engine) => None,
            (_, Source::Rule(rule)) => Some(("from".to_owned(), Some(rule))),
            (_, source) => Some((source.to_string(), None)),
        };
        let fate = match why.what {
            What::Fact(_, fate) | What::Repeated(_, fate) => match fate {
                Fate::Accepted => None,
                Fate::Vetoed(veto) => Some(("vetoed by".to_owned(), Some(veto))),
                Fate::Dropped(modifier) => Some(("dropped by".to_owned(), Some(modifier))),
                fate => Some((fate.to_string(), None)),
            },
            _ => None,
        };
        let [source, fate] = [source, fate].map(|phrase| {
            phrase.map(|(words, rule)| Phrase(self.names.text(words), rule.map(|rule| self.graph.number(rule))))
        });
        let entity = (!matches!(why.what, What::Gap(_))).then(|| self.names.entity(why.entity));
        let causes = why.causes.iter().map(|cause| self.node(cause)).collect();
        Node(self.names.text(why.what.to_string()), entity, source, fate, causes, why.omitted)
    }
}

/// Works out a tree, which is done only for those that are kept.
type Asking<'a> = dyn Fn() -> Result<Why<'a>, Unexplained> + 'a;
