//! `Previous<S>`.

use super::{Call, Param, Ports, Source, role::LooksBack};
use crate::{
    Entity, Output, State,
    base::Stamp,
    schema::{Access, Changed, Data, Usage},
    storage::RowsOf,
    world::Transaction,
};

/// A rule's parameter that gives an earlier value of `S`. In a reducer with `on_change`, it is the value before the
/// last step. In an [`#[invariant]`](crate::invariant), it is the value that the last committed tick left.
pub struct Previous<'a, S> {
    subject: Entity,
    /// The row of the subject's change, if that change is the call's trigger. It is tried before a search.
    row: usize,
    changes: Changes<'a, S>,
    state: State<'a>,
}

enum Changes<'a, S> {
    /// The last step's changes, sorted by slot.
    OfStep(RowsOf<'a, Stamp, Changed<S>>),
    /// The tick's changes, and the output's number.
    OfTick(&'a Transaction, u32),
}

crate::base::copy!([S] Changes<'_, S>);

impl<'a, S: Output> Previous<'a, S> {
    /// The subject's earlier `S`. It is `None` if the subject had none, or has just been spawned.
    pub fn get(&self) -> Option<&'a S> {
        self.of(self.subject)
    }

    /// Another entity's earlier `S`. In a reducer, it is `None` for an entity that has died.
    pub fn of(&self, entity: Entity) -> Option<&'a S> {
        let changed = match self.changes {
            Changes::OfStep(rows) => find(rows, entity, self.row).map(|changed| changed.0.previous()),
            Changes::OfTick(..) if self.state.world.newborn.contains(entity.slot()) => Some(None),
            Changes::OfTick(transaction, output) => {
                transaction.previous(output, entity).map(|previous| previous?.downcast())
            }
        };
        changed.unwrap_or_else(|| self.state.get(entity))
    }
}

fn find<'a, T>(rows: RowsOf<'a, Stamp, T>, entity: Entity, guess: usize) -> Option<&'a T> {
    let at = |row: usize| rows.get(row).filter(|_| rows.heads().get(row).entity == entity);
    at(guess).or_else(|| at(rows.heads().partition_point(|stamp| stamp.entity.slot() < entity.slot())))
}

impl<'a, S: Output + Send + Sync, R: LooksBack> Param<'a, R> for Previous<'a, S> {
    const ACCESS: Access = match R::ONE_STEP {
        true => Access::Many(&[Access::Type(Usage::MayHold, S::INFO), Access::Type(Usage::Maybe, Changed::<S>::INFO)]),
        false => Access::Many(&[Access::Type(Usage::MayHold, S::INFO), Access::Past]),
    };
    type Source = Self;
}

impl<'a, S: 'static> Source<'a> for Previous<'a, S> {
    type Item = Self;

    fn bind(ports: &mut Ports<'a>) -> Self {
        let (cx, output) = (ports.cx, ports.take().number);
        let changes = match cx.rule.details.is_on_change {
            true => Changes::OfStep(cx.closed.all(ports.take().number).of()),
            false => Changes::OfTick(cx.transaction, output),
        };
        Self { subject: Entity::GLOBAL, row: cx.calls.first_row as usize, changes, state: State { world: cx.world } }
    }

    fn fetch(&self, call: Call) -> Option<Self> {
        Some(Self { subject: call.cause.entity, row: self.row + call.index, ..*self })
    }
}
