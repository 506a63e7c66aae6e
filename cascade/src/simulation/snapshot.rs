//! Points in time that the simulation can go back to.

use std::{collections::VecDeque, sync::Arc};

use hashbrown::HashSet;

use super::{Refusal, Simulation, ticking::Moment};
use crate::{
    Entity,
    engine::Queued,
    storage::{Borrowed, Stacks},
    world::{Journal, World},
};

/// A point in time that [`Simulation::restore`] can go back to.
///
/// Taking a snapshot copies only the queued inputs. While the snapshot or a clone of it exists, the simulation keeps
/// the previous value of everything that changes. So drop it when you no longer need it.
///
/// ```
/// # use cascade::prelude::*;
/// # #[output] struct Health(u32);
/// # #[cascade::schema(Health)] struct Game;
/// let mut sim = Simulation::new(Game);
/// let start = sim.snapshot()?;
/// let bullet = sim.spawn(Health(1));
/// sim.tick()?;
/// sim.restore(&start)?;
/// assert!(!sim.is_alive(bullet));
/// assert_eq!(sim.tick_number(), 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Snapshot {
    /// The `Arc`'s address identifies the snapshot, and its count tells the simulation when the host has dropped it.
    tick: Arc<u64>,
}

impl Snapshot {
    /// The [tick number](Simulation::tick_number) at which the snapshot was taken.
    pub fn tick(&self) -> u64 {
        *self.tick
    }
}

#[derive(Default)]
pub(super) struct Snapshots {
    /// One point for each page of the world's journal, from `first_page` on.
    points: VecDeque<Point>,
    /// The page of the first point. In a speculation, earlier pages belong to the speculation itself and to the
    /// simulations around it.
    first_page: usize,
}

struct Point {
    snapshot: Snapshot,
    /// The queued facts, each with its row in `values`.
    queued: Vec<((Queued, u32, Entity), usize)>,
    values: Stacks,
}

impl Snapshots {
    /// Makes every snapshot stale. The next snapshot will have the page `first_page`.
    #[inline]
    pub fn restart(&mut self, first_page: usize) {
        if !self.points.is_empty() {
            self.points.clear();
        }
        self.first_page = first_page;
    }

    /// Drops the oldest pages of the journal while no snapshot or speculation needs them.
    #[inline]
    pub fn trim(&mut self, world: &mut World) {
        let is_unused = |point: &mut Point| self.first_page == 0 && Arc::strong_count(&point.snapshot.tick) == 1;
        while self.points.pop_front_if(is_unused).is_some() {
            world.watch.journal.forget_oldest();
        }
    }
}

impl Simulation {
    /// Marks the present as a point that [`restore`](Self::restore) can go back to. The snapshot covers outputs, entity
    /// handles, timers, waiting stacks, relevance, the seed, the tick number, and the queued inputs and reactions. It
    /// does not cover resources.
    ///
    /// # Errors
    ///
    /// If a tick has begun and not committed.
    pub fn snapshot(&mut self) -> Result<Snapshot, Refusal> {
        self.check_between_ticks()?;
        self.snapshots.trim(&mut self.world);
        let (snapshot, mut values) = (Snapshot { tick: Arc::new(self.world.tick) }, Stacks::default());
        let contents = self.queue.contents(self.engine.facts());
        let queued =
            contents.map(|(queued, fact, entity, value)| ((queued, fact, entity), values.push(fact, entity, value)));
        self.snapshots.points.push_back(Point { snapshot: snapshot.clone(), queued: queued.collect(), values });
        Journal::open_page(&mut self.world);
        Ok(snapshot)
    }

    /// Goes back to `snapshot`. This takes time in proportion to what has changed since.
    ///
    /// A tick that has begun is dropped, and so is every input that is newer than the snapshot. The snapshot can be
    /// used again, but any snapshot that was taken after it becomes stale.
    ///
    /// [Subscriptions](Self::subscribe) get the mutations that take them to the restored state.
    /// [`mutations`](Self::mutations) and [`events`](Self::events) are empty until the next commit.
    /// Events are not taken back: a subscription keeps those of the undone ticks.
    ///
    /// # Errors
    ///
    /// [`Refusal::StaleSnapshot`], if the snapshot is of another simulation, or a restore or a load has made it stale.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Refusal> {
        let position =
            self.snapshots.points.iter().rposition(|point| Arc::ptr_eq(&point.snapshot.tick, &snapshot.tick));
        let position = position.ok_or(Refusal::StaleSnapshot)?;
        // All that can panic comes first.
        let (page, Point { queued, values, .. }) =
            (self.snapshots.first_page + position, &self.snapshots.points[position]);
        let mut values = values.clones(queued.iter().map(|&((_, number, _), row)| (number, row)));
        if self.subscribers.are_any() {
            self.subscribers.stage_jump(&self.world, restored_values(&self.world, page));
        }
        self.abandon_queue();
        #[cfg(feature = "bevy")]
        self.jump_log.note_restore(snapshot.tick(), self.world.watch.journal.spawned(page));
        self.jump(|sim| Journal::go_back(&mut sim.world, page));

        self.snapshots.points.truncate(position + 1);
        for &(entry, _) in &self.snapshots.points[position].queued {
            self.queue.refill(&self.world.schema, self.engine.facts_mut(), entry, values.pop(entry.1).1);
        }
        self.note(Moment::Jumped);
        Ok(())
    }

    /// Drops the queue, and the tick that has begun.
    #[inline]
    pub(super) fn abandon_queue(&mut self) {
        if self.queue.is_sealed() {
            self.engine.abandon(&mut self.world, &mut self.queue);
        }
        self.queue.clear(self.engine.facts_mut());
        self.later_relevances.clear();
    }
}

/// Each output and entity that going back to `page` may change. A pair may repeat: its first entry has the published
/// value that it will have.
fn restored_values(world: &World, page: usize) -> Vec<(u32, Entity, Option<Borrowed<'_>>)> {
    // Entities that were unpublished when the page was opened become unpublished again.
    let (births, mut values) =
        (HashSet::<Entity>::from_iter(world.watch.journal.births(page).iter().copied()), Vec::new());
    world.watch.journal.for_each_touched(page, |output, entity, value| {
        values.push((output, entity, value.filter(|_| !births.contains(&entity))));
    });
    for &entity in births.iter().filter(|&&entity| world.entities.is_alive(entity)) {
        values.extend(world.outputs_of(entity).map(|output| (output, entity, None)));
    }
    values
}
