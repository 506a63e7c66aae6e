//! Random games: a replica is the view computed afresh, and hidden values decide no byte.

use std::collections::{BTreeMap, BTreeSet};

use cascade::{
    Output, SaveFormat, Snapshot, Subscription, TickOptions, TickStatus,
    prelude::*,
    remote::{ClientId, Replica, Server},
};
use fastrand::Rng;

use crate::{Link, game::*};

/// Each value as text, by its entity and type.
type Picture = BTreeMap<(Entity, &'static str), String>;

fn add<S: std::fmt::Debug>(picture: &mut Picture, entity: Entity, value: Option<S>) {
    let key = (entity, std::any::type_name::<S>().trim_start_matches('&'));
    match value {
        Some(value) => picture.insert(key, format!("{value:?}")),
        None => picture.remove(&key),
    };
}

fn is_within(a: Option<Position>, b: Option<Position>, radius: i32) -> bool {
    a.zip(b).is_some_and(|(Position(a), Position(b))| (a[0] - b[0]).pow(2) + (a[1] - b[1]).pow(2) <= radius.pow(2))
}

/// What the viewer should see, worked out with none of the views' code.
fn afresh(sim: &Simulation, published: &BTreeSet<Entity>, viewer: Entity) -> Picture {
    let known = |entity| Some(entity).filter(|entity| published.contains(entity));
    let team = |entity| sim.get::<Team>(known(entity)?).map(|team| team.0);
    let position = |entity| sim.get::<Position>(known(entity)?).copied();
    let is_showdown = known(Entity::GLOBAL).is_some_and(|global| sim.get::<Showdown>(global).unwrap().0);
    let mut picture = Picture::new();
    for &entity in published {
        let is_ally = team(entity).is_some() && team(entity) == team(viewer);
        let sight = sim.get::<Sight>(viewer);
        let is_near = sight.is_some_and(|sight| is_within(position(entity), position(viewer), sight.0.into()));
        let is_seen = is_near && (is_ally || !sim.state().has::<Cloaked>(entity));
        add(&mut picture, entity, position(entity).filter(|_| is_seen));
        let hand = sim.get::<Hand>(entity);
        add(&mut picture, entity, hand.filter(|_| is_showdown || entity == viewer));
        let size = hand.map(|hand| hand.0.len()).filter(|&size| size <= sim.resource::<MostCounted>().unwrap().0);
        add(&mut picture, entity, size.map(HandSize));
        let stance = Stance { shared_team: team(entity).filter(|_| is_ally) };
        add(&mut picture, entity, team(entity).and(team(viewer)).map(|_| stance));
    }
    picture
}

/// A client, with what it should have been told.
struct Watcher {
    id: ClientId,
    viewer: Entity,
    replica: Replica,
    /// Built from the replica's mutations alone.
    followed: Picture,
    took: Vec<(Entity, Option<u8>)>,
    died: Vec<Entity>,
}

impl Watcher {
    fn new(server: &mut Server, viewer: Entity) -> Self {
        let (followed, took, died) = Default::default();
        Self { id: server.connect(viewer), viewer, replica: Replica::new(&protocol()), followed, took, died }
    }

    /// Adds the replica's `S` to `held`, and follows its mutations.
    fn read<S: Output + std::fmt::Debug + PartialEq>(&mut self, held: &mut Picture) {
        self.replica
            .state()
            .query::<(Entity, &S)>()
            .into_iter()
            .for_each(|(entity, value)| add(held, entity, Some(value)));
        for change in self.replica.mutations::<S>() {
            let before = self.followed.get(&(change.entity(), std::any::type_name::<S>()));
            assert_eq!(before.cloned(), change.previous().map(|previous| format!("{previous:?}")));
            assert_ne!(change.previous(), change.next());
            add(&mut self.followed, change.entity(), change.next());
        }
    }

    fn apply_and_check(&mut self, message: &[u8], expected: &Picture) {
        let living = |picture: &Picture| BTreeSet::from_iter(picture.keys().map(|key| key.0));
        let (before, mut held) = (living(&self.followed), Picture::new());
        self.replica.apply(message).unwrap();
        self.read::<Position>(&mut held);
        self.read::<Hand>(&mut held);
        self.read::<HandSize>(&mut held);
        self.read::<Stance>(&mut held);
        assert_eq!((&held, &self.followed), (expected, expected));

        let (replica, now) = (&self.replica, living(expected));
        assert_eq!(replica.state().entity_count(), now.len());
        assert_eq!(BTreeSet::from_iter(replica.destroyed().iter().copied()), &before - &now);
        let empty = now.iter().copied().filter(|&entity| replica.get(entity) == Some(&HandSize(0)));
        assert!(replica.state().index(HandSize::BY_VALUE).get(&0).eq(empty));
        let took = Vec::from_iter(replica.events::<Took>().map(|(entity, took)| (entity, took.0)));
        assert_eq!(took, std::mem::take(&mut self.took));
        assert_eq!(cascade_tests::subjects::<Died>(replica), std::mem::take(&mut self.died));
    }
}

fn random_point(rng: &mut Rng) -> [i32; 2] {
    [rng.i32(-7..7), rng.i32(-7..7)]
}

fn random_act(rng: &mut Rng) -> Act {
    match rng.u8(..20) {
        0..9 => Act::Walk { to: random_point(rng) },
        9 => Act::Vanish,
        10..13 => Act::Join(Some(rng.u8(..4)).filter(|&team| team < 3)),
        13..15 => Act::Cloak(rng.bool()),
        15..17 => Act::Draw(rng.u8(..)),
        17 => Act::Swap(rng.u8(..)),
        _ => Act::Breed,
    }
}

struct Host {
    sim: Simulation,
    server: Server,
    watchers: Vec<Watcher>,
    /// Tells which entities have been published.
    secrets: Subscription<Secret>,
    published: BTreeSet<Entity>,
    snapshot: Option<Snapshot>,
    save: Option<Vec<u8>>,
}

impl Host {
    fn any_entity(&self, rng: &mut Rng) -> Option<Entity> {
        rng.choice(Vec::from_iter(self.sim.state().query::<Entity>().with::<Hand>()))
    }

    fn tick(&mut self, rng: &mut Rng) -> &'static str {
        let options = if rng.u8(..5) == 0 { TickOptions::new().work_budget(2) } else { TickOptions::new() };
        let Ok(report) = self.sim.tick_with(&options) else { return "failed" };
        if report.status != TickStatus::Committed {
            return "suspended";
        }
        let position = |entity| match self.sim.is_alive(entity) {
            true => self.sim.get::<Position>(entity).copied(),
            false => self.sim.events::<Fell>().find(|&(dead, _)| dead == entity).and_then(|(_, fell)| fell.0),
        };
        for Watcher { viewer, took, died, .. } in &mut self.watchers {
            took.extend(self.sim.events::<Drew>().map(|(it, drew)| (it, Some(drew.0).filter(|_| it == *viewer))));
            let is_heard = |&dead: &Entity| is_within(position(dead), position(*viewer), EARSHOT);
            died.extend(cascade_tests::subjects::<Died>(&self.sim).into_iter().filter(is_heard));
        }
        "committed"
    }

    /// Does one random thing, and names it.
    fn step(&mut self, rng: &mut Rng) -> Option<&'static str> {
        let (entity, sim) = (self.any_entity(rng), &mut self.sim);
        match rng.u8(..100) {
            0..35 => sim.emit(entity?, random_act(rng)),
            35..43 => _ = sim.try_spawn(body(random_point(rng), rng.u8(..3))),
            43..49 => sim.destroy(entity?),
            49 => sim.emit(entity?, Act::Fail),
            50..53 => sim.overwrite(entity?, Sight(rng.u8(..10))),
            53 => sim.overwrite(Entity::GLOBAL, Showdown(rng.bool())),
            54 => {
                return sim
                    .try_resource_make_mut::<MostCounted>()
                    .map(|most| most.0 = rng.usize(..3))
                    .ok()
                    .and(Some("resource"));
            }
            55..57 => self.snapshot = sim.snapshot().ok(),
            57 => return sim.restore(self.snapshot.as_ref()?).ok().and(Some("restored")),
            58 => self.save = sim.save(SaveFormat::Binary).ok(),
            59 => return sim.load(self.save.as_ref()?).ok().and(Some("loaded")),
            60 => _ = sim.speculate(|sim| entity.map(|entity| (sim.destroy(entity), sim.tick()))),
            61..64 if self.watchers.len() < 4 => self.watchers.push(Watcher::new(&mut self.server, entity?)),
            64 => self.server.disconnect(self.watchers.pop()?.id),
            65 => self.server.restart(rng.choice(&self.watchers)?.id),
            66..86 => return Some(self.tick(rng)),
            _ => self.update(),
        }
        None
    }

    fn read_published(&mut self) {
        for change in self.secrets.read() {
            match change.next() {
                Some(_) => self.published.insert(change.entity()),
                None => self.published.remove(&change.entity()),
            };
        }
    }

    fn update(&mut self) {
        self.read_published();
        let messages = self.server.update(&mut self.sim).unwrap();
        assert_eq!(messages.len(), self.watchers.len());
        for ((id, message), watcher) in messages.zip(&mut self.watchers) {
            assert_eq!(id, watcher.id);
            watcher.apply_and_check(message, &afresh(&self.sim, &self.published, watcher.viewer));
            assert_eq!(watcher.replica.tick_number(), self.sim.tick_number());
        }
    }
}

