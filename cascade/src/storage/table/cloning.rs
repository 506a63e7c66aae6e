//! Makes one table a clone of another, reusing the memory of the table and of its values.
//!
//! A key is added only once its value is whole, so a table stays valid if a value's `clone` panics.

use super::{Filter, Table, for_each_entry, hashed};
use crate::{base::ones, storage::shape::check_type};

impl Clone for Table {
    fn clone(&self) -> Self {
        let mut clone = self.empty_with_same_room();
        clone.clone_from(self);
        clone
    }

    /// Panics unless the values are of one type.
    #[inline(always)]
    fn clone_from(&mut self, source: &Self) {
        check_type(self.memory.type_id, source.memory.type_id);
        match (&*self.present, &*source.present) {
            // The common case when a small game is forked: both tables have the same keys.
            // SAFETY: both are arrays of one type, with a value at each of these positions.
            (&[ours], &[theirs]) if ours == theirs => unsafe {
                self.memory.shape.clone_each_over(source.memory.cell(0), self.memory.cell(0), ours);
            },
            _ if self.is_empty() && source.is_empty() => {}
            // SAFETY: the types are equal.
            _ => unsafe { self.clone_keys_and_values(source) },
        }
    }
}

impl Table {
    /// Drops the values, and keeps the memory.
    pub fn clear(&mut self) {
        if self.is_array() {
            (0..self.present.len()).for_each(|word| self.drop_word(word, self.present[word]));
        } else {
            // A removal may move a later key into the cell.
            for cell in 0..self.memory.capacity as usize {
                while let Some(key) = hashed::key_in(&self.memory, cell) {
                    self.remove(key);
                }
            }
        }
    }

    fn empty_with_same_room(&self) -> Self {
        let (memory, present) = (self.memory.zeroed(self.memory.capacity), vec![0; self.present.len()].into());
        let filter = Filter::new(if self.is_array() { 0 } else { memory.capacity as usize });
        Self { memory, present, len: 0, span: 0, filter }
    }

    /// # Safety
    ///
    /// Both tables hold the same type.
    #[inline(never)]
    unsafe fn clone_keys_and_values(&mut self, source: &Self) {
        let has_room = match self.is_array() {
            true => source.span <= self.memory.capacity,
            false => source.is_empty() || !source.is_array() && source.memory.capacity <= self.memory.capacity,
        };
        if !has_room {
            *self = source.empty_with_same_room();
        }
        self.span = source.span.max(self.span);
        // SAFETY: the types are equal, and there is room.
        unsafe {
            if self.is_array() && source.is_array() { self.clone_array(source) } else { self.clone_by_key(source) }
        }
    }

    /// In an array, drops the values whose keys are the `bits` of `word`.
    #[inline]
    fn drop_word(&mut self, word: usize, bits: u64) {
        ones(bits).for_each(|position| drop(self.remove(word as u32 * 64 + position)));
    }

    /// # Safety
    ///
    /// Both tables are arrays of the same type, and `self` has room for each of the source's keys.
    #[inline]
    unsafe fn clone_array(&mut self, source: &Self) {
        let shape = self.memory.shape;
        for word in 0..self.present.len() {
            let (ours, theirs) = (self.present[word], source.present.get(word).copied().unwrap_or(0));
            self.drop_word(word, ours & !theirs);
            let (from, to) = (source.memory.cell(word * 64), self.memory.cell(word * 64));
            // SAFETY: both have a value at each of these positions.
            unsafe { shape.clone_each_over(from, to, ours & theirs) };
            for position in ones(theirs & !ours) {
                let offset = position as usize * shape.size;
                // SAFETY: the source has a value there, and we have an empty cell.
                unsafe { shape.clone_to(from.add(offset), to.add(offset)) };
                self.present[word] |= 1 << position;
                self.len += 1;
            }
        }
    }

    /// # Safety
    ///
    /// Both tables hold the same type, and `self` has room for the source's keys once its other keys are gone.
    #[inline(never)]
    unsafe fn clone_by_key(&mut self, source: &Self) {
        let (shape, mut has_others) = (self.memory.shape, false);
        for_each_entry(&self.memory, &self.present, |key, _| has_others |= !source.contains(key));
        if has_others {
            self.clear();
        }
        for_each_entry(&source.memory, &source.present, |key, from| {
            if let Some(to) = self.find(key) {
                // SAFETY: both are values in use.
                return unsafe { shape.clone_over(from, to) };
            }
            let cell = if self.is_array() { key as usize } else { hashed::vacancy(&self.memory, key) };
            // SAFETY: the cell exists and holds no value.
            unsafe { shape.clone_to(from, self.memory.value(cell)) };
            self.claim(key);
            self.len += 1;
        });
    }
}
