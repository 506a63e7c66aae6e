//! The tasks that have work, and how far the step has come.

use crate::base::{NumberSet, Numbers};

pub(super) struct Agenda {
    woken: NumberSet,
    /// The first task that has not had its turn.
    position: u32,
}

impl Agenda {
    pub fn new(tasks: usize) -> Self {
        Self { woken: NumberSet::new(tasks), position: 0 }
    }

    #[inline(always)]
    pub fn wake(&mut self, task: u32) {
        self.wake_all(Numbers::of(task));
    }

    #[inline(always)]
    pub fn wake_all(&mut self, tasks: Numbers) {
        self.woken.insert_all(tasks);
    }

    #[inline(always)]
    pub fn is_woken(&self, task: u32) -> bool {
        self.woken.contains(task)
    }

    /// Takes the next woken task.
    #[inline(always)]
    pub fn next(&mut self) -> Option<usize> {
        let Some(task) = self.woken.take_from(self.position) else {
            self.woken.mark_empty();
            return None;
        };
        self.position = task + 1;
        Some(task as usize)
    }

    /// Whether none of the next `count` tasks is woken. It may wrongly say no, since it looks at only one word.
    #[inline(always)]
    pub fn is_clear_for(&self, count: u32) -> bool {
        self.woken.gap_from(self.position) >= count
    }

    /// Goes past the next `count` tasks, none of which is woken.
    #[inline(always)]
    pub fn pass(&mut self, count: u32) {
        self.position += count;
    }

    /// Takes the next `count` tasks off the agenda, because they have been performed along with the current task.
    pub fn take_next(&mut self, count: u32) {
        (self.position..self.position + count).for_each(|task| self.woken.remove(task));
    }

    /// Wakes those of the tasks that have not had their turn.
    #[inline]
    pub fn wake_those_ahead(&mut self, Numbers { word, bits }: Numbers) {
        if bits != 0 {
            let ahead = u64::MAX.unbounded_shl(self.position.saturating_sub(64 * word));
            self.wake_all(Numbers { word, bits: bits & ahead });
        }
    }

    /// The task that was taken last.
    pub fn current(&self) -> Option<usize> {
        (self.position as usize).checked_sub(1)
    }

    /// Goes back, so that `task` is the first that can be next.
    #[inline]
    pub fn rewind(&mut self, task: u32) {
        self.position = task;
    }

    /// Puts the current task back, so that it is taken next.
    pub fn put_back(&mut self) {
        self.position -= 1;
        self.wake(self.position);
    }

    /// Whether a task from `first` on has been woken after its turn.
    pub fn has_missed(&self, first: u32) -> bool {
        self.woken.has_any(first..self.position)
    }

    pub fn clear(&mut self) {
        self.woken.clear();
        self.position = 0;
    }
}
