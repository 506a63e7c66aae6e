//! `Then<F>` and `Wait<F>`.

use std::marker::PhantomData;

use super::{Call, Param, Ports, Source, role::Emits};
use crate::{
    Entity, Fact,
    base::{NONE, Stamp},
    facts::{Outbox, Sent, is_counted},
    schema::{Access, Usage},
    storage::{BinOf, Borrowed},
};

/// Adds to the stack of one call's root.
#[derive(Clone, Copy)]
struct Sender<'a> {
    outbox: &'a Outbox,
    fact: u32,
    rule: u32,
    is_on_change: bool,
    cause: Stamp,
}

impl<'a> Sender<'a> {
    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Self {
        let (outbox, rule, is_on_change) = (ports.cx.outbox, ports.cx.rule.number, ports.cx.rule.details.is_on_change);
        Self { outbox, fact: ports.take().number, rule, is_on_change, cause: Stamp::NO_CAUSE }
    }

    /// `store` puts the fact in its bin, and gives its row.
    #[inline]
    fn send(&self, entity: Entity, store: impl FnOnce() -> u32) {
        if let Some(stamp) = self.outbox.try_stamp(entity, self.cause) {
            let call = if self.is_on_change { self.cause.entity.slot() } else { self.cause.serial };
            let sent = Sent { stamp, fact: self.fact, row: store(), rule: self.rule, call };
            self.outbox.sent.list.borrow_mut().push(sent);
        }
    }
}

/// A rule's parameter that emits `F` in a later step of this tick, after the facts before it have had all their
/// effects.
///
/// The facts of one call arrive in the order in which the call emits them. Each waits for everything that the one
/// before it causes. If a card sends A and B, and A sends C, they come as A, C, B. A rule's `priority` puts its facts
/// before those of other rules.
///
/// Each [root](crate#terms), such as an input, keeps these facts on a stack of its own. When a step leaves nothing else
/// to do, each stack gives its top fact to the next step. So the effects of two inputs advance side by side.
///
/// ```
/// # use cascade::prelude::*;
/// # #[fact] struct Play { target: Entity }
/// # #[fact(bag)] struct Hit(u32);
/// # #[fact] struct Expose;
/// #[reducer(on = Play)]
/// fn play(card: &Play, hit: Then<Hit>, expose: Then<Expose>) {
///     hit.emit(card.target, Hit(8));
///     expose.emit(card.target, Expose); // After the hit, and after all that the hit causes.
/// }
/// ```
pub struct Then<'a, F> {
    sender: Sender<'a>,
    bin: BinOf<'a, F>,
}

impl<F: 'static> Then<'_, F> {
    /// Puts `fact` on the stack, to come to `entity`. It is rejected if the entity is dead by then.
    #[inline]
    pub fn emit(&self, entity: Entity, fact: F) {
        let Sender { outbox, cause, .. } = self.sender;
        if const { is_counted::<F>() } && !outbox.has_room_for(Borrowed::new(&fact, self.bin.shape()), cause) {
            // The dropped fact still takes a stamp, so that an endless call meets the guardrail on facts.
            outbox.try_stamp(entity, cause);
            return;
        }
        self.sender.send(entity, || self.bin.push(fact));
    }
}

impl<'a, F: Fact, R: Emits> Param<'a, R> for Then<'a, F> {
    const ACCESS: Access = Access::Type(Usage::Then, F::INFO);
    type Source = Self;
}

impl<'a, F: 'static> Source<'a> for Then<'a, F> {
    type Item = Self;

    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Self {
        if const { is_counted::<F>() } {
            ports.cx.begin_counting();
        }
        let sender = Sender::bind(ports);
        Self { sender, bin: sender.outbox.sent.bins[sender.fact as usize].of() }
    }

    #[inline]
    fn fetch(&self, call: Call) -> Option<Self> {
        Some(Self { sender: Sender { cause: call.cause, ..self.sender }, bin: self.bin })
    }
}

/// A rule's parameter that stops a stack of [`Then`] facts until an `F` answers it, in this tick or a later one.
///
/// The tick commits what was done before the stop. The rest of the stack is kept as state, which
/// [`Simulation::waiting`](crate::Simulation::waiting) lists. When the answer comes, its own effects happen first, and
/// then the stack goes on.
///
/// ```
/// # use cascade::prelude::*;
/// # #[fact] struct Gamble;
/// # #[fact] struct Discard { card: usize }
/// # #[fact(bag)] struct Draw(u32);
/// #[reducer(on = Gamble)]
/// fn gamble(player: Entity, draw: Then<Draw>, discard: Wait<Discard>) {
///     draw.emit(player, Draw(1));
///     discard.on(player);
///     draw.emit(player, Draw(2)); // Once the player has discarded.
/// }
/// ```
pub struct Wait<'a, F> {
    sender: Sender<'a>,
    fact: PhantomData<fn(F)>,
}

impl<F> Wait<'_, F> {
    /// Puts a stop at this place among the call's `Then` facts, for an `F` on `entity`.
    ///
    /// An `F` is an answer only if it comes after the stop, and no modifier or veto drops it. Each answer resumes the
    /// one stack that has waited longest. The entity's death resumes all the stacks that wait on it, and a wait on a
    /// dead entity does not stop.
    pub fn on(&self, entity: Entity) {
        self.sender.send(entity, || NONE);
    }
}

impl<'a, F: Fact, R: Emits> Param<'a, R> for Wait<'a, F> {
    const ACCESS: Access = Access::Type(Usage::Wait, F::INFO);
    type Source = Self;
}

impl<'a, F> Source<'a> for Wait<'a, F> {
    type Item = Self;

    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Self {
        Self { sender: Sender::bind(ports), fact: PhantomData }
    }

    #[inline]
    fn fetch(&self, call: Call) -> Option<Self> {
        Some(Self { sender: Sender { cause: call.cause, ..self.sender }, fact: PhantomData })
    }
}
