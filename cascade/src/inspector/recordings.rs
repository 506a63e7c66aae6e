//! Opens recordings in the inspector, by taking a simulation through them.

use std::{
    io::{Read, Seek, SeekFrom},
    ops::RangeBounds,
};

use super::{
    Comparison, Inspector, Recorder,
    frame::{Details, Failure, Frame},
    tree::{Item, Node, Phrase},
};
use crate::{
    SaveError, Simulation, What,
    base::abridge,
    history::{Difference, History, HistoryError, Level, RecordedEvent, RecordedTick},
};

/// The most bytes in a caption, which lists a tick's inputs.
const CAPTION: usize = 200;

impl Inspector {
    /// Adds these ticks of a recording to the page. It replaces the world of `sim`, and needs the Cargo feature
    /// `serde`.
    ///
    /// A recording at [`Level::Replay`] is run again, with tracing on for these ticks only, so the page has all that it
    /// has for a live game. One at [`Level::Rebuild`] gives the state, the mutations, and the inputs and events as
    /// text. One at [`Level::Audit`] gives only those inputs and events.
    ///
    /// `prepare` is called before each tick that is replayed, and after each that is rebuilt. There you can
    /// [name](Self::name) the entities that the recording has brought, and change a resource as its host did.
    ///
    /// ```
    /// # use cascade::{Inspector, history::Level, prelude::*};
    /// # use serde::{Deserialize, Serialize};
    /// # #[fact] #[derive(Serialize, Deserialize)] struct Earn(u32);
    /// # #[output] #[derive(Serialize, Deserialize)] struct Gold(u32);
    /// # #[committer] fn earn(gold: &Gold, earned: &Earn) -> Gold { Gold(gold.0 + earned.0) }
    /// # #[cascade::schema(earn)] struct Game;
    /// # let mut game = Simulation::new(Game);
    /// # let recording = game.record(Vec::new(), Level::Replay)?;
    /// # let hero = game.spawn(Gold(0));
    /// # for _ in 0..100 { game.emit(hero, Earn(1)); game.tick()?; }
    /// # let report = std::io::Cursor::new(recording.finish()?);
    /// // In `report`, the hero earns 1 in each of 100 ticks.
    /// let mut sim = Simulation::new(Game);
    /// let mut inspector = Inspector::new("Bug report", &mut sim);
    /// inspector.add_recording(&mut sim, report, 40..45, |_, _| {})?;
    /// let page = inspector.html().to_string();
    /// assert!(page.contains("Gold(45)") && !page.contains("Gold(46)"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the recording has none of these ticks, is damaged before their end, or does not fit the game. Also if a tick
    /// fails or gives another state than the recorded one: the page then shows that tick as a failure. In every case
    /// the page keeps the ticks before the error, so it is still worth writing.
    ///
    /// # Panics
    ///
    /// If `sim` has rules or types that the simulation given to [`new`](Self::new) did not.
    #[track_caller]
    pub fn add_recording(
        &mut self,
        sim: &mut Simulation,
        mut recording: impl Read + Seek,
        ticks: impl RangeBounds<u64>,
        mut prepare: impl FnMut(&mut Self, &mut Simulation),
    ) -> Result<(), HistoryError> {
        self.graph.check(sim.schema());
        let (records, damage) = rewinding(&mut recording, |recording| count_records(recording, &ticks))?;
        let (mut history, was_tracing) = (History::open(recording)?, sim.is_tracing());
        sim.trace_values();
        self.moment = None;
        let outcome = (0..records).try_for_each(|_| match history.level() {
            Level::Replay => self.replay_tick(&mut history, sim, &ticks, &mut prepare),
            _ => self.read_tick(&mut history, sim, &ticks, &mut prepare),
        });
        sim.set_tracing(was_tracing);
        self.moment = None;
        outcome.and(damage.map_or(Ok(()), Err))
    }

