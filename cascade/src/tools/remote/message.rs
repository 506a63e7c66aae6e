//! The layout of a server's message: a [`Header`], then sections until its end.
//!
//! A section is a view's number, its entries, a 0, and in two bytes the sum of its values' checksums. An entry starts
//! with one number, which holds its slot and what it does. Among outputs the slots rise, and each is written as the gap
//! from the last. Numbers are postcard's varints.

use serde::{Deserialize, Serialize};

use super::MessageError;
use crate::Entity;

/// Goes into a protocol's fingerprint, so that another layout is refused.
pub(super) const LAYOUT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    /// Present in a first message. It is the first field, so that any build can read the fingerprint.
    pub start: Option<Start>,
    /// Counts the server's updates.
    pub number: u64,
    pub tick: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Start {
    #[serde(with = "postcard::fixint::le")]
    pub fingerprint: u64,
    pub viewer: Entity,
}

impl Header {
    pub fn write(&self, to: &mut Vec<u8>) {
        postcard::to_io(self, to).expect("a header can be written");
    }
}

/// How a value is written. See [`value`](super::value).
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Compact,
    Named,
}

/// A value that is ready to be sent.
#[derive(Clone, Copy)]
pub(super) struct Packed<'a> {
    pub form: Form,
    pub checksum: u16,
    pub bytes: &'a [u8],
}

/// What an entry does. All but a removal are followed by a value.
#[derive(Clone, Copy)]
pub(super) enum Entry {
    /// Gives a compact value to the entity that has this output in this slot.
    Change(u32),
    Remove(u32),
    /// Gives a value to an entity that may be new to the client.
    Set(Entity, Form),
}

/// One view's part of a message. Nothing is written for a view without entries.
pub(super) struct Section<'a> {
    to: &'a mut Vec<u8>,
    /// The view's number, until it has been written.
    view: Option<usize>,
    slots: Slots,
    sum: u16,
}

impl<'a> Section<'a> {
    pub fn new(view: usize, is_event: bool, to: &'a mut Vec<u8>) -> Self {
        Self { to, view: Some(view), slots: Slots::new(is_event), sum: 0 }
    }

    #[inline]
    pub fn add(&mut self, entry: Entry, value: Option<Packed<'_>>) {
        if let Some(view) = self.view.take() {
            write_number(view as u64, self.to);
        }
        let (slot, kind) = match entry {
            Entry::Change(slot) => (slot, 0),
            Entry::Remove(slot) => (slot, 1),
            Entry::Set(entity, Form::Compact) => (entity.slot(), 2),
            Entry::Set(entity, Form::Named) => (entity.slot(), 3),
        };
        write_number(1 + ((u64::from(slot) - self.slots.least) << 2 | kind), self.to);
        if let Entry::Set(entity, _) = entry {
            write_number(entity.to_bits() >> 32, self.to);
        }
        self.slots.pass(slot);
        if let Some(Packed { checksum, bytes, .. }) = value {
            self.sum = self.sum.wrapping_add(checksum);
            self.to.extend_from_slice(bytes);
        }
    }
}

/// Ends the section on drop, so that it is whole even if its view panics.
impl Drop for Section<'_> {
    fn drop(&mut self) {
        if self.view.is_none() {
            self.to.push(0);
            self.to.extend(self.sum.to_le_bytes());
        }
    }
}

/// What the next slot of a section is counted from.
pub(super) struct Slots {
    least: u64,
    is_event: bool,
}

impl Slots {
    pub fn new(is_event: bool) -> Self {
        Self { least: 0, is_event }
    }

    #[inline]
    fn pass(&mut self, slot: u32) {
        if !self.is_event {
            self.least = u64::from(slot) + 1;
        }
    }
}

#[inline]
pub(super) fn write_number(number: u64, to: &mut Vec<u8>) {
    postcard::to_io(&number, to).expect("a number can be written");
}

/// The rest of a message.
pub(super) struct Unread<'a>(pub &'a [u8]);

impl<'a> Unread<'a> {
    pub fn take<T: Deserialize<'a>>(&mut self) -> Result<T, MessageError> {
        let (value, rest) = postcard::take_from_bytes(self.0).map_err(MessageError::malformed)?;
        self.0 = rest;
        Ok(value)
    }

    /// Reads a length, and then that many bytes.
    pub fn counted_bytes(&mut self) -> Result<&'a [u8], MessageError> {
        self.take()
    }

    /// Reads the sum of checksums that follows the last entry of a section.
    pub fn sum(&mut self) -> Result<u16, MessageError> {
        self.take().map(u16::from_le_bytes)
    }

    /// The next entry of a section, or `None` after the last.
    pub fn entry(&mut self, slots: &mut Slots) -> Result<Option<Entry>, MessageError> {
        let Some(head) = self.take::<u64>()?.checked_sub(1) else { return Ok(None) };
        let impossible = || MessageError::malformed("it has an impossible handle");
        let slot = u32::try_from(slots.least + (head >> 2)).map_err(|_| impossible())?;
        slots.pass(slot);
        let form = match head & 3 {
            0 => return Ok(Some(Entry::Change(slot))),
            1 => return Ok(Some(Entry::Remove(slot))),
            2 => Form::Compact,
            _ => Form::Named,
        };
        let entity =
            Entity::from_bits(u64::from(self.take::<u32>()?) << 32 | u64::from(slot)).ok_or_else(impossible)?;
        Ok(Some(Entry::Set(entity, form)))
    }
}
