//! Tells the Bevy plugin when a handle may have come to mean another entity.
//!
//! A *jump* changes the world by other means than a tick: it is a restore, a load, or the host putting
//! another simulation in this one's place.

use std::{
    collections::BTreeSet,
    mem,
    sync::{Arc, Weak},
};

use super::Simulation;
use crate::{Entity, Output, schema::DESTROY};

/// Stands for whoever reads a simulation's jumps. The simulation notes them only while this exists.
pub(crate) struct Follower(Arc<()>);

/// The jumps that the follower has yet to read, merged into one.
#[derive(Default)]
pub(crate) enum Jump {
    #[default]
    None,
    Restored {
        /// The earliest tick that a restore has gone back to.
        tick: u64,
        /// The entities whose spawn is undone. Their handles will be given out again.
        undone: BTreeSet<Entity>,
    },
    #[cfg_attr(not(feature = "serde"), expect(dead_code, reason = "nothing can be loaded"))]
    Loaded,
    /// This is not the simulation that was followed.
    Replaced,
}

impl Jump {
    /// Whether the entity that had this handle before the jump is gone, whoever has the handle now.
    pub fn ends(&self, entity: Entity) -> bool {
        match self {
            Self::None => false,
            Self::Restored { undone, .. } => undone.contains(&entity),
            Self::Loaded | Self::Replaced => true,
        }
    }
}

#[derive(Default)]
pub(super) struct JumpLog {
    follower: Weak<()>,
    unread: Jump,
}

impl JumpLog {
    #[cfg(feature = "serde")]
    pub fn note_load(&mut self) {
        self.unread = Jump::Loaded;
    }

    pub fn note_restore(&mut self, to: u64, spawned_since: impl Iterator<Item = Entity>) {
        if self.follower.strong_count() == 0 {
            return;
        }
        match &mut self.unread {
            Jump::None => self.unread = Jump::Restored { tick: to, undone: spawned_since.collect() },
            Jump::Restored { tick, undone } => {
                *tick = to.min(*tick);
                undone.extend(spawned_since);
            }
            Jump::Loaded | Jump::Replaced => {}
        }
    }

    fn is_for(&self, follower: &Follower) -> bool {
        self.follower.as_ptr() == Arc::as_ptr(&follower.0)
    }
}

impl Simulation {
    /// Starts to note jumps for a new follower, which it returns. That replaces any earlier follower.
    pub(crate) fn follow(&mut self) -> Follower {
        let follower = Arc::new(());
        self.jump_log = JumpLog { follower: Arc::downgrade(&follower), unread: Jump::None };
        Follower(follower)
    }

    pub(crate) fn unread_jump(&self, follower: &Follower) -> &Jump {
        if self.jump_log.is_for(follower) { &self.jump_log.unread } else { &Jump::Replaced }
    }

    /// Takes the unread jump. If that is [`Jump::Replaced`], `follower` follows this simulation from now on.
    pub(crate) fn read_jump(&mut self, follower: &mut Follower) -> Jump {
        if self.jump_log.is_for(follower) {
            return mem::take(&mut self.jump_log.unread);
        }
        *follower = self.follow();
        Jump::Replaced
    }

    /// A pair that changes whenever an entity may have died. If only the tick number has changed, and by one,
    /// [`destroyed`](Self::destroyed) lists all the deaths.
    pub(crate) fn epoch(&self) -> (u64, u64) {
        (self.world.tick, self.jumps + self.engine.undone_spawns)
    }

    /// The entities that have a `Destroy` waiting for the next tick.
    pub(crate) fn queued_destroys(&self) -> impl Iterator<Item = Entity> {
        let listed = self.engine.facts().lists.get(DESTROY).heads().iter().map(|stamp| stamp.entity);
        listed.chain(self.queue.urgent().filter(|&(fact, _)| fact == DESTROY).map(|(_, entity)| entity))
    }

    /// A copy of the entity's `S` as subscriptions know it: the host's spawn is published with the next tick.
    pub(crate) fn published<S: Output>(&self, entity: Entity) -> Option<S> {
        self.world.published(self.world.schema.number_of(S::INFO)? as u32, entity).map(|value| value.duplicate())
    }
}
