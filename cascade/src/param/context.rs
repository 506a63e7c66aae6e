//! What the tick hands to a rule's loop.

use std::{cell::Cell, error::Error};

use crate::{
    base::{NONE, Stamp},
    engine::tick::{Outbox, Passes, Picks},
    facts::Column,
    schema::{LinkedRule, Port},
    storage::{Heads, Sink, Tail},
    world::World,
};

/// Some calls of one rule, and all that its parameters can be bound to.
pub struct Context<'a> {
    pub(crate) world: &'a World,
    pub(crate) columns: &'a [Column],
    pub(crate) outbox: &'a Outbox,
    pub(crate) picks: &'a Picks,
    pub(crate) rule: &'a LinkedRule,
    pub(crate) passes: &'a Passes,
    pub(crate) calls: Calls<'a>,
    pub(crate) ports: &'a [Port],
    /// The next port to bind.
    pub(crate) port: Cell<u32>,
    /// The index of the running call. After a panic it tells which call that was.
    pub(crate) running: Cell<u32>,
    pub(crate) skipped: Cell<u32>,
    /// Whether the running call has left an error in the outbox.
    pub(crate) has_failed: Cell<bool>,
}

/// One call of a rule.
#[derive(Clone, Copy)]
pub struct Call {
    /// Its place in the lanes.
    pub(crate) index: usize,
    /// Its subject, and the fact that causes it.
    pub(crate) cause: Stamp,
}

impl Call {
    /// The call at `index`.
    #[inline]
    pub fn new(index: usize, cause: &Stamp) -> Self {
        Self { index, cause: *cause }
    }
}

/// A list of calls.
#[derive(Clone, Copy)]
pub(crate) struct Calls<'a> {
    /// The index of each.
    pub order: &'a [u32],
    /// By index.
    pub causes: Heads<'a, Stamp>,
}

impl Calls<'_> {
    #[inline]
    pub fn get(&self, position: usize) -> Option<Call> {
        let index = *self.order.get(position)? as usize;
        Some(Call { index, cause: self.causes.get(index) })
    }
}

/// Iterates over [`Context::calls`].
pub struct CallsIter<'a> {
    order: &'a [u32],
    causes: Heads<'a, Stamp>,
    running: &'a Cell<u32>,
}

impl CallsIter<'_> {
    /// Whether there is another call. Unlike an `Option`, this leaves the loop no niche to test.
    #[inline]
    pub fn has_next(&self) -> bool {
        !self.order.is_empty()
    }

    /// The index of the next call.
    #[inline]
    pub fn next_index(&mut self) -> usize {
        let [index, rest @ ..] = self.order else { return usize::MAX };
        self.order = rest;
        self.running.set(*index);
        *index as usize
    }

    /// The next call.
    #[inline]
    pub fn next_call(&mut self) -> Call {
        let index = self.next_index();
        Call { index, cause: self.causes.get(index) }
    }
}

/// For each call, a row of one column.
#[derive(Clone, Copy)]
pub(crate) struct Lane<'a> {
    pub rows: &'a [u32],
    /// Added to each.
    pub base: u32,
}

impl Lane<'_> {
    /// The call's row. If it has none, `None` or [`NONE`].
    #[inline]
    pub fn row(&self, index: usize) -> Option<usize> {
        if index < self.rows.len() { Some((self.rows[index] + self.base) as usize) } else { None }
    }

    /// The call's row, or [`NONE`].
    #[inline]
    pub fn get(&self, index: usize) -> u32 {
        self.row(index).map_or(NONE, |row| row as u32)
    }
}

impl<'a> Context<'a> {
    /// The calls. The iterator's state is its own, so that the loop can keep it in registers.
    #[inline]
    pub fn calls(&self) -> CallsIter<'_> {
        CallsIter { order: self.calls.order, causes: self.calls.causes, running: &self.running }
    }

    /// The rows of the rule's trigger, by the index of a call. One row has both the cause and the value.
    #[inline(never)]
    pub fn triggers(&self) -> Tail<'a, Stamp> {
        self.columns[self.ports[0].index as usize].rows.tail(self.picks.base as usize)
    }

    /// Passes over the port of a `&F` that is the trigger.
    #[inline]
    pub fn pass_port(&self) {
        self.port.set(self.port.get() + 1);
    }

    /// Counts a call that lacks an argument.
    #[inline]
    pub fn skip(&self) {
        self.skipped.set(self.skipped.get() + 1);
    }

    /// Leaves the running call's error, and returns that the loop does not go on.
    #[cold]
    pub(crate) fn refuse(&self, error: Box<dyn Error + Send + Sync>) -> bool {
        self.outbox.error.set(Some(error));
        self.has_failed.set(true);
        false
    }

    // What binds a parameter is out of line, since a game has thousands of those to compile.

    /// The next port, and its position in the rule.
    #[inline]
    pub(crate) fn take_port(&self) -> (Port, usize) {
        let position = self.port.replace(self.port.get() + 1) as usize;
        (self.ports[position], position)
    }

    /// The number of the next port's type.
    #[inline]
    pub(crate) fn take_index(&self) -> usize {
        self.take_port().0.index as usize
    }

    #[inline(never)]
    pub(crate) fn take_inlet(&self) -> &'a Sink<Stamp> {
        &self.outbox.inlets[self.take_index()].sink
    }
}