    /// Finds where two recordings first differ, as [`Simulation::compare`] does, and makes the page open there.
    ///
    /// It [adds](Self::add_recording) that tick of each recording, and `ticks_before` earlier ones. If the two agree,
    /// it adds nothing and returns `None`. If a replayed tick fails or gives another state than the recorded one, that
    /// is no error here, since it may be the cause of the difference. The page shows that tick as a failure.
    ///
    /// # Errors
    ///
    /// As for [`Simulation::compare`].
    ///
    /// # Panics
    ///
    /// If `sim` has rules or types that the simulation given to [`new`](Self::new) did not.
    #[track_caller]
    pub fn add_difference<R: Read + Seek>(
        &mut self,
        sim: &mut Simulation,
        [mut first, mut second]: [R; 2],
        ticks_before: u64,
        mut prepare: impl FnMut(&mut Self, &mut Simulation),
    ) -> Result<Option<Difference>, HistoryError> {
        self.graph.check(sim.schema());
        let found = rewinding(&mut first, |first| rewinding(&mut second, |second| sim.compare(first, second)))?;
        let Some(difference) = found else { return Ok(None) };
        let (ticks, mut sides) = (difference.tick.saturating_sub(ticks_before)..=difference.tick, Vec::new());
        for (recording, value) in [first, second].into_iter().zip(difference.values.clone()) {
            let start = self.frames.len();
            match self.add_recording(sim, recording, ticks.clone(), &mut prepare) {
                Ok(()) | Err(HistoryError::Diverged(_) | HistoryError::Failed(_)) if self.frames.len() > start => {}
                outcome => outcome?,
            }
            sides.push((start, self.frames.len() - 1, value));
        }
        let (entity, what) = (self.names.entity(difference.entity), difference.what.clone());
        self.comparison = Some(Comparison { text: difference.to_string(), entity, what, sides });
        Ok(Some(difference))
    }

    fn replay_tick(
        &mut self,
        history: &mut History<impl Read>,
        sim: &mut Simulation,
        ticks: &impl RangeBounds<u64>,
        prepare: &mut impl FnMut(&mut Self, &mut Simulation),
    ) -> Result<(), HistoryError> {
        let mut caption = String::new();
        let outcome = history.replay_tick_after(sim, |sim, record| {
            prepare(self, sim);
            sim.set_tracing(ticks.contains(&record.tick));
            caption = caption_of(record);
        });
        match &outcome {
            Ok(Some(_)) => self.record_last(sim, &caption),
            Err(HistoryError::Failed(error)) => {
                self.add_failures(sim, error.tick(), std::slice::from_ref(error), &caption)
            }
            Err(error @ HistoryError::Diverged(tick)) => {
                match sim.explainer() {
                    Ok(explainer) => self.add_commit(sim, explainer.report, &caption),
                    Err(_) => {
                        self.add_untraced(sim, &RecordedTick { tick: *tick, ..Default::default() }, &caption, true)
                    }
                }
                self.note_error(error);
            }
            _ => {}
        }
        outcome.map(drop)
    }

    /// Reads one tick of a recording that cannot be replayed.
    fn read_tick(
        &mut self,
        history: &mut History<impl Read>,
        sim: &mut Simulation,
        ticks: &impl RangeBounds<u64>,
        prepare: &mut impl FnMut(&mut Self, &mut Simulation),
    ) -> Result<(), HistoryError> {
        let has_state = history.level() == Level::Rebuild;
        let outcome = if has_state { history.rebuild_tick(sim) } else { history.next().transpose() };
        // Derived rules run in a rebuild too.
        if let Err(error @ (HistoryError::Failed(_) | HistoryError::Diverged(_))) = &outcome {
            self.add_failures(sim, sim.tick_number(), &[], "");
            self.note_error(error);
        }
        if let Some(record) = outcome?.filter(|record| ticks.contains(&record.tick)) {
            self.add_untraced(sim, &record, &caption_of(&record), has_state);
        }
        if has_state {
            prepare(self, sim);
        }
        Ok(())
    }

    /// Shows the error as a failure of the last frame.
    fn note_error(&mut self, error: &HistoryError) {
        let frame = self.frames.last_mut().expect("the tick has a frame");
        frame.failures.push(Failure { text: error.to_string(), rule: None, entity: None });
    }

