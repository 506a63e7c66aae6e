//! `Later<F>`, and the handle of a timer.

use std::{fmt, hash::Hash, marker::PhantomData};

use super::{Call, Context, Param, Ports, Source, role::Reduces};
use crate::{
    Entity, Fact,
    base::Stamp,
    facts::{Outbox, Setting, is_counted},
    schema::{Access, Usage},
    storage::{Borrowed, SinkOf},
};

/// A rule's parameter that sets timers, which emit `F` in a later tick.
///
/// Setting or cancelling a timer takes effect when the running tick commits. A timer ends without firing if its entity
/// dies.
///
/// ```
/// # use cascade::prelude::*;
/// # #[fact] struct Light;
/// # #[fact] struct Explode;
/// # #[fact] struct Burning(Timer<Explode>);
/// # #[fact] struct Douse;
/// #[output]
/// struct Fuse(Timer<Explode>);
///
/// #[reducer(on = Light)]
/// fn light(bomb: Entity, later: Later<Explode>) -> Burning {
///     Burning(later.after(90, bomb, Explode))
/// }
///
/// #[reducer(on = Douse)]
/// fn douse(fuse: &Fuse, later: Later<Explode>) {
///     later.cancel(fuse.0);
/// }
/// ```
pub struct Later<'a, F> {
    sink: SinkOf<'a, Setting, F>,
    outbox: &'a Outbox,
    fact: u32,
    /// The number of the tick's first timer of `F`.
    first: u64,
    tick: u64,
    cause: Stamp,
}

impl<F: 'static> Later<'_, F> {
    /// Emits `fact` on `entity` in the `ticks`th tick after this one. 0 counts as 1.
    pub fn after(&self, ticks: u32, entity: Entity, fact: F) -> Timer<F> {
        let timer = Timer::new(self.first + self.sink.len() as u64);
        if let Some(stamp) = self.outbox.try_stamp(entity, self.cause)
            && (!const { is_counted::<F>() }
                || self.outbox.has_room_for(Borrowed::new(&fact, self.sink.shape()), self.cause))
        {
            self.sink.push(Setting { stamp, due: self.tick + u64::from(ticks.max(1)) }, fact);
            self.outbox.timers.settings.set(self.outbox.timers.settings.get() + 1);
        }
        timer
    }

    /// Cancels `timer`. This does nothing if the timer fires in this tick, or has already fired.
    pub fn cancel(&self, timer: Timer<F>) {
        if self.outbox.try_stamp(self.cause.entity, self.cause).is_some() {
            self.outbox.timers.cancelled.borrow_mut().push((self.fact, timer.number));
        }
    }
}

impl<'a, F: Fact, R: Reduces> Param<'a, R> for Later<'a, F> {
    const ACCESS: Access = Access::Type(Usage::Later, F::INFO);
    type Source = Self;
}

impl<'a, F: 'static> Source<'a> for Later<'a, F> {
    type Item = Self;

    fn bind(ports: &mut Ports<'a>) -> Self {
        if const { is_counted::<F>() } {
            ports.cx.begin_counting();
        }
        let (fact, Context { world, outbox, .. }) = (ports.take().number, ports.cx);
        let (sink, first) = (outbox.timers.sinks[&fact].of(), world.timers.count(fact));
        Self { sink, outbox, fact, first, tick: world.tick, cause: Stamp::NO_CAUSE }
    }

    #[inline]
    fn fetch(&self, call: Call) -> Option<Self> {
        Some(Self { cause: call.cause, ..*self })
    }
}

/// The handle of a timer for the fact `F`, by which it can be cancelled. An output can keep it.
///
/// Timers are numbered, and a restore, a load or the end of a speculation winds that numbering back. So a handle that
/// the host kept from an undone tick may name another timer.
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent, bound = ""))]
pub struct Timer<F> {
    pub(crate) number: u64,
    #[cfg_attr(feature = "serde", serde(skip))]
    fact: PhantomData<fn() -> F>,
}

impl<F> Timer<F> {
    pub(crate) const fn new(number: u64) -> Self {
        Self { number, fact: PhantomData }
    }
}

crate::base::copy!([F] Timer<F>);

impl<F> PartialEq for Timer<F> {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl<F> Eq for Timer<F> {}

impl<F> crate::Value for Timer<F> {
    fn same(&self, other: &Self) -> bool {
        self == other
    }

    fn hash_value(&self, hasher: &mut crate::ValueHasher) {
        self.number.hash_value(hasher);
    }
}

impl<F> Hash for Timer<F> {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.number.hash(hasher);
    }
}

impl<F> fmt::Debug for Timer<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Timer").field(&self.number).finish()
    }
}
