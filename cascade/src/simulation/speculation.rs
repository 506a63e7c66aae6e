//! Runs ticks that never happened.
//!
//! A speculation is a fork that does not copy the world. It is another simulation, the *stage*, which borrows the world
//! and takes back its own edits with the journal. The rest of the real simulation is never touched.

use std::{
    mem,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, Mutex, PoisonError},
};

use super::Simulation;
use crate::world::{Journal, Resources, World};

/// Where a borrowed world goes if the closure replaces it, or drops the simulation that has it.
type Home = Arc<Mutex<Option<Box<World>>>>;

pub(super) struct Stage {
    /// Holds an empty world between speculations. During one, it has swapped worlds with the real simulation.
    simulation: Simulation,
    home: Home,
    /// Kept here between speculations. During one, `simulation` has it.
    loan: Option<Box<Loan>>,
    /// The real simulation's edit log, set aside during a speculation.
    #[cfg(feature = "serde")]
    edit_log: Option<Box<crate::world::EditLog>>,
}

/// What it takes to give a world back as it was.
pub(super) struct Loan {
    home: Home,
    /// The page of the journal that holds the speculation's edits.
    page: usize,
    /// The original resources, saved when the speculation first asks to change one.
    resources: Option<Resources>,
}

impl Loan {
    pub fn keep_resources(&mut self, resources: &Resources) {
        self.resources.get_or_insert_with(|| resources.clone());
    }

    /// Takes back the speculation's edits. The caller has already cleared its mutations.
    fn undo(&mut self, world: &mut World) {
        Journal::undo_page(world, self.page);
        if let Some(resources) = self.resources.take() {
            world.resources = resources;
        }
    }
}

impl Simulation {
    /// Calls `explore` with a simulation that behaves like a [fork](Self::fork) of this one, and then undoes all that
    /// `explore` did. Returns what `explore` returns.
    ///
    /// Only the queued inputs are copied. So the cost depends on what `explore` changes, and not on the size of the
    /// world. This simulation's subscriptions, snapshots, recording, middleware, mutations and explanations are not
    /// affected. Speculations can be nested.
    ///
    /// ```
    /// # use cascade::prelude::*;
    /// # #[fact] struct Hit(u32);
    /// # #[output] struct Health(u32);
    /// # #[committer] fn wound(health: &Health, hit: &Hit) -> Health { Health(health.0 - hit.0) }
    /// # #[cascade::schema(wound)] struct Game;
    /// let mut sim = Simulation::new(Game);
    /// let troll = sim.spawn(Health(30));
    /// let preview = sim.speculate(|sim| {
    ///     sim.emit(troll, Hit(7));
    ///     sim.tick().map(|_| sim.get::<Health>(troll).map(|health| health.0))
    /// })?;
    /// assert_eq!((preview, sim.get::<Health>(troll).map(|health| health.0)), (Some(23), Some(30)));
    /// # Ok::<(), cascade::TickError>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If `explore` moves its simulation out, for instance with `mem::swap`, and keeps it. The state of this simulation
    /// is then lost. To keep the result of a speculation, return a [`fork`](Self::fork) of it.
    ///
    /// A panic in `explore` is passed on, after everything has been undone.
    #[track_caller]
    pub fn speculate<R>(&mut self, explore: impl FnOnce(&mut Self) -> R) -> R {
        let mut stage = self.lend_world();
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| explore(&mut stage.simulation)));
        self.take_world_back(stage);
        outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }

    fn lend_world(&mut self) -> Box<Stage> {
        let mut stage = self.stage.take().unwrap_or_else(|| self.new_stage());
        let (borrower, mut loan) = (&mut stage.simulation, stage.loan.take().expect("the stage is not in use"));
        borrower.copy_all_but_world(self);
        #[cfg(feature = "serde")]
        mem::swap(&mut stage.edit_log, &mut self.world.watch.edit_log);
        loan.page = Journal::open_borrowing_page(&mut self.world);
        borrower.snapshots.restart(loan.page + 1);
        borrower.loan = Some(loan);
        mem::swap(&mut self.world, &mut borrower.world);
        stage
    }

    #[cold]
    fn new_stage(&self) -> Box<Stage> {
        let home = Home::default();
        Box::new(Stage {
            simulation: self.twin(),
            loan: Some(Box::new(Loan { home: home.clone(), page: 0, resources: None })),
            home,
            #[cfg(feature = "serde")]
            edit_log: None,
        })
    }

    #[track_caller]
    fn take_world_back(&mut self, mut stage: Box<Stage>) {
        let borrower = &mut stage.simulation;
        if let Some(mut loan) = borrower.loan.take_if(|loan| Arc::ptr_eq(&loan.home, &stage.home)) {
            borrower.forget_all_but_world();
            loan.undo(&mut borrower.world);
            mem::swap(&mut self.world, &mut borrower.world);
            stage.loan = Some(loan);
        } else {
            let world = stage.home.lock().unwrap_or_else(PoisonError::into_inner).take();
            self.world = world.expect("a speculation has moved its simulation out, and kept it: keep a `fork` instead");
        }
        #[cfg(feature = "serde")]
        (self.world.watch.edit_log = stage.edit_log.take());
        self.stage = stage.loan.is_some().then_some(stage);
    }

    /// Gives a borrowed world back. Call it before the world is replaced or dropped. A speculation is left with an
    /// empty world that has the same resources.
    #[inline]
    pub(super) fn return_borrowed_world(&mut self) {
        if let Some(loan) = self.loan.take() {
            self.send_world_home(*loan);
        }
    }

    #[cold]
    fn send_world_home(&mut self, mut loan: Loan) {
        self.abandon_queue();
        self.published.clear(&mut self.world.watch.journal);
        let empty = World::new(self.world.schema.clone(), self.world.resources.clone(), 0);
        loan.undo(&mut self.world);
        *loan.home.lock().unwrap_or_else(PoisonError::into_inner) =
            Some(mem::replace(&mut self.world, Box::new(empty)));
    }
}

impl Drop for Simulation {
    fn drop(&mut self) {
        self.return_borrowed_world();
    }
}
