//! A bundle whose outputs are chosen at run time.

use std::{fmt, mem::MaybeUninit};

use super::{Output, TypeInfo};
use crate::storage::{Borrowed, Owned, Rows};

/// The outputs of a new entity, chosen at run time, for instance from a data file or by a mod. Spawn it with
/// [`Simulation::spawn_prefab`](crate::Simulation::spawn_prefab).
///
/// ```
/// # use cascade::{Prefab, prelude::*};
/// # #[output] struct Health(u32);
/// # #[output] struct Flying;
/// # #[cascade::schema(Health, Flying)] struct Game;
/// # let (mut sim, has_wings) = (Simulation::new(Game), true);
/// let mut bat = Prefab::new();
/// bat.insert(Health(3));
/// if has_wings {
///     bat.insert(Flying);
/// }
/// let first = sim.spawn_prefab(bat.clone())?;
/// assert!(sim.state().has::<Flying>(first));
/// # Ok::<(), cascade::Refusal>(())
/// ```
#[derive(Default)]
pub struct Prefab {
    /// Each output's type, and its value as a single row.
    outputs: Vec<(&'static TypeInfo, Rows<()>)>,
}

impl Prefab {
    /// Makes a prefab with no outputs.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an output, in place of an earlier `S`.
    pub fn insert<S: Output>(&mut self, output: S) {
        self.put(S::INFO, Owned::new(&mut MaybeUninit::uninit(), output, &S::INFO.shape));
    }

    /// The `S`, if it has one.
    pub fn get<S: Output>(&self) -> Option<&S> {
        self.outputs.iter().find_map(|(_, rows)| rows.value(0).downcast())
    }

    pub(crate) fn put(&mut self, info: &'static TypeInfo, value: Owned<'_>) {
        let mut rows = Rows::new(&info.shape);
        rows.push((), value);
        self.outputs.retain(|(other, _)| other.shape.id() != info.shape.id());
        self.outputs.push((info, rows));
    }

    pub(crate) fn peek(&self, visit: &mut dyn FnMut(&'static TypeInfo, Borrowed<'_>)) {
        self.outputs.iter().for_each(|(info, rows)| visit(info, rows.value(0)));
    }

    pub(crate) fn unpack(self, take: &mut dyn FnMut(&'static TypeInfo, Owned<'_>)) {
        self.outputs.into_iter().for_each(|(info, mut rows)| rows.drain(|(), value| take(info, value)));
    }
}

impl Clone for Prefab {
    fn clone(&self) -> Self {
        let outputs = self.outputs.iter().map(|&(info, ref rows)| {
            let mut clone = Rows::new(&info.shape);
            clone.push_clone((), rows.value(0));
            (info, clone)
        });
        Self { outputs: outputs.collect() }
    }
}

impl fmt::Debug for Prefab {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.outputs.iter().map(|(_, rows)| rows.value(0))).finish()
    }
}
