//! Writes a traced run as one HTML page.
//!
//! The [`Inspector`] turns each tick into a [`frame`] of plain numbers and text. The page carries
//! those and the rule [`graph`] as JSON, and the scripts in `page/` draw them.

mod answers;
mod frame;
mod graph;
mod names;
#[cfg(feature = "serde")]
mod recordings;
mod steps;
mod tree;

use std::fmt::{self, Display};

use serde::Serialize;

use crate::{Entity, Simulation, TickError, TickReport, TickStatus};
use answers::Questions;
use frame::{Frame, Recorder};
use graph::Graph;
use names::Names;

/// The page's scripts, in order. Each may use what the earlier ones declare.
const SCRIPTS: &str = concat!(
    include_str!("page/run.js"),
    include_str!("page/view.js"),
    include_str!("page/dom.js"),
    include_str!("page/values.js"),
    include_str!("page/timeline.js"),
    include_str!("page/panels.js"),
    include_str!("page/steps.js"),
    include_str!("page/why.js"),
    include_str!("page/why-not.js"),
    include_str!("page/layout.js"),
    include_str!("page/graph.js"),
    include_str!("page/search.js"),
    include_str!("page/main.js"),
);

/// Records a run, and writes it as one HTML file that needs no server and no network. This needs the Cargo feature
/// `inspector`.
///
/// The page shows each tick's mutations, events and dropped facts with their causal trees, its steps with what each
/// call took and made, why a rule did not run, an entity's outputs, the rule graph and the slowest rules.
///
/// It keeps every mutation of every tick that it is given, so in a long game record only the ticks of interest. It
/// keeps every detail of the entities that have a [name](Self::name). For the other entities, it keeps only this much
/// of each tick: the causal trees of the first 200 mutations and events, those of the first 200 dropped facts, and the
/// calls for the first 50 entities.
///
/// ```
/// # use cascade::{Inspector, prelude::*};
/// # #[fact] struct Earn(u32);
/// # #[output] struct Gold(u32);
/// # #[committer] fn earn(gold: &Gold, earned: &Earn) -> Gold { Gold(gold.0 + earned.0) }
/// # #[cascade::schema(earn)] struct Game;
/// let mut sim = Simulation::new(Game);
/// let mut inspector = Inspector::new("Treasure hunt", &mut sim);
/// let hero = sim.spawn(Gold(0));
/// inspector.name(hero, "hero");
/// for coins in [3, 4] {
///     sim.emit(hero, Earn(coins));
///     let result = sim.tick();
///     inspector.record(&sim, &result, "a chest is opened");
/// }
/// assert!(inspector.html().to_string().contains("Gold(7)"));
/// ```
pub struct Inspector {
    title: String,
    graph: Graph,
    questions: Questions,
    names: Names,
    frames: Vec<Frame>,
    /// The simulation's [`moment`](Simulation::moment) at the last frame.
    moment: Option<(u64, u64)>,
    comparison: Option<Comparison>,
}

/// Where two recordings first differ.
#[derive(Serialize)]
struct Comparison {
    text: String,
    entity: u32,
    /// The name of the output, or words for another part of the state.
    what: String,
    /// For each recording: the positions of its first and last frame, and its side of the differing value.
    sides: Vec<(usize, usize, Option<String>)>,
}

/// The data that the page carries. It is separate from [`Inspector`], so that the format is not part of the API.
#[derive(Serialize)]
struct Run<'a> {
    title: &'a str,
    #[serde(flatten)]
    graph: &'a Graph,
    #[serde(flatten)]
    names: &'a Names,
    frames: &'a [Frame],
    comparison: &'a Option<Comparison>,
}

impl Inspector {
    /// Makes an inspector for `sim`, and turns on its [tracing](Simulation::set_tracing).
    ///
    /// From now on, a traced tick of `sim` also clones the outputs that each call takes, and makes every call on one
    /// thread.
    pub fn new(title: &str, sim: &mut Simulation) -> Self {
        sim.set_tracing(true);
        sim.trace_values();
        let (title, graph, questions) = (title.to_owned(), Graph::new(sim.schema()), Questions::new(sim.schema()));
        Self { title, graph, questions, names: Names::default(), frames: Vec::new(), moment: None, comparison: None }
    }

