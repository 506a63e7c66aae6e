//! Catches panics in a field's own `Clone`, `Hash` and `Eq`, and notes which value caused each panic.

use std::{
    any::Any,
    cell::Cell,
    mem,
    panic::{self, AssertUnwindSafe},
    sync::{Mutex, PoisonError},
};

use super::{Entity, Stamp};

pub(crate) type Payload = Box<dyn Any + Send>;

/// The value that the engine is working on.
#[derive(Clone, Copy)]
pub(crate) enum AtHand {
    /// An output, by its number, and the entity that has it.
    Output(u32, Entity),
    /// A fact, an event, a timer that is being set, or an overwrite.
    Stamped(Stamp),
}

/// Caught panics, held until the work that caused them is complete, so that the work can be undone as a whole.
///
/// The mutexes are there only to make the type `Sync`.
#[derive(Default)]
pub(crate) struct Panics(Vec<(AtHand, Mutex<Payload>)>);

impl Panics {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `None` if `work` panics.
    #[inline]
    pub fn catch<R>(&mut self, at_hand: AtHand, work: impl FnOnce() -> R) -> Option<R> {
        catch(work).map_err(|payload| self.add(at_hand, payload)).ok()
    }

    /// Catches a panic in work on one output of many entities. `work` keeps the current entity in the cell.
    #[inline]
    pub fn catch_among<R>(&mut self, output: u32, work: impl FnOnce(&Cell<Entity>) -> R) -> Option<R> {
        let entity = Cell::new(Entity::GLOBAL);
        catch(|| work(&entity)).map_err(|payload| self.add(AtHand::Output(output, entity.get()), payload)).ok()
    }

    #[cold]
    fn add(&mut self, at_hand: AtHand, payload: Payload) {
        self.0.push((at_hand, Mutex::new(payload)));
    }

    /// If a panic was caught, ends the try by unwinding with these `Panics` as the payload.
    #[inline]
    pub fn raise(&mut self) {
        if !self.is_empty() {
            self.unwind();
        }
    }

    #[cold]
    fn unwind(&mut self) -> ! {
        panic::resume_unwind(Box::new(mem::take(self)))
    }

    /// Passes the first caught panic, if any, on to the host.
    #[inline]
    pub fn resume(&mut self) {
        if !self.is_empty() {
            resume(Box::new(mem::take(self)));
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn drain(&mut self) -> impl Iterator<Item = (AtHand, Payload)> {
        self.0.drain(..).map(|(at_hand, lock)| (at_hand, lock.into_inner().unwrap_or_else(PoisonError::into_inner)))
    }

    /// For work that can stop at any point: a panic is [raised](Self::raise) at once.
    #[inline]
    pub fn handle<R>(at_hand: AtHand, work: impl FnOnce() -> R) -> R {
        catch(work).unwrap_or_else(|payload| Self::raise_one(at_hand, payload))
    }

    /// [`catch_among`](Self::catch_among) for work that can stop at any point: a panic is raised at once.
    #[inline]
    pub fn handle_among<R>(output: u32, work: impl FnOnce(&Cell<Entity>) -> R) -> R {
        let entity = Cell::new(Entity::GLOBAL);
        catch(|| work(&entity)).unwrap_or_else(|payload| Self::raise_one(AtHand::Output(output, entity.get()), payload))
    }

    #[cold]
    fn raise_one(at_hand: AtHand, payload: Payload) -> ! {
        Self(vec![(at_hand, Mutex::new(payload))]).unwind()
    }
}

#[inline]
pub(crate) fn catch<R>(work: impl FnOnce() -> R) -> Result<R, Payload> {
    panic::catch_unwind(AssertUnwindSafe(work))
}

/// Passes a panic on to the host, with the payload that the game's code gave it.
#[cold]
pub(crate) fn resume(mut payload: Payload) -> ! {
    let first = payload.downcast_mut::<Panics>().and_then(|panics| panics.drain().next());
    panic::resume_unwind(first.map_or(payload, |(_, first)| first))
}

pub(crate) fn message_of(payload: &Payload) -> &str {
    let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    message.unwrap_or("(no message)")
}
