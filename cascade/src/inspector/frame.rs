//! One tick, as the page wants it. Entities, rules, types and texts are all numbers.

use hashbrown::HashSet;
use serde::Serialize;

use super::{
    Graph, Names,
    answers::{Answer, Questions},
    steps::{Arrival, Call},
    tree::{Item, Node},
};
use crate::{
    Entity, Fate, Simulation, TickError, TickReport, WaitingStack, What, Why, schema::Remaining,
    tools::explain::AnyValue,
};

/// The most trees of changes that a frame keeps for unnamed entities. The same limit applies to dropped facts.
const TREES: usize = 200;
/// The most unnamed entities for which a frame keeps all the calls and answers.
const ENTITIES: usize = 50;
/// The most waiting stacks that a frame lists, and the most entries of each. A stack can wait for very many ticks.
const STACKS: usize = 20;

#[derive(Default, Serialize)]
pub(super) struct Frame {
    tick: u64,
    caption: String,
    /// Whether the tick committed.
    pub committed: bool,
    /// `None` unless the tick's rules ran and it committed.
    counts: Option<Counts>,
    pub failures: Vec<Failure>,
    /// Each rule, with its number of calls and its time in nanoseconds.
    costs: Vec<(u32, u64, u128)>,
    /// The mutations, then the events.
    pub changes: Vec<Item>,
    /// The facts that did not count.
    dropped: Vec<Item>,
    /// The whole state after the commit, as entity, output and value. Present if earlier frames do not imply it.
    state: Option<Vec<(u32, u32, u32)>>,
    /// The [`Details`]. It is JSON within JSON, which the page parses on demand.
    pub details: String,
}

#[derive(Default, Serialize)]
pub(super) struct Details {
    /// The tree of each change and of each dropped fact, if it is kept.
    pub changes: Vec<Option<Node>>,
    dropped: Vec<Option<Node>>,
    pub arrivals: Vec<Arrival>,
    calls: Vec<Call>,
    /// For each step, how many of its calls are not kept.
    omitted: Vec<usize>,
    /// The entities to which something happened, but whose calls and answers are not all kept.
    unfollowed: Vec<u32>,
    answers: Vec<Answer>,
    /// Each stack that waits after the tick: its stop followed by its entries, and how many more entries are left out.
    stacks: Vec<(Vec<Item>, usize)>,
    more_stacks: usize,
}

#[derive(Serialize)]
struct Counts {
    steps: u64,
    facts: u64,
    duplicates: u64,
    vetoed: u64,
    rejected: u64,
    calls: u64,
}

#[derive(Serialize)]
pub(super) struct Failure {
    pub text: String,
    pub rule: Option<u32>,
    pub entity: Option<u32>,
}

pub(super) struct Recorder<'a> {
    pub sim: &'a Simulation,
    pub caption: &'a str,
    pub graph: &'a Graph,
    pub questions: &'a Questions,
    pub names: &'a mut Names,
    /// The numbers of the calls that the trees so far refer to.
    pub cited: HashSet<usize>,
}

impl Details {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("it is numbers and lists")
    }
}

impl Recorder<'_> {
    /// The part of a frame that every tick has, whether or not it committed.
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
        let details = Details::default().to_json();
        Frame { tick, caption: self.caption.to_owned(), failures, state, details, ..Frame::default() }
    }

    pub fn committed(&mut self, report: &TickReport, with_state: bool) -> Frame {
        let (sim, mut frame) = (self.sim, self.frame(report.tick, &report.failures, with_state));
        let TickReport { steps, accepted: facts, duplicates, vetoed, rejected, calls, .. } = *report;
        frame.counts = Some(Counts { steps: steps.into(), facts, duplicates, vetoed, rejected, calls });
        let costs = sim.rule_costs().map(|cost| (self.graph.number(cost.rule), cost.calls, cost.time.as_nanos()));
        frame.costs.extend(costs);

        let (mut details, mut left) = (Details::default(), TREES);
        for it in sim.all_mutations() {
            frame.changes.push(self.item(it.entity(), What::Mutation { previous: it.previous(), next: it.next() }));
            details.changes.push(self.tree(it.entity(), &mut left, || it.why().ok()));
        }
        for it in sim.all_events() {
            frame.changes.push(self.item(it.entity(), What::Event(it.value())));
            details.changes.push(self.tree(it.entity(), &mut left, || it.why().ok()));
        }
        if let Ok(explainer) = sim.explainer() {
            left = TREES;
            for ((entity, what), why) in explainer.dropped() {
                frame.dropped.push(self.item(entity, what));
                details.dropped.push(self.tree(entity, &mut left, || Some(why())));
            }
            let calls = explainer.calls();
            let involved = self.involved(explainer, &calls);
            let mut left = ENTITIES;
            let (followed, others): (Vec<_>, Vec<_>) = involved.iter().partition(|it| self.keeps(it.entity, &mut left));
            details.unfollowed = others.iter().map(|it| self.names.entity(it.entity)).collect();
            details.answers = self.answers(explainer, &followed);
            let followed = HashSet::from_iter(followed.iter().map(|it| it.entity));
            details.arrivals = self.arrivals(explainer, &followed);
            (details.calls, details.omitted) = self.calls(explainer, calls, &followed);
        }
        let mut stacks = sim.waiting();
        details.stacks = stacks.by_ref().take(STACKS).map(|stack| self.stack(stack)).collect();
        details.more_stacks = stacks.count();
        Frame { committed: true, details: details.to_json(), ..frame }
    }

    /// Whether to keep the entity's details. A named entity is always kept, and any other uses up one of `left`.
    fn keeps(&self, entity: Entity, left: &mut usize) -> bool {
        self.names.is_named(entity) || left.checked_sub(1).map(|fewer| *left = fewer).is_some()
    }

    fn tree<'w>(&mut self, entity: Entity, left: &mut usize, why: impl FnOnce() -> Option<Why<'w>>) -> Option<Node> {
        self.keeps(entity, left).then(why).flatten().map(|why| self.node(&why))
    }

    fn stack(&mut self, stack: &WaitingStack) -> (Vec<Item>, usize) {
        let stop = Remaining::Wait(stack.awaited, stack.entity);
        let places = std::iter::once(&stop).chain(stack.remaining.iter().take(STACKS)).map(|place| match place {
            Remaining::Fact(fact) => {
                self.item(fact.entity(), What::Fact(AnyValue { info: fact.info, value: fact.value() }, Fate::Accepted))
            }
            Remaining::Wait(awaited, entity) => self.words(*entity, format!("waits for {}", awaited.name)),
        });
        (places.collect(), stack.remaining.len().saturating_sub(STACKS))
    }
}
