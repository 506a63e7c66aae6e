//! Notes what the running calls of a derived rule read.

use std::{
    mem, ptr,
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::Relaxed},
    },
};

use super::{Key, Tag};

/// A rule may share its `StateOf` with threads of its own, and only those threads pay for a lock. The thread that
/// makes the calls avoids even an atomic addition, which would keep its cache misses from overlapping.
#[derive(Default)]
pub(crate) struct ReadLog {
    /// The thread that makes the calls. Only it writes the next three fields.
    caller: usize,
    len: AtomicUsize,
    keys: Vec<AtomicU32>,
    /// The reads that came after `keys` was full.
    overflow: Mutex<Vec<Key>>,
    /// What other threads have read for the running call.
    helped: Mutex<Vec<Key>>,
    was_helped: AtomicBool,
    /// A bit for each size of region that has been read.
    levels: AtomicU32,
}

/// A number that no other living thread has. Unlike a `ThreadId`, it takes one instruction to get.
#[inline]
fn this_thread() -> usize {
    thread_local!(static BYTE: u8 = const { 0 });
    BYTE.with(|byte| ptr::from_ref(byte).addr())
}

fn lock(keys: &Mutex<Vec<Key>>) -> MutexGuard<'_, Vec<Key>> {
    keys.lock().unwrap_or_else(PoisonError::into_inner)
}

impl ReadLog {
    /// Makes this thread the one that makes the coming calls.
    pub fn begin(&mut self) {
        self.caller = this_thread();
    }

    /// Ends a call, and returns how many reads the log has now.
    #[inline]
    pub fn end_call(&self) -> u32 {
        if self.was_helped.load(Relaxed) {
            self.add_helped();
        }
        self.len.load(Relaxed) as u32
    }

    #[inline]
    fn push(&self, key: Key) {
        let len = self.len.load(Relaxed);
        match self.keys.get(len) {
            Some(cell) if this_thread() == self.caller => {
                cell.store(key.0, Relaxed);
                self.len.store(len + 1, Relaxed);
            }
            _ => self.push_slowly(key),
        }
    }

    #[cold]
    fn push_slowly(&self, key: Key) {
        if this_thread() == self.caller {
            lock(&self.overflow).push(key);
            self.len.fetch_add(1, Relaxed);
        } else {
            lock(&self.helped).push(key);
            self.was_helped.store(true, Relaxed);
        }
    }

    #[cold]
    fn add_helped(&self) {
        self.was_helped.store(false, Relaxed);
        lock(&self.helped).drain(..).for_each(|key| self.push(key));
    }

    /// Moves the keys to `all`, and takes the `levels` bits.
    pub fn drain_into(&mut self, all: &mut Vec<Key>) -> u32 {
        let len = mem::take(self.len.get_mut());
        all.extend(self.keys.iter_mut().take(len).map(|cell| Key(*cell.get_mut())));
        if len > self.keys.len() {
            all.extend(mem::take(&mut *lock(&self.overflow)));
            self.keys.resize_with(len.next_power_of_two(), AtomicU32::default);
        }
        mem::take(self.levels.get_mut())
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
