//! The tasks that have work, and how far the step has come.

/// A bit for each task. Finding the next costs what has been woken, not the length of the schedule.
pub(super) struct Agenda {
    words: Vec<u64>,
    /// A bit for each word that may have any.
    summary: Vec<u64>,
    /// The first task that has not had its turn.
    position: usize,
}

impl Agenda {
    pub fn new(tasks: usize) -> Self {
        Self { words: vec![0; tasks / 64 + 1], summary: vec![0; tasks / 4096 + 1], position: 0 }
    }

    #[inline(always)]
    pub fn wake(&mut self, task: u32) {
        let word = &mut self.words[task as usize / 64];
        if *word == 0 {
            self.summary[task as usize / 4096] |= 1 << (task / 64 % 64);
        }
        *word |= 1 << (task % 64);
    }

    #[inline(always)]
    pub fn wake_all(&mut self, tasks: &[u32]) {
        tasks.iter().for_each(|&task| self.wake(task));
    }

    #[inline(always)]
    pub fn is_woken(&self, task: u32) -> bool {
        self.words[task as usize / 64] >> (task % 64) & 1 == 1
    }

    /// Takes the next woken task.
    #[inline(always)]
    pub fn next(&mut self) -> Option<usize> {
        let task = self.first_from(self.position)?;
        self.words[task / 64] &= !(1 << (task % 64));
        self.position = task + 1;
        Some(task)
    }

    /// Whether `task` has yet to have its turn.
    #[inline]
    pub fn is_ahead(&self, task: u32) -> bool {
        task as usize >= self.position
    }

    /// The task that was taken last.
    pub fn current(&self) -> Option<usize> {
        self.position.checked_sub(1)
    }

    /// Goes back, so that `task` is the first that can be next.
    #[inline]
    pub fn rewind(&mut self, task: usize) {
        self.position = task;
    }

    /// Makes the current task the next.
    pub fn put_back(&mut self) {
        self.position -= 1;
        self.wake(self.position as u32);
    }

    /// Whether a task from `first` on has been woken after its turn.
    pub fn has_missed(&mut self, first: u32) -> bool {
        self.first_from(first as usize).is_some_and(|task| task < self.position)
    }

    #[inline(always)]
    fn first_from(&mut self, task: usize) -> Option<usize> {
        match self.words[task / 64] >> (task % 64) {
            0 => self.first_in_later_word(task / 64 + 1),
            bits => Some(task + bits.trailing_zeros() as usize),
        }
    }

    #[inline]
    fn first_in_later_word(&mut self, mut word: usize) -> Option<usize> {
        while word < self.words.len() {
            match self.summary[word / 64] >> (word % 64) {
                0 => word = (word / 64 + 1) * 64,
                bits => {
                    word += bits.trailing_zeros() as usize;
                    if self.words[word] != 0 {
                        return Some(word * 64 + self.words[word].trailing_zeros() as usize);
                    }
                    self.summary[word / 64] &= !(1 << (word % 64));
                }
            }
        }
        None
    }

    pub fn clear(&mut self) {
        self.words.fill(0);
        self.position = 0;
    }
}
