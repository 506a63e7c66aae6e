//! The answers to "why did this happen?" and "why did it not?".
//!
//! With [tracing](crate::Simulation::set_tracing) on, [`Simulation::why`](crate::Simulation::why) gives a [`Why`], and
//! [`Simulation::why_not`](crate::Simulation::why_not) a [`WhyNot`]. Each prints as text, and can be read as data.
//! [`AnyMutation`] and [`AnyEvent`] are for tools that show changes without knowing their types.

// A traced tick only leaves a `Trace`. The rest of the work is done on request: an `Explainer` looks things up in the
// trace, and from that `tree` answers `why` and `reasons` answers `why_not`.

mod any;
#[cfg(feature = "inspector")]
mod calls;
mod explainer;
mod obstacles;
mod reasons;
mod seen;
mod tree;
mod unexplained;
mod upstream;
mod why;
mod why_not;

pub use any::{AnyEvent, AnyMutation, AnyValue};
#[cfg(feature = "inspector")]
pub(crate) use calls::{Call, Details, Held};
pub(crate) use explainer::Explainer;
pub use explainer::RuleCost;
#[cfg(feature = "inspector")]
pub(crate) use obstacles::terms;
pub(crate) use reasons::why_not;
#[cfg(feature = "inspector")]
pub(crate) use reasons::why_not_rule;
pub(crate) use tree::why_mutation;
pub use unexplained::Unexplained;
pub use why::{Fate, Source, What, Why};
pub use why_not::{Reason, WhyNot};

/// Turns the path of a rule into the name that [`Simulation::why_not`](crate::Simulation::why_not) takes, as in
/// `rule_of!(combat::strike)`. Unlike a string, the path is checked by the compiler.
#[macro_export]
macro_rules! rule_of {
    ($($segment:ident)::+) => {
        const { $($segment)::+::__CASCADE_FEATURE_OR_ITEM.rule_path() }
    };
}
