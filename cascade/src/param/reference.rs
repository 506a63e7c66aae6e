//! `&T` and `Option<&T>`, of a fact or an output.

use super::{BlockCall, BlockCalls, BoundPort, Call, Context, Param, Ports, Source, role::HasSubject};
use crate::{
    base::{NONE, Stamp},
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

/// For each call, its row of the port's fact. `None` if each call reads its own row of `calls.source`, and empty if
/// no call has such a fact.
#[inline]
pub(super) fn rows_of_calls<'a>(cx: &Context<'a>, port: BoundPort) -> Option<&'a [u32]> {
    if cx.calls.has_details && port.place != NONE {
        Some(&cx.calls.reads[port.place as usize])
    } else {
        (cx.calls.source != Some(port.number)).then_some(&[])
    }
}

/// Supplies `&F`.
pub struct FactSource<'a, F> {
    values: RowsOf<'a, Stamp, F>,
    /// Each call's row. If `None`, a call's index is its row.
    rows: Option<&'a [u32]>,
}

#[inline(never)]
fn bind_fact<'a>(cx: &Context<'a>, port: BoundPort) -> (Slice<'a, Stamp>, Option<&'a [u32]>) {
    match rows_of_calls(cx, port) {
        None => (cx.rows, None),
        Some([]) => (Slice::without_values(&[]), None),
        rows => (cx.closed.all(port.number), rows),
    }
}

impl<'a, F: 'static> Source<'a> for FactSource<'a, F> {
    type Item = &'a F;

    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Self {
        let (values, rows) = bind_fact(ports.cx, ports.take());
        Self { values: values.of(), rows }
    }

    #[inline]
    fn fetch(&self, call: Call) -> Option<&'a F> {
        self.values.get(row_of(self.rows, call))
    }
}

#[inline]
fn row_of(rows: Option<&[u32]>, call: Call) -> usize {
    match rows {
        Some(rows) => rows[call.index] as usize,
        None => call.index,
    }
}

/// Supplies `&S`.
pub struct OutputSource<'a, S>(TableOf<'a, S>);

impl<'a, S: 'static> Source<'a> for OutputSource<'a, S> {
    type Item = &'a S;

    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Self {
        Self(ports.take_table().of())
    }

    #[inline]
    fn fetch(&self, call: Call) -> Option<&'a S> {
        self.0.get(call.cause.entity.slot())
    }

    #[inline]
    fn in_block<'s>(&'s self, calls: &'s BlockCalls<'s>) -> impl Fn(BlockCall) -> Option<&'a S> + use<'a, 's, S> {
        let block = self.0.block_or_key(calls.block, calls.slots.trailing_zeros());
        move |at| block.get(at.position)
    }
}

/// Supplies `None` where its source would skip the call.
#[derive(Clone, Copy)]
pub struct Optional<S>(S);

impl<'a, S: Source<'a>> Source<'a> for Optional<S> {
    type Item = Option<S::Item>;

    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Self {
        Self(S::bind(ports))
    }

    #[inline]
    fn fetch(&self, call: Call) -> Option<Self::Item> {
        Some(self.0.fetch(call))
    }

    #[inline]
    fn in_block<'s>(&'s self, calls: &'s BlockCalls<'s>) -> impl Fn(BlockCall) -> Option<Self::Item> + use<'a, 's, S> {
        let fetch = self.0.in_block(calls);
        move |at| Some(fetch(at))
    }
}

crate::base::copy!([F] FactSource<'_, F>);
crate::base::copy!([S] OutputSource<'_, S>);
