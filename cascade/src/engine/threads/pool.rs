//! The threads that a simulation may use.

use std::sync::Arc;

use rayon::{Scope, ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// The fewest nanoseconds of calls that repay waking another thread.
const LEAST_WORK: u64 = 100_000;
/// About the most nanoseconds that one thread spends on the jobs that wait together.
/// The thread's results should stay in the cache.
const MOST_WORK: u64 = 4_000_000;
/// The stack of a main thread on most systems.
const USUAL_STACK: usize = 8 << 20;
/// Caps the stack size, since a thread whose stack has no limit reports all the free address space.
const MOST_STACK: usize = 1 << 30;
/// Room for the frames between the start of a helper's stack and its work.
const STACK_MARGIN: usize = 256 << 10;

/// The threads among which [`Builder::threads`](crate::Builder::threads) shares costly rules. This needs the Cargo
/// feature `parallel`.
///
/// The thread that calls `tick` is always one of them, and a rule has as much stack space on the other threads as on
/// that one. Clones of a `Threads` use the same pool.
///
/// ```
/// # use cascade::{Threads, prelude::*};
/// # #[cascade::schema()] struct Game;
/// let sim = Simulation::builder(Game).threads(Threads::new(4)?).build()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Threads {
    /// Rayon's current pool if `None`.
    pool: Option<Arc<ThreadPool>>,
    /// How many threads join the caller.
    helpers: usize,
    pub(super) is_eager: bool,
}

impl Threads {
    /// Uses `count` threads: the one that calls `tick`, and a new pool for the rest. A `count` of 0 counts as 1.
    ///
    /// # Errors
    ///
    /// If the system cannot start the threads.
    pub fn new(count: usize) -> Result<Self, ThreadPoolBuildError> {
        let helpers = count.saturating_sub(1);
        let builder = ThreadPoolBuilder::new()
            .num_threads(helpers)
            .thread_name(|index| format!("cascade {index}"))
            .stack_size(stack_left().max(USUAL_STACK) + STACK_MARGIN);
        let pool = (helpers > 0).then(|| builder.build()).transpose()?;
        Ok(Self { pool: pool.map(Arc::new), helpers, is_eager: false })
    }

    /// Uses as many threads as `pool` has: the one that calls `tick`, and the rest from the pool.
    pub fn in_pool(pool: Arc<ThreadPool>) -> Self {
        Self { helpers: pool.current_num_threads() - 1, pool: Some(pool), is_eager: false }
    }

    /// Like [`in_pool`](Self::in_pool), with rayon's global pool, which has a thread for each core unless it was set up
    /// otherwise.
    pub fn global() -> Self {
        Self { pool: None, helpers: rayon::current_num_threads() - 1, is_eager: false }
    }

    /// Shares out the calls of every rule that can be shared, however cheap they are. That is slow. Use it in tests, to
    /// check with a small world that no rule depends on its thread or on the order of its calls.
    pub fn eager(self) -> Self {
        Self { is_eager: true, ..self }
    }

    /// How many threads there are, the caller included.
    pub fn count(&self) -> usize {
        self.helpers + 1
    }

    pub(super) fn least_work(&self) -> u64 {
        if self.is_eager { 1 } else { LEAST_WORK }
    }

    pub(super) fn most_work(&self) -> u64 {
        MOST_WORK * self.count() as u64
    }

    /// Runs `work` on at most `wanted` threads at once, and waits for them.
    pub(super) fn run<'a>(&self, wanted: usize, work: &'a (dyn Fn() + Sync)) {
        let helpers = self.helpers.min(wanted.saturating_sub(1));
        let start = |scope: &Scope<'a>| {
            // A helper with less stack than the caller works on a temporary stack.
            let stack = stack_left();
            (0..helpers).for_each(|_| scope.spawn(move |_| stacker::maybe_grow(stack, stack + STACK_MARGIN, work)));
            work();
        };
        match &self.pool {
            _ if helpers == 0 => work(),
            Some(pool) => pool.in_place_scope(start),
            None => rayon::in_place_scope(start),
        }
    }
}

/// How many bytes of stack this thread has left.
fn stack_left() -> usize {
    stacker::remaining_stack().unwrap_or(USUAL_STACK).min(MOST_STACK)
}
