//! Reads and changes the resources, which forks share.

use std::{any::type_name, sync::Arc};

use super::{Refusal, Simulation, or_panic};
use crate::world::Resource;

impl Simulation {
    /// The resource of type `T`, if the builder was given one.
    pub fn resource<T: 'static>(&self) -> Option<&T> {
        self.world.resources.get()
    }

    /// The resource of type `T`, to change in place between ticks.
    ///
    /// # Panics
    ///
    /// Where [`try_resource_mut`](Self::try_resource_mut) refuses.
    #[track_caller]
    pub fn resource_mut<T: 'static>(&mut self) -> &mut T {
        or_panic(self.try_resource_mut())
    }

    /// Like [`resource_mut`](Self::resource_mut).
    ///
    /// # Errors
    ///
    /// If there is no such resource, a tick is suspended, or the resource is shared with a [fork](Self::fork) or
    /// with the simulation around a [speculation](Self::speculate).
    pub fn try_resource_mut<T: 'static>(&mut self) -> Result<&mut T, Refusal> {
        unshared(self.resource_to_change::<T>()?)
    }

    /// Like [`resource_mut`](Self::resource_mut), but it first clones a resource that is shared. So the change
    /// reaches no other simulation.
    ///
    /// # Panics
    ///
    /// Where [`try_resource_make_mut`](Self::try_resource_make_mut) refuses.
    #[track_caller]
    pub fn resource_make_mut<T: Clone + Send + Sync + 'static>(&mut self) -> &mut T {
        or_panic(self.try_resource_make_mut())
    }

    /// Like [`resource_make_mut`](Self::resource_make_mut).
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

    /// Replaces the resource of type `T`, in this simulation alone.
    ///
    /// # Panics
    ///
    /// Where [`try_set_resource`](Self::try_set_resource) refuses.
    #[track_caller]
    pub fn set_resource<T: Send + Sync + 'static>(&mut self, value: T) {
        or_panic(self.try_set_resource(value));
    }

    /// Like [`set_resource`](Self::set_resource).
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
