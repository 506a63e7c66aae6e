//! What reaches beyond one tick, and the features that ship with cascade. One topic a module.

mod atomicity;
mod hash;
mod hierarchy;
mod invariants;
mod keys;
mod late_timers;
mod middleware;
mod processes;
mod random;
mod relevance;
mod reservations;
mod rollback;
mod root_budgets;
mod snapshots;
mod survivors;
mod tasks;
mod timers;
