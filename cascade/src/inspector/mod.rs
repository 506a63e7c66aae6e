//! Writes a traced run as one HTML page.
//!
//! The [`Inspector`] turns each tick into a [`frame`] of plain numbers and text. The page carries
//! those and the rule [`graph`] as JSON, and the scripts in `page/` draw them.

mod frame;
mod graph;
mod names;

use std::fmt::{self, Display};

use serde::Serialize;

use crate::{Entity, Simulation, TickError, TickReport, TickStatus};
use frame::{Frame, Recorder};
use graph::Graph;
use names::Names;

/// Each may use what the earlier ones declare.
const SCRIPTS: &str = concat!(
    include_str!("page/run.js"),
    include_str!("page/dom.js"),
    include_str!("page/timeline.js"),
    include_str!("page/panels.js"),
    include_str!("page/layout.js"),
    include_str!("page/graph.js"),
    include_str!("page/search.js"),
    include_str!("page/main.js"),
);

/// Records a run, and writes it as one HTML file that needs no server and no network.
///
/// The page has a timeline with the failures, each tick's mutations and events with their causal
/// trees, an entity's outputs before and after, the rule graph, the slowest rules, and search.
///
/// It keeps every mutation of every tick that it is given, so in a long game record only the ticks
/// of interest. Trees are kept for the entities that have a [name](Self::name), and for the first 200
/// other mutations and events of a tick.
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
    names: Names,
    frames: Vec<Frame>,
    /// The simulation's [`moment`](Simulation::moment) at the last frame.
    moment: Option<(u64, u64)>,
}

/// What the page carries. It is apart from [`Inspector`], so that the format is no part of the API.
#[derive(Serialize)]
struct Run<'a> {
    title: &'a str,
    #[serde(flatten)]
    graph: &'a Graph,
    #[serde(flatten)]
    names: &'a Names,
    frames: &'a [Frame],
}

impl Inspector {
    /// Starts to record `sim`, whose [tracing](Simulation::set_tracing) it turns on.
    pub fn new(title: &str, sim: &mut Simulation) -> Self {
        sim.set_tracing(true);
        let graph = Graph::new(sim.schema());
        Self { title: title.to_owned(), graph, names: Names::default(), frames: Vec::new(), moment: None }
    }

    /// Gives an entity a name to be shown and found by.
    pub fn name(&mut self, entity: Entity, name: &str) {
        self.names.name(entity, name);
    }

    /// Records what a call of `tick` has just returned, under a caption such as the player's command.
    ///
    /// A call that neither committed nor failed leaves no mark. Ticks may be left out, and the
    /// simulation may be restored or loaded in between.
    ///
    /// # Panics
    ///
    /// If `sim` has rules that the one given to [`new`](Self::new) did not.
    pub fn record(&mut self, sim: &Simulation, result: &Result<TickReport, TickError>, caption: &str) {
        let (tick, failures) = match result {
            Ok(report) if report.status == TickStatus::Committed => return self.add_commit(sim, report, caption),
            Ok(report) => (report.tick, &report.failures[..]),
            Err(error) => (error.tick(), std::slice::from_ref(error)),
        };
        if !failures.is_empty() {
            let follows = self.moment.replace(sim.moment()) == Some(sim.moment());
            let frame = self.recorder(sim, caption).frame(tick, failures, !follows);
            self.frames.push(frame);
        }
    }

    /// Records the last committed tick, where something else calls `tick`, such as a replay. It
    /// knows nothing of failures, and does nothing if that tick is recorded already or was not traced.
    ///
    /// # Panics
    ///
    /// As [`record`](Self::record) does.
    pub fn record_last(&mut self, sim: &Simulation, caption: &str) {
        if let Ok(explainer) = sim.explainer()
            && self.moment != Some(sim.moment())
        {
            self.add_commit(sim, explainer.report, caption);
        }
    }

    fn add_commit(&mut self, sim: &Simulation, report: &TickReport, caption: &str) {
        let moment @ (jumps, _) = sim.moment();
        let follows = self.moment.replace(moment) == Some((jumps, report.tick));
        let frame = self.recorder(sim, caption).committed(report, !follows);
        self.frames.push(frame);
    }

    fn recorder<'a>(&'a mut self, sim: &'a Simulation, caption: &'a str) -> Recorder<'a> {
        Recorder { sim, caption, graph: &self.graph, names: &mut self.names }
    }

    /// The page, with all that has been recorded so far.
    pub fn html(&self) -> impl Display {
        fmt::from_fn(|f| {
            let run = Run { title: &self.title, graph: &self.graph, names: &self.names, frames: &self.frames };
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
