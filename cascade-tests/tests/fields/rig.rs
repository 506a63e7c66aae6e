//! A simulation with its watchers, and all that can be seen of them.

use std::{collections::BTreeMap, fmt::Debug};

use cascade::{
    Bundle, EventSubscription, Output, Snapshot, Subscription,
    history::{History, Level, Recording},
    prelude::*,
};

use crate::{
    fragile::{Fragile, POISON, unharmed},
    game::*,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Watcher {
    Snapshot,
    Hash,
    Recording,
    Subscription,
    Trace,
}

/// None, each alone, and all.
pub const WATCHERS: [&[Watcher]; 7] = {
    use Watcher::*;
    [
        &[],
        &[Snapshot],
        &[Hash],
        &[Recording],
        &[Subscription],
        &[Trace],
        &[Snapshot, Hash, Recording, Subscription, Trace],
    ]
};

pub fn bundle(number: u32) -> impl Bundle {
    let new = || Fragile::new(number);
    ((Plain(new()), Team(new()), Name(new()), Spot(new())), (Reacted(new()), Watched(new()), Edited(new()), Heard(0)))
}

/// Reads a subscription, and gives each entity's value as it knows it.
type Mirror = Box<dyn FnMut() -> String>;

fn mirror<S: Output + Debug + Send>(subscription: Subscription<S>) -> Mirror {
    let mut values = BTreeMap::new();
    Box::new(move || {
        for mutation in subscription.read() {
            let [previous, next] = [mutation.previous(), mutation.next()].map(|it| it.map(|it| format!("{it:?}")));
            assert_eq!(values.remove(&mutation.entity()), previous);
            values.extend(next.map(|next| (mutation.entity(), next)));
        }
        format!("{values:?}")
    })
}

pub struct Rig {
    pub sim: Simulation,
    /// They have the numbers 1, 2 and 3.
    pub entities: [Entity; 3],
    start: Option<Snapshot>,
    recording: Option<Recording<Vec<u8>>>,
    mirrors: Vec<Mirror>,
    shouts: Option<(EventSubscription<Shout>, Vec<u32>)>,
}

impl Rig {
    pub fn new(watchers: &[Watcher]) -> Self {
        Self::after(watchers, |_, _| {})
    }

    /// `prepare` comes before any watcher.
    pub fn after(watchers: &[Watcher], prepare: impl FnOnce(&mut Simulation, [Entity; 3])) -> Self {
        let mut sim = Simulation::new(Game);
        let entities = [1, 2, 3].map(|number| sim.spawn(bundle(number)));
        sim.tick().unwrap();
        prepare(&mut sim, entities);
        (0..2).for_each(|_| _ = sim.tick().unwrap());
        let mut rig = Self { sim, entities, start: None, recording: None, mirrors: Vec::new(), shouts: None };
        watchers.iter().for_each(|&watcher| rig.attach(watcher));
        rig
    }

    fn attach(&mut self, watcher: Watcher) {
        let sim = &mut self.sim;
        match watcher {
            Watcher::Snapshot => self.start = Some(sim.snapshot().unwrap()),
            Watcher::Hash => _ = sim.state_hash().unwrap(),
            Watcher::Recording => self.recording = Some(sim.record(Vec::new(), Level::Replay).unwrap()),
            Watcher::Trace => sim.set_tracing(true),
            Watcher::Subscription => {
                self.mirrors = vec![
                    mirror(sim.subscribe_from_state::<Plain>()),
                    mirror(sim.subscribe_from_state::<Name>()),
                    mirror(sim.subscribe_from_state::<Edited>()),
                ];
                self.shouts = Some((sim.subscribe_events(), Vec::new()));
            }
        }
    }

    /// The state, its hash and the indexes. It looks at a fork, so as to turn no watcher on.
    pub fn state(&self) -> String {
        unharmed(|| {
            let (state, mut fork) = (self.sim.state(), self.sim.fork());
            let keys = (1..24).chain([POISON]).map(Fragile::new).map(|key| {
                let team = Vec::from_iter(state.index(Team::BY_VALUE).get(&key));
                (team, state.index(Name::BY_VALUE).get(&key), Vec::from_iter(state.index(Spot::NEAR_VALUE).at(&key)))
            });
            let values = self
                .entities
                .map(|it| (state.get::<Plain>(it), state.get::<Edited>(it), state.get::<Heard>(it).map(|it| it.0)));
            format!("{values:?} {} {:?}", fork.state_hash().unwrap(), Vec::from_iter(keys))
        })
    }

    /// The state, and what the subscriptions have been told.
    pub fn observe(&mut self) -> String {
        let mirrors = Vec::from_iter(self.mirrors.iter_mut().map(|mirror| mirror()));
        let shouts = self.shouts.as_mut().map(|(shouts, heard)| {
            heard.extend(shouts.read().into_iter().map(|(_, shout)| shout.0.number));
            heard.clone()
        });
        format!("{} {mirrors:?} {shouts:?}", self.state())
    }

    /// All that is seen now, after the timers have fired, and after going back. Checks the recording on the way.
    pub fn finish(mut self) -> Vec<String> {
        let mut seen = vec![self.observe()];
        self.sim.emit_all(self.entities.map(|entity| (entity, Answer)));
        (0..4).for_each(|_| _ = self.sim.tick().unwrap());
        seen.push(self.observe());
        if let Some(recording) = self.recording.take() {
            let (bytes, mut copies) = (recording.finish().unwrap(), [(); 2].map(|()| Simulation::new(Game)));
            History::open(&bytes[..]).unwrap().replay(&mut copies[0]).unwrap();
            History::open(&bytes[..]).unwrap().rebuild(&mut copies[1]).unwrap();
            assert_eq!(copies.map(|mut copy| copy.state_hash().unwrap()), [self.sim.state_hash().unwrap(); 2]);
        }
        if let Some(start) = self.start.take() {
            self.sim.restore(&start).unwrap();
            seen.push(self.observe());
        }
        seen
    }
}
