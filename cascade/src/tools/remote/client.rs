//! What a server knows of one client.

use smallvec::SmallVec;

use super::message::{Entry, Form, Packed, Section};
use crate::{
    Entity,
    base::{Bitset, ChurnMap},
};

/// Identifies one connection to a [`Server`](crate::remote::Server). A server never reuses an id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(pub(super) u64);

pub(super) struct Client {
    pub id: ClientId,
    pub viewer: Entity,
    /// Whether the client's next message is a first message.
    pub is_new: bool,
    /// How many messages the client has sent since the last update.
    pub received: u32,
    /// The encoded sections of the events that the client has seen since the last update.
    pub events: Vec<u8>,
    /// Indexed by view number.
    pub sent: Vec<Sent>,
}

/// What a client's replica holds of one view. Only a comparison with this decides what is sent, so a hidden value
/// cannot affect a message.
#[derive(Default)]
pub(super) struct Sent {
    /// The keys of `values`, in order and quick to test.
    pub slots: Bitset,
    values: ChurnMap<u32, Held>,
}

struct Held {
    entity: Entity,
    form: Form,
    bytes: SmallVec<[u8; 16]>,
}

impl Sent {
    /// Sends the value, unless the replica has it.
    #[inline]
    pub fn show(&mut self, entity: Entity, value: Packed<'_>, section: &mut Section<'_>) {
        let Packed { form, bytes, .. } = value;
        let mut entry = Entry::Set(entity, form);
        if self.slots.insert(entity.slot()) {
            self.values.insert(entity.slot(), Held { entity, form, bytes: SmallVec::from_slice(bytes) });
        } else {
            let held = self.values.get_mut(&entity.slot()).expect("the slots are its keys");
            if (held.entity, held.form, &held.bytes[..]) == (entity, form, bytes) {
                return;
            }
            if held.entity == entity && form == Form::Compact {
                entry = Entry::Change(entity.slot());
            }
            (held.entity, held.form) = (entity, form);
            held.bytes.clear();
            held.bytes.extend_from_slice(bytes);
        }
        section.add(entry, Some(value));
    }

    /// Removes the value in this slot, if the replica has one.
    #[inline]
    pub fn hide(&mut self, slot: u32, section: &mut Section<'_>) {
        if self.slots.contains(slot) {
            self.slots.remove(slot);
            self.values.remove(&slot);
            section.add(Entry::Remove(slot), None);
        }
    }
}