    /// Gives an entity a name to be shown and found by.
    pub fn name(&mut self, entity: Entity, name: &str) {
        self.names.name(entity, name);
    }

    /// Records what a call of `tick` has just returned, under a caption such as the player's command.
    ///
    /// If the call neither committed nor failed, nothing is recorded. Ticks may be left out, and the simulation may be
    /// restored or loaded in between.
    ///
    /// # Panics
    ///
    /// If `sim` has rules or types that the simulation given to [`new`](Self::new) did not.
    ///
    /// ```should_panic
    /// # use cascade::{Inspector, prelude::*};
    /// # #[output] struct Gold(u32);
    /// # #[output] struct Mana(u32);
    /// # #[cascade::schema(Gold)] struct Game;
    /// # #[cascade::schema(Gold, Mana)] struct Sequel;
    /// let mut inspector = Inspector::new("Game", &mut Simulation::new(Game));
    /// let mut sequel = Simulation::new(Sequel);
    /// let result = sequel.tick();
    /// inspector.record(&sequel, &result, "another schema");
    /// ```
    #[track_caller]
    pub fn record(&mut self, sim: &Simulation, result: &Result<TickReport, TickError>, caption: &str) {
        self.graph.check(sim.schema());
        let (tick, failures) = match result {
            Ok(report) if report.status == TickStatus::Committed => return self.add_commit(sim, report, caption),
            Ok(report) => (report.tick, &report.failures[..]),
            Err(error) => (error.tick(), std::slice::from_ref(error)),
        };
        if !failures.is_empty() {
            self.add_failures(sim, tick, failures, caption);
        }
    }

    /// Records the last committed tick. Use it where other code calls `tick`, as a replay does. It cannot record
    /// failures. It does nothing if the tick is recorded already, or was not traced.
    ///
    /// # Panics
    ///
    /// If `sim` has rules or types that the simulation given to [`new`](Self::new) did not.
    #[track_caller]
    pub fn record_last(&mut self, sim: &Simulation, caption: &str) {
        self.graph.check(sim.schema());
        if let Ok(explainer) = sim.explainer()
            && self.moment != Some(sim.moment())
        {
            self.add_commit(sim, explainer.report, caption);
        }
    }

    fn add_failures(&mut self, sim: &Simulation, tick: u64, failures: &[TickError], caption: &str) {
        let follows = self.follows(sim, sim.tick_number());
        let frame = self.recorder(sim, caption).frame(tick, failures, !follows);
        self.frames.push(frame);
    }

    fn add_commit(&mut self, sim: &Simulation, report: &TickReport, caption: &str) {
        let follows = self.follows(sim, report.tick);
        let frame = self.recorder(sim, caption).committed(report, !follows);
        self.frames.push(frame);
    }

    /// Notes the simulation's current moment. Tells whether `tick` began with the state that the last frame left.
    fn follows(&mut self, sim: &Simulation, tick: u64) -> bool {
        let moment @ (jumps, _) = sim.moment();
        self.moment.replace(moment) == Some((jumps, tick))
    }

    fn recorder<'a>(&'a mut self, sim: &'a Simulation, caption: &'a str) -> Recorder<'a> {
        Recorder {
            sim,
            caption,
            graph: &self.graph,
            questions: &self.questions,
            names: &mut self.names,
            cited: Default::default(),
        }
    }

    /// The page, with all that has been recorded so far.
    pub fn html(&self) -> impl Display {
        fmt::from_fn(|f| {
            let Self { title, graph, names, frames, comparison, .. } = self;
            let run = Run { title, graph, names, frames, comparison };
            // Only a `<` can end the script element, or start a comment in it.
            let run = serde_json::to_string(&run).map_err(|_| fmt::Error)?.replace('<', "\\u003c");
            let style = include_str!("page/style.css");
            write!(f, include_str!("page/index.html"), style = style, run = run, scripts = SCRIPTS)
        })
    }
}

impl fmt::Debug for Inspector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inspector")
            .field("title", &self.title)
            .field("ticks", &self.frames.len())
            .finish_non_exhaustive()
    }
}
