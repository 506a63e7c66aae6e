//! What the engine hands to a rule's loop.

use std::{cell::Cell, ops::Range};

use crate::{
    ValueHasher,
    base::Stamp,
    facts::{Calls, FactIndex, Outbox},
    storage::{Heads, Sealed, Sink, Sinks, Slice, Table},
    world::{Transaction, World},
};

/// The code that a macro makes for a rule: it calls the function for each of the context's calls.
pub struct Loop(pub fn(&Context<'_>));

/// Some calls of one rule, and all that its parameters can be bound to.
pub struct Context<'a> {
    pub(crate) world: &'a World,
    pub(crate) transaction: &'a Transaction,
    pub(crate) closed: Sealed<'a, Stamp>,
    pub(crate) index: &'a FactIndex,
    pub(crate) sinks: Sinks<'a, Stamp>,
    pub(crate) outbox: &'a Outbox,
    pub(crate) rule: &'a BoundRule,
    pub(crate) ports: &'a [BoundPort],
    /// How many of them have been bound.
    pub(crate) bound: Cell<u32>,
    pub(crate) calls: &'a Calls,
    /// The indexes of the calls to make.
    pub(crate) range: Range<u32>,
    /// How many of them lacked an argument.
    pub(crate) skipped: Cell<u32>,
}

/// What a rule's parameters need to know about it.
pub(crate) struct BoundRule {
    pub number: u32,
    /// It has been fed the rule's path.
    pub rng_seed: ValueHasher,
}

/// Where one parameter, or one part of a return type, finds its storage.
#[derive(Clone, Copy)]
pub(crate) struct BoundPort {
    /// The number of the fact, output, event or use of a resource.
    pub number: u32,
    /// For a fact that is read, its place in [`Calls::reads`], which the trigger does not have. For what
    /// is written, its list or plan. For an `Rng`, how many the rule takes before it.
    pub place: u32,
}

/// One call of a rule.
#[derive(Clone, Copy)]
pub struct Call {
    pub(crate) index: usize,
    /// Its subject, and the place of the fact that causes it.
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
        Call { index, cause: self.0.get(index) }
    }
}

// What binds a parameter is out of line, since a game has thousands of those to compile.
impl<'a> Context<'a> {
    /// The index of the first call.
    #[inline]
    pub fn start(&self) -> usize {
        self.range.start as usize
    }

    /// The rows of the rule's trigger, by index, up to the last call's.
    #[inline(never)]
    pub fn triggers(&self) -> Slice<'a, Stamp> {
        let first = self.calls.first_row as usize;
        let rows = self.calls.source.and_then(|fact| self.closed.get(fact));
        rows.map_or(Slice::EMPTY, |rows| rows.slice(first..first + self.range.end as usize))
    }

    /// Likewise for a rule that has no trigger.
    #[inline(never)]
    pub fn causes(&self) -> Causes<'a> {
        let stamps = match self.calls.source.and_then(|fact| self.closed.get(fact)) {
            Some(rows) => rows.heads().skip(self.calls.first_row as usize),
            None => self.calls.causes[..].into(),
        };
        Causes(stamps.take(self.range.end as usize))
    }

    /// Counts a call that lacks an argument.
    #[inline]
    pub fn skip(&self) {
        self.skipped.set(self.skipped.get() + 1);
    }

    #[inline]
    pub(super) fn take_port(&self) -> BoundPort {
        self.ports[self.bound.replace(self.bound.get() + 1) as usize]
    }

    #[inline(never)]
    pub(super) fn take_sink(&self) -> &'a Sink<Stamp> {
        self.sinks.get(self.take_port().place)
    }

    #[inline(never)]
    pub(super) fn take_table(&self) -> &'a Table {
        &self.world.stores[self.take_port().number as usize].table
    }
}