#[test]
fn a_replica_always_equals_the_view_computed_afresh() {
    let mut covered = BTreeSet::new();
    for seed in 0..40 {
        println!("seed {seed}");
        let (mut rng, mut sim) = (Rng::with_seed(seed), new_game());
        let (server, secrets) = (Server::new(&protocol(), &mut sim).unwrap(), sim.subscribe());
        let (watchers, published, snapshot, save) = Default::default();
        let mut host = Host { sim, server, watchers, secrets, published, snapshot, save };
        covered.extend((0..800).filter_map(|_| host.step(&mut rng)));
    }
    assert_eq!(covered, ["committed", "failed", "loaded", "resource", "restored", "suspended"].into());
}

/// The messages to one player, and the last hash. `hidden` decides only what that player may not know, unless it `leaks`.
fn messages(seed: u64, hidden: u64, leaks: bool) -> (Vec<Vec<u8>>, u64) {
    let (mut rng, mut hidden, mut sim) = (Rng::with_seed(seed), Rng::with_seed(hidden), new_game());
    let [viewer, ghost] = [0, 9].map(|team| sim.spawn(body([0, 0], team)));
    let mut others = Vec::from_iter((0..6).map(|_| sim.spawn(body(random_point(&mut rng), rng.u8(..3)))));
    sim.emit(ghost, Act::Cloak(true));
    let mut link = Link::new(&protocol(), sim, viewer);
    // What the server does for another client must not show either.
    link.server.connect(others[hidden.usize(..6)]);
    let messages = (0..60).map(|tick| {
        let sim = &mut link.sim;
        for _ in 0..hidden.u8(..4) {
            let other = others[hidden.usize(..others.len())];
            sim.emit(other, Act::Swap(hidden.u8(..)));
            sim.emit(ghost, Act::Walk { to: random_point(&mut hidden) });
            sim.overwrite(viewer, Secret(hidden.u32(..)));
        }
        sim.emit(viewer, if leaks { Act::Draw(hidden.u8(..)) } else { random_act(&mut rng) });
        for _ in 0..3 {
            let (other, act) = (others[rng.usize(..others.len())], random_act(&mut rng));
            sim.emit(other, if let Act::Draw(_) = act { Act::Draw(hidden.u8(..)) } else { act });
        }
        match tick % 10 {
            3 => sim.destroy(others.swap_remove(rng.usize(..others.len()))),
            5 => others.push(sim.spawn(body(random_point(&mut rng), 1))),
            7 => link.server.restart(link.client),
            _ => {}
        }
        link.tick()
    });
    (messages.collect(), link.sim.state_hash().unwrap())
}

#[test]
fn worlds_that_differ_only_in_hidden_values_send_the_same_bytes() {
    for seed in 0..20 {
        let [(first, first_hash), (second, second_hash)] =
            [1, 2].map(|hidden| messages(seed, 100 * hidden + seed, false));
        assert_ne!(first_hash, second_hash);
        assert_eq!(first, second, "seed {seed}");
    }
    assert_ne!(messages(0, 1, true).0, messages(0, 2, true).0);
}
