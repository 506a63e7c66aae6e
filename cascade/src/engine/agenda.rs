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
        self.woken.insert(task);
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

    /// Makes `task` the current task, unless one of the tasks `before` it is woken. Tells whether it did.
    #[inline(always)]
    pub fn skip_to(&mut self, task: u32, before: Numbers) -> bool {
        let is_next = !self.woken.contains_any(before);
        if is_next {
            self.position = task + 1;
        }
        is_next
    }

    /// Whether any of the next `count` tasks is woken.
    #[inline(always)]
    pub fn has_any_of_next(&self, count: u32) -> bool {
        count > 0 && (self.position..self.position + count).any(|task| self.is_woken(task))
    }

    /// Takes the next `count` tasks off the agenda, because they have been performed along with the current task.
    pub fn take_next(&mut self, count: usize) {
        (self.position..).take(count).for_each(|task| self.woken.remove(task));
    }

    /// Wakes `task` unless it has had its turn.
    #[inline(never)]
    pub fn wake_if_ahead(&mut self, task: u32) {
        if task >= self.position {
            self.wake(task);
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
