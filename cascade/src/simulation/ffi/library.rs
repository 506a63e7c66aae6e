//! An exported game, and the simulations that its host has made.

use std::{
    collections::BTreeMap,
    fmt,
    path::Path,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use super::{
    Export, ExportError, bindings,
    layout::Layout,
    operations::Interface,
    protocol::{Failure, Operation, Status},
};
use crate::{Simulation, schema::codec::flat::Writer};

/// A game as a C library. [`export!`](crate::export) defines one, as `LIBRARY`.
pub struct Library {
    name: &'static str,
    describe: fn() -> Export,
    interface: OnceLock<Result<Interface, ExportError>>,
    simulations: Mutex<Simulations>,
}

struct Simulations {
    /// Each simulation has its own lock, so that threads can tick several at once. A panic poisons the lock.
    by_handle: BTreeMap<u64, Arc<Mutex<Simulation>>>,
    /// No handle is given twice, and 0 is never given.
    last_handle: u64,
}

pub(super) struct Call<'a> {
    pub fingerprint: u64,
    pub handle: u64,
    pub operation: u32,
    pub inputs: &'a [u8],
    pub arguments: &'a [u8],
}

impl Library {
    /// Describes the library of a crate called `name`, without exporting its C function. [`export!`](crate::export)
    /// does both.
    pub const fn new(name: &'static str, describe: fn() -> Export) -> Self {
        let simulations = Mutex::new(Simulations { by_handle: BTreeMap::new(), last_handle: 0 });
        Self { name, describe, interface: OnceLock::new(), simulations }
    }

    /// Writes a Unity package into `folder`. It has the C# bindings, a .NET project for hosts other than Unity, and
    /// the C header. A file that would not change is left alone, so that Unity does not compile it again.
    ///
    /// # Errors
    ///
    /// If a type cannot cross to C and C#, or a file cannot be written.
    pub fn write_bindings(&self, folder: impl AsRef<Path>) -> Result<(), ExportError> {
        let export = (self.describe)();
        bindings::write(self.name, &Layout::of(&export, &export.types()?)?, folder.as_ref())
    }

    pub(super) fn call(&self, call: Call<'_>, reply: &mut Writer) -> Result<(), Failure> {
        let interface = self.interface.get_or_init(|| Interface::new((self.describe)()));
        let interface = interface.as_ref().map_err(|error| Status::OtherBuild.because(error))?;
        if call.fingerprint != interface.fingerprint {
            return Err(Status::OtherBuild.because(format_args!(
                "these bindings are for another build of `{}`: write them again, and copy the library that was built \
                 with them (their fingerprint is {:016x}, and this library's is {:016x})",
                self.name, call.fingerprint, interface.fingerprint
            )));
        }
        let stale = || Status::StaleHandle.because("the simulation has been freed, or was never created");
        let created = match Operation::from_number(call.operation) {
            None => return Err(Status::BadValue.because(format_args!("there is no operation {}", call.operation))),
            Some(Operation::Create) => Some(interface.create(call.arguments)?),
            Some(Operation::Free) => {
                // The game's destructors run after the lock has been released.
                let freed = self.simulations().by_handle.remove(&call.handle);
                return freed.map(drop).ok_or_else(stale);
            }
            Some(operation) => {
                let shared = self.simulations().by_handle.get(&call.handle).cloned().ok_or_else(stale)?;
                let poisoned = |_| Status::Panicked.because("an earlier call panicked, so free this simulation");
                let mut sim = shared.lock().map_err(poisoned)?;
                interface.queue(&mut sim, call.inputs)?;
                interface.perform(&mut sim, operation, call.arguments, reply)?
            }
        };
        if let Some(sim) = created {
            let Simulations { by_handle, last_handle } = &mut *self.simulations();
            *last_handle += 1;
            by_handle.insert(*last_handle, Arc::new(Mutex::new(sim)));
            reply.put(last_handle.to_le_bytes());
        }
        Ok(())
    }

    fn simulations(&self) -> MutexGuard<'_, Simulations> {
        self.simulations.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Library").field("name", &self.name).finish_non_exhaustive()
    }
}
