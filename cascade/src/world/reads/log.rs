//! Notes what the running calls of a derived rule read.

use std::sync::{
    Mutex, PoisonError,
    atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed},
};

use super::{Key, Tag};

/// It is atomic because a rule may share its `StateOf` with threads of its own.
#[derive(Default)]
pub(crate) struct ReadLog {
    len: AtomicUsize,
    keys: Vec<AtomicU32>,
    /// What has come after `keys` was full.
    overflow: Mutex<Vec<Key>>,
    /// A bit for each size of region that has been read.
    levels: AtomicU32,
}

impl ReadLog {
    #[inline]
    pub fn len(&self) -> usize {
        self.len.load(Relaxed)
    }

    #[inline]
    fn push(&self, key: Key) {
        match self.keys.get(self.len.fetch_add(1, Relaxed)) {
            Some(cell) => cell.store(key.0, Relaxed),
            None => self.overflow(key),
        }
    }

    #[cold]
    fn overflow(&self, key: Key) {
        self.overflow.lock().unwrap_or_else(PoisonError::into_inner).push(key);
    }

    /// Moves the keys to `all`, and returns the levels.
    pub fn drain_into(&mut self, all: &mut Vec<Key>) -> u32 {
        let len = std::mem::take(self.len.get_mut());
        all.extend(self.keys.iter_mut().take(len).map(|cell| Key(*cell.get_mut())));
        if len > self.keys.len() {
            all.extend(std::mem::take(self.overflow.get_mut().unwrap_or_else(PoisonError::into_inner)));
            self.keys.resize_with(len.next_power_of_two(), AtomicU32::default);
        }
        std::mem::take(self.levels.get_mut())
    }
}

/// Notes the reads of one output, if they are a derived rule's.
#[derive(Clone, Copy, Default)]
pub struct Tracker<'a>(Option<(&'a ReadLog, Tag)>);

impl<'a> Tracker<'a> {
    #[inline]
    pub(crate) fn new(log: &'a ReadLog, tag: Tag) -> Self {
        Self(Some((log, tag)))
    }

    #[inline]
    pub(crate) fn is_on(self) -> bool {
        self.0.is_some()
    }

    #[inline]
    pub(crate) fn note(self, key: impl FnOnce(Tag) -> Key) {
        if let Some((log, tag)) = self.0 {
            log.push(key(tag));
        }
    }

    /// Notes that regions of this size are read, so that a move must look for their readers.
    pub(crate) fn note_level(self, level: u32) {
        self.0.inspect(|(log, _)| _ = log.levels.fetch_or(1 << level, Relaxed));
    }
}
