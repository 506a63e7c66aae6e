//! Reads and changes the resources, which forks share.

use std::{any::type_name, sync::Arc};

use super::{Refusal, Simulation, or_panic};
use crate::world::Resource;

impl Simulation {
    /// The resource of type `T`, if the builder was given one.
    pub fn resource<T: 'static>(&self) -> Option<&T> {
        self.world.resources.get()
    }

    /// The resource of type `T`, to change in place between ticks. In a game that forks or speculates, use
    /// [`resource_make_mut`](Self::resource_make_mut) or [`set_resource`](Self::set_resource).
    ///
    /// # Panics
    ///
    /// If [`try_resource_mut`](Self::try_resource_mut) would return an error, for instance because a fork shares the
    /// resource.
    #[track_caller]
    pub fn resource_mut<T: 'static>(&mut self) -> &mut T {
        or_panic(self.try_resource_mut())
    }

    /// Like [`resource_mut`](Self::resource_mut), but returns an error instead of panicking.
    ///
    /// # Errors
    ///
    /// If there is no such resource, a tick is suspended, or the resource is shared with a [fork](Self::fork) or
    /// with the simulation around a [speculation](Self::speculate).
    pub fn try_resource_mut<T: 'static>(&mut self) -> Result<&mut T, Refusal> {
        unshared(self.resource_to_change::<T>()?)
    }

    /// Like [`resource_mut`](Self::resource_mut), but first clones the resource if another simulation shares it. The
    /// change then affects only this simulation.
    ///
    /// # Panics
    ///
    /// If there is no such resource, or a tick is suspended. [`try_resource_make_mut`](Self::try_resource_make_mut)
    /// returns an error instead.
    #[track_caller]
    pub fn resource_make_mut<T: Clone + Send + Sync + 'static>(&mut self) -> &mut T {
        or_panic(self.try_resource_make_mut())
    }

    /// Like [`resource_make_mut`](Self::resource_make_mut), but returns an error instead of panicking.
    ///
    /// # Errors
    ///
    /// If there is no such resource, or a tick is suspended.
    pub fn try_resource_make_mut<T: Clone + Send + Sync + 'static>(&mut self) -> Result<&mut T, Refusal> {
        let resource = self.resource_to_change::<T>()?;
        if Arc::get_mut(resource).is_none() {
            *resource = Arc::new(resource.downcast_ref::<T>().expect("it was found by its type").clone());
        }
        unshared(resource)
    }

    /// Replaces the resource of type `T`. Forks that shared the old value keep it.
    ///
    /// # Panics
    ///
    /// If the builder was given no `T`, or a tick is suspended. [`try_set_resource`](Self::try_set_resource) returns an
    /// error instead.
    #[track_caller]
    pub fn set_resource<T: Send + Sync + 'static>(&mut self, value: T) {
        or_panic(self.try_set_resource(value));
    }

    /// Like [`set_resource`](Self::set_resource), but returns an error instead of panicking.
    ///
    /// # Errors
    ///
    /// If there is no such resource, or a tick is suspended.
    pub fn try_set_resource<T: Send + Sync + 'static>(&mut self, value: T) -> Result<(), Refusal> {
        self.resource_to_change::<T>().map(|resource| *resource = Arc::new(value))
    }

    fn resource_to_change<T: 'static>(&mut self) -> Result<&mut Resource, Refusal> {
        self.check_not_suspended()?;
        #[cfg(feature = "remote")]
        self.subscribers.tell_servers(|server| server.note_resource(std::any::TypeId::of::<T>()));
        self.loan.iter_mut().for_each(|loan| loan.keep_resources(&self.world.resources));
        self.world.resources.find_mut::<T>().ok_or(Refusal::NoResource(type_name::<T>()))
    }
}

fn unshared<T: 'static>(resource: &mut Resource) -> Result<&mut T, Refusal> {
    let value = Arc::get_mut(resource).ok_or(Refusal::SharedResource(type_name::<T>()))?;
    Ok(value.downcast_mut().expect("it was found by its type"))
}
