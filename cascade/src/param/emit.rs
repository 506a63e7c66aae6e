//! The parameters that add to the tick: `Emit<F>`, `Publish<E>` and `Spawn<B>`.

use super::{
    Call, Param, Ports, Source,
    role::{Emits, Reduces},
};
use crate::{
    Bundle, Entity, Event, Fact,
    base::Stamp,
    facts::{Outbox, is_counted},
    schema::{Access, TypeInfo, Usage},
    storage::{Borrowed, Owned, SinkOf},
    world::World,
};

/// Writes facts or events on behalf of one call.
struct Writer<'a, T> {
    sink: SinkOf<'a, Stamp, T>,
    outbox: &'a Outbox,
    cause: Stamp,
}

impl<'a, T: 'static> Writer<'a, T> {
    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Self {
        if const { is_counted::<T>() } {
            ports.cx.begin_counting();
        }
        Self { sink: ports.cx.sinks.of(ports.take().place), outbox: ports.cx.outbox, cause: Stamp::NO_CAUSE }
    }

    #[inline]
    fn write(&self, entity: Entity, value: T) {
        let stamp = self.outbox.stamp(entity, self.cause);
        if const { is_counted::<T>() }
            && !self.outbox.has_room_for(Borrowed::new(&value, self.sink.shape()), self.cause)
        {
            return;
        }
        // Check the fact limit only when the buffer must grow.
        if !self.sink.is_full() || self.outbox.may_grow() {
            self.sink.push(stamp, value);
        }
    }
}

/// A rule's parameter that emits `F` on any entity. A fact for a dead entity is rejected, and counted in the report.
///
/// ```
/// # use cascade::prelude::*;
/// # #[fact(bag)] struct Attack { target: Entity }
/// # #[fact(bag)] struct Damage { source: Entity }
/// #[reducer(on = Attack)]
/// fn strike(attacker: Entity, attack: &Attack, damage: Emit<Damage>) {
///     damage.emit(attack.target, Damage { source: attacker });
/// }
/// ```
pub struct Emit<'a, F>(Writer<'a, F>);

impl<F: 'static> Emit<'_, F> {
    /// Emits `fact` on `entity`: in this step or, from a committer, in the next.
    #[inline]
    pub fn emit(&self, entity: Entity, fact: F) {
        self.0.write(entity, fact);
    }
}

impl<'a, F: Fact, R: Emits> Param<'a, R> for Emit<'a, F> {
    const ACCESS: Access = Access::Type(Usage::Emit, F::INFO);
    type Source = Self;
}

impl<'a, F: 'static> Source<'a> for Emit<'a, F> {
    type Item = Self;

    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Self {
        Self(Writer::bind(ports))
    }

    #[inline]
    fn fetch(&self, call: Call) -> Option<Self> {
        Some(Self(Writer { cause: call.cause, ..self.0 }))
    }
}

/// A rule's parameter that publishes the event `E`, which the host reads with
/// [`Simulation::events`](crate::Simulation::events) if the tick commits.
pub struct Publish<'a, E>(Writer<'a, E>);

impl<E: 'static> Publish<'_, E> {
    /// Publishes `event` about `entity`. Equal events do not collapse.
    #[inline]
    pub fn publish(&self, entity: Entity, event: E) {
        self.0.write(entity, event);
    }
}

impl<'a, E: Event, R> Param<'a, R> for Publish<'a, E> {
    const ACCESS: Access = Access::Type(Usage::Publish, E::INFO);
    type Source = Self;
}

impl<'a, E: 'static> Source<'a> for Publish<'a, E> {
    type Item = Self;

    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Self {
        Self(Writer::bind(ports))
    }

    #[inline]
    fn fetch(&self, call: Call) -> Option<Self> {
        Some(Self(Writer { cause: call.cause, ..self.0 }))
    }
}

/// A rule's parameter that spawns entities with the outputs `B`.
///
/// ```
/// # use cascade::prelude::*;
/// # #[output] struct Gold(u32);
/// # #[fact] struct Glitter;
/// #[reducer(on = Destroy)]
/// fn drop_loot(purse: &Gold, loot: Spawn<(Gold,)>, glitter: Emit<Glitter>) {
///     let pile = loot.spawn((Gold(purse.0),));
///     glitter.emit(pile, Glitter);
/// }
/// ```
pub struct Spawn<'a, B> {
    world: &'a World,
    outbox: &'a Outbox,
    cause: Stamp,
    /// `Bundle::unpack`. Stored so that the methods need no bound, which would fail at each use of a bad `B`.
    unpack: Unpack<B>,
}

type Unpack<B> = fn(B, &mut dyn FnMut(&'static TypeInfo, Owned<'_>));

impl<B> Spawn<'_, B> {
    /// Creates an entity, which can receive facts at once. The rules that run for it see the bundle through `&S` and
    /// `&mut S`. [`State`](crate::State), queries and indexes find it from the next step.
    pub fn spawn(&self, bundle: B) -> Entity {
        let (entity, is_within_limit) = self.outbox.spawn(self.world, self.cause);
        if is_within_limit {
            (self.unpack)(bundle, &mut |info, value| {
                let output = self.world.schema.number_of(info).expect("the bundle is in the rule's signature");
                if !const { is_counted::<B>() } || self.outbox.has_room_for(value.borrow(), self.cause) {
                    self.outbox.plans[output].created.push(entity, value);
                }
            });
        }
        entity
    }
}

impl<'a, B: Bundle, R: Reduces> Param<'a, R> for Spawn<'a, B> {
    const ACCESS: Access = Access::spawn::<B>();
    type Source = Self;

    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Self {
        Self { unpack: B::unpack, ..Source::bind(ports) }
    }
}

impl<'a, B> Source<'a> for Spawn<'a, B> {
    type Item = Self;

    fn bind(ports: &mut Ports<'a>) -> Self {
        if const { is_counted::<B>() } {
            ports.cx.begin_counting();
        }
        let unpack: Unpack<B> = |_, _| unreachable!("`Param::bind` replaces it");
        Self { world: ports.cx.world, outbox: ports.cx.outbox, cause: Stamp::NO_CAUSE, unpack }
    }

    #[inline]
    fn fetch(&self, call: Call) -> Option<Self> {
        Some(Self { cause: call.cause, ..*self })
    }
}
