//! What the engine hands to a rule's loop.

use std::cell::Cell;

use super::blocks::Blocks;
use crate::{
    ValueHasher,
    base::{NONE, Stamp},
    facts::{Calls, FIRST_MEASURED_STEP, FactIndex, Outbox},
    storage::{Heads, Sealed, Sinks, Slice, Table},
    world::{Transaction, World},
};

/// The code that a macro makes for a rule: it calls the function for each of the context's calls.
pub struct Loop(pub fn(&Context<'_>, Lent<'_>));

/// The table that the engine may lend to a committer for writing.
pub type Lent<'a> = Option<&'a mut Table>;

/// Some calls of one rule, and all that its parameters can be bound to.
pub struct Context<'a> {
    pub(crate) world: &'a World,
    pub(crate) transaction: &'a Transaction,
    pub(crate) closed: Sealed<'a, Stamp>,
    pub(crate) index: &'a FactIndex,
    pub(crate) sinks: Sinks<'a, Stamp>,
    pub(crate) outbox: &'a Outbox,
    pub(crate) rule: &'a BoundRule,
    pub(crate) calls: &'a Calls,
    /// By call index, up to the last call to make: the rows of `calls.source`, or else the calls' causes.
    pub(crate) rows: Slice<'a, Stamp>,
    /// The index of the first call to make, and one more than that of the last.
    pub(crate) start: u32,
    pub(crate) end: u32,
    /// How many of the calls lacked an argument.
    pub(crate) skipped: Cell<u32>,
}

/// What a rule's parameters need to know about the rule.
#[derive(Clone)]
pub(crate) struct BoundRule {
    /// The first few ports. A loop knows their positions at compile time, so it reads these without a bounds check.
    ports: [BoundPort; NEAR_PORTS],
    pub number: u32,
    pub is_in_cycle: bool,
    pub details: Box<RuleDetails>,
}

const NEAR_PORTS: usize = 4;

/// What few parameters need. It is boxed, so that a large game's rules fit the cache.
#[derive(Clone)]
pub(crate) struct RuleDetails {
    pub is_on_change: bool,
    /// A hasher that has been fed the rule's name.
    pub rng_seed: ValueHasher,
    /// One for each parameter that has storage, and for each part of the return type.
    pub ports: Vec<BoundPort>,
}

impl BoundRule {
    pub fn new(number: u32, is_in_cycle: bool, details: RuleDetails) -> Self {
        let unused = BoundPort { number: NONE, place: NONE };
        let ports = std::array::from_fn(|position| details.ports.get(position).copied().unwrap_or(unused));
        Self { ports, number, is_in_cycle, details: Box::new(details) }
    }

    #[inline]
    fn port(&self, position: usize) -> BoundPort {
        if position < NEAR_PORTS { self.ports[position] } else { self.details.ports[position] }
    }
}

/// Where one parameter, or one part of a return type, finds its storage.
#[derive(Clone, Copy)]
pub(crate) struct BoundPort {
    /// The number of the fact, output, event or use of a resource.
    pub number: u32,
    /// For a fact that is read, its place in [`Calls::reads`], where the trigger has none. For a type that is written,
    /// its list or plan. For an `Rng`, how many other `Rng`s the rule takes before it. For a derived rule's `StateOf`,
    /// its tag.
    pub place: u32,
}

/// One call of a rule.
#[derive(Clone, Copy)]
pub struct Call {
    pub(crate) index: usize,
    /// The call's subject, and the place in the tick's order of the fact that causes the call.
    pub(crate) cause: Stamp,
}

impl Call {
    /// The call at `index`.
    #[inline]
    pub fn new(index: usize, cause: &Stamp) -> Self {
        Self { index, cause: *cause }
    }
}

/// The subjects and causes of some calls, by index.
#[derive(Clone, Copy)]
pub struct Causes<'a>(pub(super) Heads<'a, Stamp>);

impl Causes<'_> {
    /// One more than the last index.
    #[inline]
    pub fn end(&self) -> usize {
        self.0.len()
    }

    /// The call at `index`.
    #[inline]
    pub fn call(&self, index: usize) -> Call {
        Call::new(index, &self.0.get(index))
    }
}

impl<'a> Context<'a> {
    /// The index of the first call.
    #[inline]
    pub fn start(&self) -> usize {
        self.start as usize
    }

    /// The rows of the rule's trigger, by index, up to the last call's.
    #[inline]
    pub fn triggers(&self) -> &Slice<'a, Stamp> {
        &self.rows
    }

    /// What caused each call of a rule that has no trigger, by index.
    #[inline]
    pub fn causes(&self) -> Causes<'a> {
        Causes(self.rows.heads())
    }

    /// Counts a call that lacks an argument.
    #[inline]
    pub fn skip(&self) {
        self.skipped.set(self.skipped.get() + 1);
    }

    /// Counts a committer's call whose fact does not match the pattern. The report does not count it as skipped.
    #[inline]
    pub fn skip_unmatched(&self) {
        self.skip();
        self.outbox.unmatched.set(self.outbox.unmatched.get() + 1);
    }

    /// Must precede calls whose values are [counted](crate::facts::is_counted) in bytes.
    #[inline]
    pub(super) fn begin_counting(&self) {
        self.outbox.bytes.begin_calls(self.rule.is_in_cycle || self.index.step >= FIRST_MEASURED_STEP);
    }

    /// How many calls there are to make.
    #[inline]
    pub(super) fn len(&self) -> usize {
        (self.end - self.start) as usize
    }
}

/// Hands out a rule's ports, in the order of its signature.
pub struct Ports<'a> {
    pub(super) cx: &'a Context<'a>,
    pub(super) lent_table: Lent<'a>,
    /// The next port's position. `Ports` is a local of the loop's function, so the compiler knows each position.
    next: usize,
    /// Whether each table that has been taken can be read by blocks.
    has_blocks: bool,
}

impl<'a> Ports<'a> {
    /// Starts at the first port.
    #[inline]
    pub fn new(cx: &'a Context<'a>, lent_table: Lent<'a>) -> Self {
        Self { cx, lent_table, next: 0, has_blocks: true }
    }

    /// The calls of an `each_tick` rule whose parameters have been bound.
    #[inline]
    pub fn blocks(&self) -> Blocks<'a> {
        Blocks::new(self.cx, !self.has_blocks)
    }

    /// Passes over a port.
    #[inline]
    pub fn skip(&mut self) {
        self.next += 1;
    }

    #[inline]
    pub(super) fn peek(&self) -> BoundPort {
        self.cx.rule.port(self.next)
    }

    #[inline]
    pub(super) fn take(&mut self) -> BoundPort {
        self.next += 1;
        self.cx.rule.port(self.next - 1)
    }

    #[inline]
    pub(super) fn take_table(&mut self) -> &'a Table {
        let table = &self.cx.world.stores[self.take().number as usize].table;
        self.has_blocks &= table.has_blocks();
        table
    }
}
