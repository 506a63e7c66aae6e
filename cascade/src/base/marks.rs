//! A set of slots that is emptied without clearing its memory.

/// A slot is marked if its byte equals `current`.
#[derive(Default)]
pub(crate) struct Marks {
    bytes: Vec<u8>,
    current: u8,
}

impl Marks {
    /// Empties the set, and makes room for the slots below `slots`.
    #[inline]
    pub fn clear(&mut self, slots: usize) {
        self.current = self.current.wrapping_add(1);
        if self.current == 0 || self.bytes.len() < slots {
            self.renew(slots);
        }
    }

    /// Makes room for the slots below `slots`, and keeps the marks.
    #[inline]
    pub fn reserve(&mut self, slots: usize) {
        if self.bytes.len() < slots {
            self.renew(slots);
        }
    }

    #[inline]
    pub fn has(&self, slot: u32) -> bool {
        self.bytes.get(slot as usize) == Some(&self.current)
    }

    #[cold]
    fn renew(&mut self, slots: usize) {
        if self.current == 0 {
            self.bytes.fill(0);
            self.current = 1;
        }
        self.bytes.resize(slots.max(self.bytes.len()), 0);
    }

    #[inline]
    pub fn marker(&mut self) -> Marker<'_> {
        Marker { bytes: &mut self.bytes, current: self.current }
    }
}

/// A view of [`Marks`] that a loop can keep in registers.
pub(crate) struct Marker<'a> {
    bytes: &'a mut [u8],
    current: u8,
}

impl Marker<'_> {
    /// Limits the view to the slots below `slots`, so that a loop which checks that bound needs no second check.
    #[inline]
    pub fn below(self, slots: usize) -> Self {
        Self { bytes: &mut self.bytes[..slots], ..self }
    }

    #[inline]
    pub fn has(&self, slot: u32) -> bool {
        self.bytes[slot as usize] == self.current
    }

    /// Marks `slot`, and tells whether it was unmarked.
    #[inline]
    pub fn mark(&mut self, slot: u32) -> bool {
        std::mem::replace(&mut self.bytes[slot as usize], self.current) != self.current
    }
}
