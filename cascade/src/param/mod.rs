//! What a rule can take and return, and the loop that a macro writes for it.
//!
//! ```text
//! let at = <&Position as Param<Reducer>>::bind(&mut ports);    // once for many calls
//! let mut outlet = <MoveCandidate as Outcome>::bind(&mut ports);
//! let (triggers, mut next) = (cx.triggers().of::<MoveRequested>(), cx.start());
//! while next < triggers.len() {
//!     let (cause, request) = triggers.row(next);
//!     let call = Call::new(next, cause);
//!     next += 1;
//!     let Some(at) = at.fetch(call) else { cx.skip(); continue };
//!     plan(request, at).land(&mut outlet, call);
//! }
//! ```
//!
//! This is the only code that is compiled once for each of a game's types, so it stays small: the engine decides
//! beforehand all that does not depend on the type.

mod batch;
mod blocks;
mod context;
mod decision;
mod derivation;
mod edit;
mod emit;
mod facts;
mod judgement;
mod later;
mod outcome;
mod plain;
mod previous;
mod reference;
mod revision;
mod rng;
pub mod role;
mod then;

pub use batch::Batch;
pub(crate) use context::{BoundPort, BoundRule, RuleDetails};
pub use context::{Call, Context, Lent, Loop, Ports};
pub use decision::{Commit, Decision, Verdict};
pub use derivation::Derivation;
pub use edit::{Edited, Sequel};
pub use emit::{Emit, Publish, Spawn};
pub use facts::{Facts, FactsIter};
pub use judgement::Judgement;
pub use later::{Later, Timer};
pub use outcome::Outcome;
pub use plain::{Res, StateOf, Tick, clone_field};
pub use previous::Previous;
pub use reference::FactSource;
pub use revision::{Revision, duplicate};
pub use rng::Rng;
pub use then::{Then, Wait};

use self::blocks::{BlockCall, BlockCalls};
use crate::schema::Access;

/// A type that a rule of the given [`role`] can take.
#[diagnostic::on_unimplemented(
    message = "a rule cannot take `{Self}`",
    label = "not a parameter that cascade can supply",
    note = "a rule takes `Entity`, `&F`, `Option<&F>` or `Facts<F>` of a fact, `&S` or `Option<&S>` of an output, \
            `State`, `Res<T>`, `Tick`, `Rng`, `Emit<F>`, `Then<F>`, `Wait<F>`, `Later<F>`, `Spawn<B>` or `Publish<E>`",
    note = "a `#[fact]` or an `#[output]` is taken by shared reference, and a value from the host as `Res<T>`",
    note = "to change an output, emit a fact that its `#[committer]` reads"
)]
pub trait Param<'a, Role>: Sized {
    /// What the parameter reads or writes.
    const ACCESS: Access;
    /// Supplies the parameter to each call.
    type Source: Source<'a, Item = Self>;

    /// Binds the source.
    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Self::Source {
        Source::bind(ports)
    }
}

/// Supplies one parameter to many calls.
pub trait Source<'a> {
    /// The parameter.
    type Item;

    /// Takes from `ports` one port for each type or resource in the parameter's access.
    fn bind(ports: &mut Ports<'a>) -> Self;

    /// The argument, or `None` to skip the call.
    fn fetch(&self, call: Call) -> Option<Self::Item>;

    /// `fetch`, for the calls of one block.
    #[inline]
    fn in_block<'s>(
        &'s self,
        calls: &'s BlockCalls<'s>,
    ) -> impl Fn(BlockCall) -> Option<Self::Item> + use<'a, 's, Self> {
        |at| self.fetch(calls.call(at))
    }
}
