//! `&T` and `Option<&T>`, of a fact or an output.

use super::{Call, Context, Lane, Param, Source, role::HasSubject};
use crate::{
    base::Stamp,
    schema::{Access, Data},
    storage::{Rows, RowsOf, Table, TableOf},
};

impl<'a, T: Data, R: HasSubject> Param<'a, R> for &'a T {
    const ACCESS: Access = Access::reference(T::INFO, true);
    type Source = T::Source<'a>;
}

impl<'a, T: Data, R: HasSubject> Param<'a, R> for Option<&'a T> {
    const ACCESS: Access = Access::reference(T::INFO, false);
    type Source = Optional<T::Source<'a>>;
}

/// Supplies `&F`.
pub struct FactSource<'a, F> {
    rows: RowsOf<'a, Stamp, F>,
    lane: Lane<'a>,
}

impl<'a> Context<'a> {
    #[inline(never)]
    fn take_rows(&self) -> (&'a Rows<Stamp>, Lane<'a>) {
        let (port, position) = self.take_port();
        (&self.columns[port.index as usize].rows, self.picks.lane(port, position))
    }

    #[inline(never)]
    pub(super) fn take_table(&self) -> &'a Table {
        &self.world.stores[self.take_index()].table
    }
}

impl<'a, F: 'static> Source<'a> for FactSource<'a, F> {
    type Item = &'a F;

    #[inline]
    fn bind(cx: &'a Context<'a>) -> Self {
        let (rows, lane) = cx.take_rows();
        Self { rows: rows.of(), lane }
    }

    #[inline]
    fn fetch(&self, call: Call) -> Option<&'a F> {
        self.rows.get(self.lane.row(call.index)?)
    }
}

/// Supplies `&S`.
pub struct OutputSource<'a, S>(TableOf<'a, S>);

impl<'a, S: 'static> Source<'a> for OutputSource<'a, S> {
    type Item = &'a S;

    #[inline]
    fn bind(cx: &'a Context<'a>) -> Self {
        Self(cx.take_table().of())
    }

    #[inline]
    fn fetch(&self, call: Call) -> Option<&'a S> {
        self.0.get(call.cause.entity.slot())
    }
}

/// Supplies `None` where its source would skip the call.
#[derive(Clone, Copy)]
pub struct Optional<S>(S);

impl<'a, S: Source<'a>> Source<'a> for Optional<S> {
    type Item = Option<S::Item>;

    #[inline]
    fn bind(cx: &'a Context<'a>) -> Self {
        Self(S::bind(cx))
    }

    #[inline]
    fn fetch(&self, call: Call) -> Option<Self::Item> {
        Some(self.0.fetch(call))
    }
}

crate::base::copy!([F] FactSource<'_, F>);
crate::base::copy!([S] OutputSource<'_, S>);
