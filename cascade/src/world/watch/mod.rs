//! The *watchers*, which follow the world's edits. Each is off until a game uses a feature that needs it.
//!
//! Watchers clone and hash the values of an edit, which may panic. So they hear of an edit before it is final, and
//! what they have heard since a [`Mark`] can be taken back.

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
    base::{AtHand, Panics, Payload, panics},
    storage::{Borrowed, Owned, Rows, Table},
};

/// One change of the world.
#[derive(Clone, Copy)]
pub(crate) enum Edit<'a> {
    /// The number is how many slots are free while the entity lives.
    Spawned(Entity, u32),
    /// The number is as in `Spawned`. Earlier edits have removed the entity's outputs and relevance.
    Destroyed(Entity, u32),
    /// An entity gets, changes or loses an output.
    Output {
        output: u32,
        entity: Entity,
        previous: Option<Borrowed<'a>>,
        next: Option<Borrowed<'a>>,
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
    /// A timer is set again after a failure. It keeps its number.
    TimerResumed(Pending, Borrowed<'a>),
    /// A timer is due but cannot fire, and so is delayed.
    TimerPostponed {
        previous: Pending,
        next: Pending,
        value: Borrowed<'a>,
    },
    /// A timer has fired or was cancelled.
    TimerEnded(Pending, Borrowed<'a>),
}

/// An edit after which the world has no use for a value.
#[derive(Clone, Copy)]
pub(super) enum Loss {
    Output(u32, Entity),
    Timer(Pending),
}

/// How far each watcher had got.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    journal: usize,
    digest: Option<(u64, u64)>,
    #[cfg(feature = "serde")]
    edit_log: Option<[usize; 2]>,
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
        self.journal.is_open() || self.has_more_than_journal()
    }

    #[inline]
    fn has_more_than_journal(&self) -> bool {
        let is_taped = cfg_select! {
            feature = "serde" => self.edit_log.is_some(),
            _ => false,
        };
        self.digest.is_some() || is_taped
    }

    /// Says whether the coming edits are a tick's or the host's.
    #[cfg_attr(not(feature = "serde"), expect(unused_variables, reason = "only a recording tells them apart"))]
    pub fn set_ticking(&mut self, is_ticking: bool) {
        #[cfg(feature = "serde")]
        self.edit_log.iter_mut().for_each(|edit_log| edit_log.is_ticking = is_ticking);
    }

    /// Resets the watchers, for a world that becomes a copy of the world that `source` watches.
    #[inline]
    pub fn follow_copy_of(&mut self, source: &Self) {
        self.journal.forget_all();
        self.digest.clone_from(&source.digest);
        #[cfg(feature = "serde")]
        drop(self.edit_log.take());
    }

    #[inline]
    pub(super) fn mark(&self) -> Mark {
        Mark {
            journal: self.journal.mark(),
            digest: self.digest.as_ref().map(Digest::mark),
            #[cfg(feature = "serde")]
            edit_log: self.edit_log.as_deref().map(EditLog::mark),
        }
    }

    #[cold]
    pub(super) fn rewind(&mut self, mark: Mark) {
        self.journal.rewind(mark.journal);
        self.digest.iter_mut().zip(mark.digest).for_each(|(digest, mark)| digest.rewind(mark));
        #[cfg(feature = "serde")]
        self.edit_log.iter_mut().zip(mark.edit_log).for_each(|(edit_log, mark)| edit_log.rewind(mark));
    }

    /// Tells the watchers of an edit that carries no value, and so cannot panic.
    #[inline]
    pub(super) fn tell<'a>(&mut self, schema: &Schema, edit: impl FnOnce() -> Edit<'a>) {
        if self.is_on() {
            self.pass_on(schema, edit());
        }
    }

    /// Tells the watchers of a host's edit. If a watcher panics, all forget the edit, and the host gets the panic.
    #[inline]
    pub(super) fn tell_or_panic<'a>(&mut self, schema: &Schema, edit: impl FnOnce() -> Edit<'a>) {
        if self.is_on() {
            self.try_tell(schema, edit()).unwrap_or_else(|payload| panics::resume(payload));
        }
    }

    #[inline(never)]
    fn try_tell(&mut self, schema: &Schema, edit: Edit<'_>) -> Result<(), Payload> {
        let mark = self.mark();
        panics::catch(|| self.pass_on(schema, edit)).inspect_err(|_| self.rewind(mark))
    }

    /// Tells the watchers of an edit that no input can be blamed for. After a panic it tries again without the digest,
    /// which the next hash then rebuilds. So it fails only if the value cannot be cloned.
    pub(super) fn insist(&mut self, schema: &Schema, edit: Edit<'_>) -> Result<(), Payload> {
        self.try_tell(schema, edit).or_else(|_| {
            let digest = self.digest.take();
            self.try_tell(schema, edit).inspect_err(|_| self.digest = digest)
        })
    }

    /// Tells the watchers of a loss. Never fails: a value that the journal cannot clone is kept, and not returned.
    pub(super) fn tell_loss<'a>(&mut self, schema: &Schema, loss: Loss, value: Owned<'a>) -> Option<Owned<'a>> {
        let edit = match loss {
            Loss::Output(output, entity) => Edit::Output { output, entity, previous: Some(value.borrow()), next: None },
            Loss::Timer(timer) => Edit::TimerEnded(timer, value.borrow()),
        };
        if !self.is_on() || self.insist(schema, edit).is_ok() {
            return Some(value);
        }
        let journal = std::mem::take(&mut self.journal);
        // Only the journal clones a lost value, so this cannot fail.
        _ = self.insist(schema, edit);
        self.journal = journal;
        self.journal.keep(loss, value);
        None
    }

    /// Tells the watchers of a try's edit. If there are `panics` afterwards, the caller takes the edit back.
    #[inline]
    pub(super) fn tell_in_try(&mut self, schema: &Schema, edit: Edit<'_>, at_hand: AtHand, panics: &mut Panics) {
        panics.catch(at_hand, || self.pass_on(schema, edit));
    }

    /// Tells the watchers of updates of one output, each of a different entity: from `previous` to what `next` has.
    pub(super) fn tell_updates(
        &mut self,
        schema: &Schema,
        (output, previous, next): (u32, &Rows<Entity>, &Table),
        panics: &mut Panics,
    ) {
        self.journal.note_updates(output, previous, panics);
        if self.has_more_than_journal() {
            for (entity, previous) in previous.iter() {
                let edit = Edit::Output { output, entity, previous: Some(previous), next: next.get(entity.slot()) };
                panics.catch(AtHand::Output(output, entity), || self.pass_on_after_journal(schema, edit));
            }
        }
    }

    #[inline(never)]
    fn pass_on(&mut self, schema: &Schema, edit: Edit<'_>) {
        self.journal.note(edit);
        self.pass_on_after_journal(schema, edit);
    }

    #[inline]
    fn pass_on_after_journal(&mut self, schema: &Schema, edit: Edit<'_>) {
        // A derived output follows from the other state, so it is in neither the hash nor a recording.
        if let Edit::Output { output, .. } = edit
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
