//! What the tick hands to a rule's loop.

use std::{cell::Cell, error::Error};

use crate::{
    facts::{Column, Pass, Stamp},
    link::NONE,
    schema::{LinkedRule, Port},
    storage::{Heads, Sink},
    tick::{Outbox, Picks},
    world::World,
};

/// Some calls of one rule, and all that its parameters can be bound to.
pub struct Context<'a> {
    pub(crate) world: &'a World,
    pub(crate) columns: &'a [Column],
    pub(crate) outbox: &'a Outbox,
    pub(crate) picks: &'a Picks,
    pub(crate) rule: &'a LinkedRule,
    pub(crate) pass: Pass,
    /// Which pass of its cycle that is, from 1.
    pub(crate) pass_count: u32,
    pub(crate) calls: Calls<'a>,
    pub(crate) ports: &'a [Port],
    /// Behind a reference, so that the compiler knows that nothing else here changes in the loop.
    pub(crate) at: &'a Position,
}

/// How far a rule's loop has come.
pub(crate) struct Position {
    /// The next port to bind.
    pub port: Cell<usize>,
    /// The position of the next call. After a panic it tells which call that was.
    pub next: Cell<usize>,
    pub skipped: Cell<u32>,
}

/// One call of a rule.
#[derive(Clone, Copy)]
pub struct Call {
    /// Its place in the lanes.
    pub(crate) index: usize,
    /// Its subject, and the fact that causes it.
    pub(crate) cause: Stamp,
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

/// For each call, a row of one column.
#[derive(Clone, Copy)]
pub(crate) struct Lane<'a> {
    pub rows: &'a [u32],
    /// Added to each.
    pub base: u32,
}

impl Lane<'_> {
    /// The call's row, or [`NONE`].
    #[inline]
    pub fn get(&self, index: usize) -> u32 {
        if index < self.rows.len() { self.rows[index] + self.base } else { NONE }
    }
}

impl<'a> Context<'a> {
    /// The next call.
    #[inline]
    pub fn next_call(&self) -> Option<Call> {
        let call = self.calls.get(self.at.next.get())?;
        self.at.next.set(self.at.next.get() + 1);
        Some(call)
    }

    /// Counts a call that lacks an argument.
    #[inline]
    pub fn skip(&self) {
        self.at.skipped.set(self.at.skipped.get() + 1);
    }

    /// Ends the loop with the running call's error.
    #[cold]
    pub(crate) fn refuse(&self, error: Box<dyn Error + Send + Sync>) {
        self.outbox.error.set(Some((self.at.next.replace(usize::MAX) - 1, error)));
    }

    /// The next port, and its position in the rule.
    #[inline]
    pub(crate) fn take_port(&self) -> (Port, usize) {
        let position = self.at.port.replace(self.at.port.get() + 1);
        (self.ports[position], position)
    }

    /// The number of the next port's type.
    #[inline]
    pub(crate) fn take_index(&self) -> usize {
        self.take_port().0.index as usize
    }

    #[inline]
    pub(crate) fn take_inlet(&self) -> &'a Sink<Stamp> {
        &self.outbox.inlets[self.take_index()].sink
    }
}
