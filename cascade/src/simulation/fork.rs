//! Independent copies of a simulation.

use super::Simulation;
use crate::world::{Resources, World};

impl Simulation {
    /// Makes an independent simulation with the same state, queued inputs and rules. Given the same inputs, it gives
    /// the same results.
    ///
    /// The fork has the same guardrails, threads and tracing. The two simulations share each resource until one of them
    /// [changes](Self::resource_make_mut) it.
    ///
    /// The fork has no subscriptions, snapshots, recording or middleware, and its [`mutations`](Self::mutations) and
    /// [`events`](Self::events) are empty until its first commit. If a tick has begun and not committed, the fork
    /// starts that tick again.
    ///
    /// ```
    /// # use cascade::prelude::*;
    /// # #[output] struct Health(u32);
    /// # #[cascade::schema(Health)] struct Game;
    /// let mut sim = Simulation::new(Game);
    /// let hero = sim.spawn(Health(10));
    /// let mut fork = sim.fork();
    /// fork.destroy(hero);
    /// fork.tick()?;
    /// assert!(sim.is_alive(hero) && !fork.is_alive(hero));
    /// # Ok::<(), cascade::TickError>(())
    /// ```
    #[must_use]
    pub fn fork(&self) -> Self {
        let mut fork = self.twin();
        self.fork_into(&mut fork);
        fork
    }

    /// Turns `other` into a [fork](Self::fork) of this simulation. `other` loses its state, subscriptions, snapshots,
    /// recording and middleware.
    ///
    /// If both simulations descend from the same call of [`build`](crate::Builder::build), this reuses the memory of
    /// `other`, and copies fields with `clone_from`. If cloning a field panics, `other` is left half copied: drop it.
    pub fn fork_into(&self, other: &mut Self) {
        if !self.engine.is_twin_of(&other.engine) {
            self.make_twin(other);
        }
        other.return_borrowed_world();
        other.forget_all_but_world();
        other.world.copy_from(&self.world);
        other.copy_all_but_world(self);
    }

    /// An empty simulation that shares this one's immutable parts.
    pub(super) fn twin(&self) -> Self {
        let world = World::new(self.world.schema.clone(), Resources::default(), 0);
        let engine = self.engine.twin(&world);
        Self::from_parts(
            world,
            engine,
            #[cfg(feature = "serde")]
            self.catalog.clone(),
        )
    }

    #[cold]
    fn make_twin(&self, other: &mut Self) {
        // Keep the count of jumps, so that whoever follows `other` sees that its state has jumped.
        let jumps = other.jumps + other.engine.undone_spawns;
        *other = self.twin();
        other.jumps = jumps;
    }

    /// Drops the queue, the last tick, and all that the host has attached.
    pub(super) fn forget_all_but_world(&mut self) {
        self.abandon_queue();
        self.published.clear(&mut self.world.watch.journal);
        self.engine.tracing.forget_last();
        self.subscribers.clear();
        self.middleware.clear();
        self.snapshots.restart(0);
        #[cfg(feature = "serde")]
        if self.recorder.is_some() {
            self.set_recorder(None);
        }
        #[cfg(feature = "bevy")]
        (self.jump_log = Default::default());
        self.jumps += 1;
    }

    /// Copies everything but the world from `source`. `self` must be a twin that has been
    /// [cleared](Self::forget_all_but_world).
    pub(super) fn copy_all_but_world(&mut self, source: &Self) {
        // Without `..`, so that a new field cannot be forgotten.
        let Self {
            world,
            queue,
            engine,
            published: _,
            subscribers: _,
            middleware: _,
            snapshots: _,
            #[cfg(feature = "serde")]
                catalog: _,
            #[cfg(feature = "serde")]
                recorder: _,
            word: _,
            later_relevances,
            jumps: _,
            stage: _,
            loan: _,
            #[cfg(feature = "bevy")]
                jump_log: _,
        } = source;
        self.engine.copy_from(engine);
        self.queue.copy_from(self.engine.facts_mut(), &world.schema, queue, engine.facts());
        if !later_relevances.is_empty() {
            self.later_relevances.clone_from(later_relevances);
        }
    }
}