    fn add_untraced(&mut self, sim: &Simulation, record: &RecordedTick, caption: &str, has_state: bool) {
        let with_state = has_state && !self.follows(sim, record.tick);
        let frame = self.recorder(sim, caption).recorded(record, has_state, with_state);
        self.frames.push(frame);
    }
}

impl Recorder<'_> {
    /// The frame of a tick that has no trace, made from what the recording says.
    fn recorded(&mut self, record: &RecordedTick, has_mutations: bool, with_state: bool) -> Frame {
        let (sim, mut frame, mut details) = (self.sim, self.frame(record.tick, &[], with_state), Details::default());
        for it in sim.all_mutations().filter(|_| has_mutations) {
            frame.changes.push(self.item(it.entity(), What::Mutation { previous: it.previous(), next: it.next() }));
            details.changes.push(None);
        }
        for event in &record.events {
            frame.changes.push(self.words(event.entity, event.text.clone()));
            details.changes.push(self.chain(event));
        }
        for input in &record.inputs {
            let source = Phrase(self.names.text("from the host".to_owned()), None);
            details.arrivals.push((0, leaf(self.words(input.entity, input.text.clone()), Some(source))));
        }
        (frame.committed, frame.details) = (true, details.to_json());
        frame
    }

    /// An event's recorded chain, as a tree without branches.
    fn chain(&mut self, event: &RecordedEvent) -> Option<Node> {
        let mut tree = None;
        for (position, link) in event.chain.iter().enumerate() {
            if event.omitted > 0 && position == event.chain.len() / 2 {
                let gap = Item(None, None, None, Some(self.names.text(What::Gap(event.omitted).to_string())), None);
                tree = Some(Node(gap, None, Vec::new(), Vec::from_iter(tree), 0));
            }
            let item = match &link.fact {
                _ if position + 1 == event.chain.len() => self.words(event.entity, event.text.clone()),
                Some(fact) => self.words(link.entity, fact.clone()),
                None => self.words(link.entity, What::Call.to_string()),
            };
            let source = link.rule.as_ref().map(|path| match self.graph.find_rule(path) {
                Some(rule) => Phrase(self.names.text("from".to_owned()), Some(rule)),
                None => Phrase(self.names.text(format!("from {path}")), None),
            });
            tree = Some(Node(item, source, Vec::new(), Vec::from_iter(tree), 0));
        }
        tree
    }
}

fn leaf(item: Item, source: Option<Phrase>) -> Node {
    Node(item, source, Vec::new(), Vec::new(), 0)
}

fn caption_of(record: &RecordedTick) -> String {
    let inputs = Vec::from_iter(record.inputs.iter().take(CAPTION).map(ToString::to_string));
    if inputs.is_empty() { "no input".to_owned() } else { abridge(inputs.join("; "), CAPTION) }
}

/// Counts the records up to the last one whose tick is in `ticks`. After a restore, a tick can have several records.
/// Also returns the file's error, if the damage may have cost some of those ticks.
fn count_records(
    recording: impl Read,
    ticks: &impl RangeBounds<u64>,
) -> Result<(usize, Option<HistoryError>), HistoryError> {
    let (mut records, mut span, mut next, mut damage) = (0, None::<(u64, u64)>, 0, None);
    for (count, record) in (1..).zip(History::open(recording)?) {
        match record {
            Ok(RecordedTick { tick, .. }) => {
                records = if ticks.contains(&tick) { count } else { records };
                span = Some(span.map_or((tick, tick), |(first, last)| (first.min(tick), last.max(tick))));
                next = tick.saturating_add(1);
            }
            Err(error) => damage = Some(error),
        }
    }
    match records {
        0 => Err(damage.unwrap_or(HistoryError::NoSuchTick(span))),
        _ => Ok((records, damage.filter(|_| ticks.contains(&next)))),
    }
}

/// Lets `read` use the reader, and then seeks back to where the reader was.
fn rewinding<R: Seek, T>(
    reader: &mut R,
    read: impl FnOnce(&mut R) -> Result<T, HistoryError>,
) -> Result<T, HistoryError> {
    let start = reader.stream_position().map_err(SaveError::from)?;
    let result = read(reader)?;
    reader.seek(SeekFrom::Start(start)).map_err(SaveError::from)?;
    Ok(result)
}
