//! `&T` and `Option<&T>`, of a fact or an output.

use super::{BoundPort, Call, Context, Param, Source, role::HasSubject};
use crate::{
    base::{NONE, Stamp, each},
    facts::CHUNK,
    schema::{Access, Data, IsFact, IsOutput},
    storage::{RowsOf, Slice, TableOf},
};

/// Where a `&T` comes from, by the [class](Data::Class) of `T`.
pub trait Supplies<'a, T: 'a> {
    type Source: Source<'a, Item = &'a T> + Copy;
}

impl<'a, F: 'static> Supplies<'a, F> for IsFact {
    type Source = FactSource<'a, F>;
}

impl<'a, S: 'static> Supplies<'a, S> for IsOutput {
    type Source = OutputSource<'a, S>;
}

pub(super) type SourceOf<'a, T> = <<T as Data>::Class as Supplies<'a, T>>::Source;

impl<'a, T: Data<Class: Supplies<'a, T>>, R: HasSubject> Param<'a, R> for &'a T {
    const ACCESS: Access = Access::reference(T::INFO, true);
    type Source = SourceOf<'a, T>;
}

impl<'a, T: Data<Class: Supplies<'a, T>>, R: HasSubject> Param<'a, R> for Option<&'a T> {
    const ACCESS: Access = Access::reference(T::INFO, false);
    type Source = Optional<SourceOf<'a, T>>;
}

/// The row of each call, counted from the first call's, where calls are for consecutive rows.
static CONSECUTIVE: [u32; CHUNK as usize] = {
    let mut rows = [0; CHUNK as usize];
    each!(row in 0, CHUNK => { rows[row] = row as u32 });
    rows
};

/// For each call, its row of one fact.
#[derive(Clone, Copy)]
pub(super) struct RowOfCall<'a> {
    /// Empty if no call has a row.
    pub rows: &'a [u32],
    /// The row from which they count.
    pub first: u32,
}

impl<'a> RowOfCall<'a> {
    #[inline]
    pub fn of(cx: &Context<'a>, port: BoundPort) -> Self {
        match cx.calls {
            calls if calls.has_details && port.place != NONE => {
                Self { rows: &calls.reads[port.place as usize], first: 0 }
            }
            calls if calls.source == Some(port.number) => Self { rows: &CONSECUTIVE, first: calls.first_row },
            _ => Self { rows: &[], first: 0 },
        }
    }
}

/// Supplies `&F`.
pub struct FactSource<'a, F> {
    values: RowsOf<'a, Stamp, F>,
    rows: &'a [u32],
}

#[inline(never)]
fn take_fact<'a>(cx: &Context<'a>) -> (Slice<'a, Stamp>, &'a [u32]) {
    let port = cx.take_port();
    let RowOfCall { rows, first } = RowOfCall::of(cx, port);
    (cx.closed.get(port.number).map_or(Slice::EMPTY, |values| values.slice(first as usize..usize::MAX)), rows)
}

impl<'a, F: 'static> Source<'a> for FactSource<'a, F> {
    type Item = &'a F;

    #[inline]
    fn bind(cx: &'a Context<'a>) -> Self {
        let (values, rows) = take_fact(cx);
        Self { values: values.of(), rows }
    }

    #[inline]
    fn fetch(&self, call: Call) -> Option<&'a F> {
        if call.index < self.rows.len() { self.values.get(self.rows[call.index] as usize) } else { None }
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
