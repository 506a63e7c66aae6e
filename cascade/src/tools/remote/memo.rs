//! Encodes a value once for all the clients that see it.

use std::ops::Range;

use bumpalo::Bump;

use super::{
    ViewError,
    message::{Form, Packed},
    view::{Subject, ViewRule},
};
use crate::{base::NONE, storage::Borrowed};

/// What one view has shown since [`clear`](Self::clear).
#[derive(Default)]
pub(super) struct Memo {
    bytes: Vec<u8>,
    encoded: Vec<Encoded>,
    /// Maps a subject's key to its place in `encoded`. Never cleared: an entry is valid only if that place has the key.
    places: Vec<u32>,
    arena: Bump,
}

struct Encoded {
    key: u32,
    form: Form,
    checksum: u16,
    bytes: Range<usize>,
}

impl Memo {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.encoded.clear();
    }

    /// Encodes a value, or reuses the subject's earlier bytes. A value that was made for one viewer is never shared,
    /// since a type's `Eq` may overlook the very field that is hidden.
    #[inline]
    pub fn encode(&mut self, view: &ViewRule, subject: Subject, value: Borrowed<'_>) -> Result<Packed<'_>, ViewError> {
        let Subject { entity, key } = subject;
        if view.is_personal {
            self.clear();
        }
        self.places.resize(self.places.len().max(key as usize + 1), NONE);
        let place = &mut self.places[key as usize];
        if self.encoded.get(*place as usize).is_none_or(|encoded| encoded.key != key) {
            let start = self.bytes.len();
            let written = view.wire.write(value, &mut self.bytes, &mut self.arena);
            let (form, checksum) = written.map_err(|reason| ViewError::Unfit { view: view.name, entity, reason })?;
            *place = self.encoded.len() as u32;
            self.encoded.push(Encoded { key, form, checksum, bytes: start..self.bytes.len() });
        }
        let Encoded { form, checksum, ref bytes, .. } = self.encoded[*place as usize];
        Ok(Packed { form, checksum, bytes: &self.bytes[bytes.clone()] })
    }
}
