//! The running step's facts and plans: all that a rule sees besides the world.
//!
//! A fact is appended to its type's list in the [`FactStore`]. When nothing can add to that list any
//! more, the [`Closer`] removes the facts for dead entities and the duplicates. A rule then walks the
//! rows, or looks them up by entity in their [`Groups`]. All else that rules write goes to the [`Outbox`].

mod archive;
mod budget;
mod bytes;
mod calls;
mod close;
mod column;
mod doomed;
mod duplicates;
mod edits;
mod groups;
mod modifications;
mod outbox;
mod sent;
mod store;
mod timers;

pub(crate) use archive::{Archive, Dropped, Fate};
pub(crate) use budget::{Budget, CHUNK, Paused, Unlimited};
pub(crate) use bytes::{ByteCount, FIRST_MEASURED_STEP, counts_bytes, is_counted};
pub(crate) use calls::{Calls, Conflict, Subjects};
pub(crate) use close::Closer;
pub(crate) use column::{Column, Pass};
pub(crate) use doomed::Doomed;
pub(crate) use edits::{Edits, InPlace, OnClones};
pub(crate) use groups::{EntityIds, Group, Groups, Link, Members, UNGROUPED};
pub(crate) use modifications::{Modification, ModifierLists, Originals, apply_results};
pub(crate) use outbox::{Outbox, Plan, Veto};
pub(crate) use sent::{Sent, SentFacts};
pub(crate) use store::{FactIndex, FactStore, FactType};
pub(crate) use timers::Setting;
