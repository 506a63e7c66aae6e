//! A number that panics when it is told to, and knows whether it is dropped once.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeSet,
    fmt,
    hash::{Hash, Hasher},
    panic,
};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub const POISON: u32 = 666;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Clone,
    Hash,
    Eq,
    Coordinates,
}

pub const METHODS: [Method; 4] = [Method::Clone, Method::Hash, Method::Eq, Method::Coordinates];

#[derive(Clone, Copy)]
pub enum Trap {
    /// Every call on [`POISON`] panics.
    Poison(Method),
    /// One call panics, after this many others.
    Countdown(Method, u32),
}

thread_local! {
    static TRAP: Cell<Option<Trap>> = const { Cell::new(None) };
    static HAS_SPRUNG: Cell<bool> = const { Cell::new(false) };
    static MADE: Cell<u64> = const { Cell::new(0) };
    static ALIVE: RefCell<BTreeSet<u64>> = const { RefCell::new(BTreeSet::new()) };
    static DROPPED_TWICE: Cell<bool> = const { Cell::new(false) };
}

/// Runs `play` with the trap set, and tells whether a call has panicked.
pub fn with_trap<R>(trap: Trap, play: impl FnOnce() -> R) -> (R, bool) {
    TRAP.set(Some(trap));
    let result = play();
    TRAP.set(None);
    (result, HAS_SPRUNG.take())
}

/// Runs `look` as if no trap were set.
pub fn unharmed<R>(look: impl FnOnce() -> R) -> R {
    let (trap, result) = (TRAP.take(), look());
    TRAP.set(trap);
    result
}

#[track_caller]
pub fn assert_each_was_dropped_once(case: impl fmt::Debug) {
    assert_eq!((ALIVE.take().len(), DROPPED_TWICE.take()), (0, false), "{case:?}");
}

pub struct Fragile {
    pub number: u32,
    id: u64,
}

impl Fragile {
    pub fn new(number: u32) -> Self {
        let id = MADE.replace(MADE.get() + 1);
        ALIVE.with_borrow_mut(|alive| alive.insert(id));
        Self { number, id }
    }
}

fn call(method: Method, numbers: &[u32]) {
    match TRAP.get() {
        Some(Trap::Poison(trapped)) if trapped == method && numbers.contains(&POISON) => {}
        Some(Trap::Countdown(trapped, 0)) if trapped == method => TRAP.set(None),
        Some(Trap::Countdown(trapped, left)) if trapped == method => {
            return TRAP.set(Some(Trap::Countdown(method, left - 1)));
        }
        _ => return,
    }
    HAS_SPRUNG.set(true);
    // Unlike `panic!`, it prints nothing.
    panic::resume_unwind(Box::new("it broke"));
}

impl Clone for Fragile {
    fn clone(&self) -> Self {
        call(Method::Clone, &[self.number]);
        Self::new(self.number)
    }
}

impl Hash for Fragile {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        call(Method::Hash, &[self.number]);
        self.number.hash(hasher);
    }
}

impl PartialEq for Fragile {
    fn eq(&self, other: &Self) -> bool {
        call(Method::Eq, &[self.number, other.number]);
        self.number == other.number
    }
}

impl Eq for Fragile {}

impl cascade::Point for Fragile {
    const DIMENSIONS: usize = 2;

    fn coordinates(&self) -> [f64; 3] {
        call(Method::Coordinates, &[self.number]);
        [self.number.into(), 0.0, 0.0]
    }
}

impl Drop for Fragile {
    fn drop(&mut self) {
        DROPPED_TWICE.set(DROPPED_TWICE.get() | !ALIVE.with_borrow_mut(|alive| alive.remove(&self.id)));
    }
}

impl fmt::Debug for Fragile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number.fmt(f)
    }
}

impl Serialize for Fragile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.number.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Fragile {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u32::deserialize(deserializer).map(Self::new)
    }
}
