//! Those who follow the world's edits. Each is off until a game uses what needs it.

mod digest;
#[cfg(feature = "serde")]
mod edit_log;
mod journal;

pub(crate) use digest::Digest;
#[cfg(feature = "serde")]
pub(crate) use edit_log::{Action, Change, EditLog, Track};
pub(crate) use journal::Journal;

use super::Pending;
use crate::{
    Entity, Relevance, Schema,
    storage::{Borrowed, Rows, Table},
};

/// One change of the world.
#[derive(Clone, Copy)]
pub(crate) enum Edit<'a> {
    /// With how many slots are free while the entity lives.
    Spawned(Entity, u32),
    /// Likewise. Its outputs and relevance have gone before.
    Destroyed(Entity, u32),
    /// An entity gets, changes or loses an output.
    Output {
        output: u32,
        entity: Entity,
        previous: Option<Borrowed<'a>>,
        next: Option<Borrowed<'a>>,
    },
    /// Different entities change one output.
    Exchanged {
        output: u32,
        previous: &'a Rows<Entity>,
        next: &'a Table,
    },
    Relevance {
        entity: Entity,
        previous: Relevance,
        next: Relevance,
    },
    Seed {
        previous: u64,
        #[cfg_attr(not(feature = "serde"), expect(dead_code, reason = "only a recording needs it"))]
        next: u64,
    },
    TimerSet(Pending, Borrowed<'a>),
    /// Set again after a failure. It takes no new number.
    TimerResumed(Pending, Borrowed<'a>),
    /// Fired or cancelled.
    TimerEnded(Pending, Borrowed<'a>),
}

#[derive(Default)]
pub(crate) struct Watch {
    pub journal: Journal,
    pub digest: Option<Digest>,
    #[cfg(feature = "serde")]
    pub edit_log: Option<Box<EditLog>>,
}

impl Watch {
    #[inline]
    pub fn is_on(&self) -> bool {
        let is_taped = cfg_select! {
            feature = "serde" => self.edit_log.is_some(),
            _ => false,
        };
        self.journal.is_open() || self.digest.is_some() || is_taped
    }

    /// Starts again, for a world that becomes a copy of the one that `source` watches.
    #[inline]
    pub fn follow_copy_of(&mut self, source: &Self) {
        self.journal.forget_all();
        self.digest.clone_from(&source.digest);
        #[cfg(feature = "serde")]
        drop(self.edit_log.take());
    }

    #[inline]
    pub fn tell<'a>(&mut self, schema: &Schema, edit: impl FnOnce() -> Edit<'a>) {
        if self.is_on() {
            self.pass_on(schema, edit());
        }
    }

    #[inline(never)]
    fn pass_on(&mut self, schema: &Schema, edit: Edit<'_>) {
        self.journal.note(edit);
        // A derived output follows from the rest, so no hash or file has it.
        if let Edit::Output { output, .. } | Edit::Exchanged { output, .. } = edit
            && schema.is_derived(output)
        {
            return;
        }
        if let Some(digest) = &mut self.digest {
            digest.note(schema, edit);
        }
        #[cfg(feature = "serde")]
        if let Some(edit_log) = &mut self.edit_log {
            edit_log.note(schema, edit);
        }
    }
}
