//! Answers "why did this happen?" and "why did it not?".
//!
//! While a tick runs, the [`Tracer`] only counts and times. The commit copies the tick's facts into
//! a [`Trace`]. All else happens when someone asks: an [`Explainer`] follows the facts' stamps and
//! the rules' ports to [`tree`]s and [`obstacles`].

pub(crate) mod any;
mod explainer;
mod obstacles;
mod trace;
mod tracer;
mod tree;
mod unexplained;
mod why;
mod why_not;

pub use any::{AnyEvent, AnyMutation, AnyValue};
pub(crate) use explainer::Explainer;
use trace::Trace;
pub use tracer::RuleCost;
pub(crate) use tracer::Tracer;
pub use unexplained::Unexplained;
pub use why::{Fate, Source, What, Why};
pub use why_not::{Reason, WhyNot};

/// The path of a rule, for [`Simulation::why_not`](crate::Simulation::why_not). Unlike a string,
/// the compiler checks it.
#[macro_export]
macro_rules! rule_of {
    ($($segment:ident)::+) => {
        const { $($segment)::+::__CASCADE_FEATURE_OR_ITEM.rule_path() }
    };
}
