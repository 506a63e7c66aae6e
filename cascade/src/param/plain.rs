//! The parameters that read the world: `Entity`, `Tick`, `State`, `StateOf<S>` and `Res<T>`.

use std::ops::Deref;

use super::{
    Call, Param, Ports, Source,
    role::{HasSubject, Role},
};
use crate::{
    Entity, Output, State,
    schema::{Access, ResourceInfo, Usage},
    storage::TableOf,
    world::{Index, Tag, Tracker},
};

impl<R: HasSubject> Param<'_, R> for Entity {
    const ACCESS: Access = Access::NONE;
    type Source = Subject;
}

#[derive(Clone, Copy)]
pub struct Subject;

impl Source<'_> for Subject {
    type Item = Entity;

    #[inline]
    fn bind(_: &mut Ports<'_>) -> Self {
        Self
    }

    #[inline]
    fn fetch(&self, call: Call) -> Option<Entity> {
        Some(call.cause.entity)
    }
}

/// Implements a parameter that is the same for every call, and so is its own source.
macro_rules! constant {
    ($([$($generics:tt)*] $type:ty, $access:expr, |$ports:ident| $bind:expr;)*) => {$(
        impl<'a, R, $($generics)*> Param<'a, R> for $type {
            const ACCESS: Access = $access;
            type Source = Self;
        }

        impl<'a, $($generics)*> Source<'a> for $type {
            type Item = Self;

            #[inline]
            fn bind($ports: &mut Ports<'a>) -> Self {
                $bind
            }

            #[inline]
            fn fetch(&self, _: Call) -> Option<Self> {
                Some(*self)
            }
        }
    )*};
}

constant! {
    [] Tick, Access::Tick, |ports| Tick(ports.cx.world.tick);
    [] State<'a>, Access::State, |ports| State { world: ports.cx.world };
    [T: Send + Sync + 'static] Res<'a, T>, Access::Resource(ResourceInfo::of::<T>()),
        |ports| Res(ports.cx.world.resources.for_port(ports.take().number as usize).downcast_ref().expect("`build` matched the types"));
}

impl<'a, S: Output, R: Role> Param<'a, R> for StateOf<'a, S> {
    const ACCESS: Access = Access::Many(&[Access::Type(Usage::MayHold, S::INFO), Access::Everyone]);
    type Source = Self;

    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Self {
        let tracker = if R::IS_DERIVED {
            Tracker::new(&ports.cx.outbox.reads, Tag(ports.peek().place))
        } else {
            Tracker::default()
        };
        Self { tracker, ..Source::bind(ports) }
    }
}

impl<'a, S: Output> Source<'a> for StateOf<'a, S> {
    type Item = Self;

    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Self {
        Self { table: ports.take_table().of(), state: State { world: ports.cx.world }, tracker: Tracker::default() }
    }

    #[inline]
    fn fetch(&self, _: Call) -> Option<Self> {
        Some(*self)
    }
}

/// A rule's parameter that gives the number of the running tick. The first tick is 0. A tick that has failed keeps its
/// number when it runs again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tick(pub u64);

/// A rule's parameter that gives every entity's `S`, as it was when the step began. Derived rules, and features with
/// `may_read`, take this in place of [`State`].
pub struct StateOf<'a, S> {
    table: TableOf<'a, S>,
    state: State<'a>,
    tracker: Tracker<'a>,
}

impl<'a, S: Output> StateOf<'a, S> {
    /// The entity's `S`, if it is alive and has one.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&'a S> {
        self.tracker.note(|tag| tag.value(entity.slot()));
        self.table.get(entity.slot()).filter(|_| self.state.is_alive(entity))
    }

    /// Whether the entity is alive and has an `S`.
    #[inline]
    pub fn has(&self, entity: Entity) -> bool {
        self.get(entity).is_some()
    }

    /// Each entity that has an `S`, in slot order.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &'a S)> + use<'a, S> {
        self.tracker.note(Tag::whole);
        self.state.query().into_iter()
    }

    /// The look-ups of an index on `S`.
    #[inline]
    pub fn index<I: Index<Output = S>>(&self, index: I) -> I::View<'a> {
        index.view(self.state, self.tracker)
    }
}

crate::base::copy!([S] StateOf<'_, S>);

/// A rule's parameter that gives a read-only value from the host, such as a map, a table or the time step.
///
/// The host gives it to [`Builder::resource`](crate::Builder::resource), and can change it between
/// ticks. A rule that changes it through a lock or an atomic forfeits determinism and rollback.
#[derive(Debug)]
pub struct Res<'a, T>(&'a T);

impl<'a, T> Res<'a, T> {
    /// Wraps `value`, so that a test can call a rule as the function that it is.
    pub fn new(value: &'a T) -> Self {
        Self(value)
    }
}

impl<T> Deref for Res<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0
    }
}

crate::base::copy!([T] Res<'_, T>);

/// A field that a pattern binds, for a parameter that takes it by value.
#[inline]
pub fn clone_field<T: Clone>(field: &T) -> T {
    field.clone()
}
