//! The values that the host lends to rules.

use std::{any::Any, sync::Arc};

use crate::{Schema, Site, schema::resource_uses, storage::Shared};

/// In an `Arc`, so that forks share it.
pub(crate) type Resource = Arc<dyn Any + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Resources {
    values: Vec<Resource>,
    /// How often the host has asked to change a resource. `last_changes` has that count as of each one's last change.
    pub changes: u64,
    last_changes: Vec<u64>,
    /// For each `Res` parameter of the schema, the position of its value in `values`.
    uses: Shared<u32>,
}

impl Default for Resources {
    fn default() -> Self {
        Self { values: Vec::new(), changes: 0, last_changes: Vec::new(), uses: Shared::borrowed(&[]) }
    }
}

impl Resources {
    /// Matches each use in `schema` with one of `values`, or gives a rule and the type that it lacks.
    pub fn new(schema: &Schema, values: Vec<Resource>) -> Result<Self, (Site, &'static str)> {
        let uses = resource_uses(schema).into_iter().map(|(&rule, wanted)| {
            let position = values.iter().position(|value| (**value).type_id() == wanted.type_id);
            position.map(|at| at as u32).ok_or((rule, (wanted.name)()))
        });
        Ok(Self {
            uses: uses.collect::<Result<Vec<_>, _>>()?.into(),
            changes: 0,
            last_changes: vec![0; values.len()],
            values,
        })
    }

    /// Shares the values of `source`. If they are shared already, it leaves the reference counts alone, since forks on
    /// other threads would contend for them.
    #[inline]
    pub fn copy_from(&mut self, source: &Self) {
        if self.changes != source.changes || !self.values.iter().map(address).eq(source.values.iter().map(address)) {
            *self = source.clone();
        }
    }

    #[inline]
    pub fn for_port(&self, port: usize) -> &dyn Any {
        &*self.values[self.uses[port] as usize]
    }

    pub fn last_change(&self, port: usize) -> u64 {
        self.last_changes[self.uses[port] as usize]
    }

    pub fn get<T: 'static>(&self) -> Option<&T> {
        self.values.iter().find_map(|value| value.downcast_ref())
    }

    /// Counts as a change.
    pub fn find_mut<T: 'static>(&mut self) -> Option<&mut Resource> {
        let position = self.values.iter().position(|value| value.is::<T>())?;
        self.changes += 1;
        self.last_changes[position] = self.changes;
        Some(&mut self.values[position])
    }
}

fn address(value: &Resource) -> *const () {
    Arc::as_ptr(value).cast()
}
