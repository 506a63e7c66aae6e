//! What each call of a derived rule has read, so that a change finds the calls to make again.
//!
//! The reads are state, though neither saved nor hashed: whatever undoes a derived value undoes its reads too.

mod key;
mod log;
mod readers;

pub(crate) use key::{Key, Tag};
pub(crate) use log::ReadLog;
pub use log::Tracker;
pub(crate) use readers::Readers;

use crate::{Schema, base::clone_fields};

pub(crate) struct Reads {
    /// By the derived output. Empty if the schema has none.
    readers: Vec<Option<Box<Readers>>>,
    /// The value of `Resources::changes` that the derived values are up to date with.
    pub resource_changes: u64,
}

clone_fields!([] Reads: readers, resource_changes);

/// The reads that some edits have replaced, oldest first.
#[derive(Default)]
pub(crate) struct OldReads {
    /// For each edit: the output, the reader's slot, and how many of `keys` belong to the edit.
    edits: Vec<[u32; 3]>,
    keys: Vec<Key>,
}

impl Reads {
    pub fn new(schema: &Schema) -> Self {
        let outputs = (0..schema.output_count as u32).filter(|_| schema.derived_rules().next().is_some());
        Self { readers: outputs.map(|it| schema.is_derived(it).then(Box::default)).collect(), resource_changes: 0 }
    }

    #[inline]
    pub fn of(&self, output: u32) -> &Readers {
        self.readers[output as usize].as_ref().expect("the output is derived")
    }

    #[inline]
    pub fn of_mut(&mut self, output: u32) -> &mut Readers {
        self.readers[output as usize].as_mut().expect("the output is derived")
    }

    pub fn shrink(&mut self, slots: usize) {
        self.readers.iter_mut().flatten().for_each(|readers| readers.shrink(slots as u32));
    }

    /// Replaces the reads of the call for `slot` with `keys`, and adds the replaced reads to `old`.
    pub fn replace(&mut self, output: u32, slot: u32, keys: &[Key], old: &mut OldReads) {
        let (readers, before) = (self.of_mut(output), old.keys.len());
        old.keys.extend(readers.keys_of(slot));
        old.edits.push([output, slot, (old.keys.len() - before) as u32]);
        readers.set(slot, keys);
    }

    /// Undoes the edits in `old`, and leaves it empty. The reads that this replaces go to `redo`, for undoing the undo.
    #[inline]
    pub fn undo(&mut self, old: &mut OldReads, mut redo: Option<&mut OldReads>) {
        while let Some([output, slot, len]) = old.edits.pop() {
            let first = old.keys.len() - len as usize;
            match &mut redo {
                Some(redo) => self.replace(output, slot, &old.keys[first..], redo),
                None => self.of_mut(output).set(slot, &old.keys[first..]),
            }
            old.keys.truncate(first);
        }
    }
}

impl OldReads {
    pub fn append(&mut self, newer: &mut Self) {
        self.edits.append(&mut newer.edits);
        self.keys.append(&mut newer.keys);
    }

    pub fn clear(&mut self) {
        self.edits.clear();
        self.keys.clear();
    }
}
