//! The values that the host lends to rules.

use std::{any::Any, sync::Arc};

use crate::{Schema, Site, schema::resource_uses, storage::Shared};

/// Forks share it.
pub(crate) type Resource = Arc<dyn Any + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Resources {
    values: Vec<Resource>,
    /// For each `Res` parameter of the schema, its value.
    uses: Shared<u32>,
}

impl Default for Resources {
    fn default() -> Self {
        Self { values: Vec::new(), uses: Shared::borrowed(&[]) }
    }
}

impl Resources {
    /// Matches each use in `schema` with one of `values`, or gives a rule and the type that it lacks.
    pub fn new(schema: &Schema, values: Vec<Resource>) -> Result<Self, (Site, &'static str)> {
        let uses = resource_uses(schema).into_iter().map(|(&rule, wanted)| {
            let position = values.iter().position(|value| (**value).type_id() == wanted.type_id);
            position.map(|at| at as u32).ok_or((rule, (wanted.name)()))
        });
        Ok(Self { uses: uses.collect::<Result<Vec<_>, _>>()?.into(), values })
    }

    /// Shares the values of `source`. It leaves their counts alone if it does already, since forks on other
    /// threads would fight over them.
    #[inline]
    pub fn copy_from(&mut self, source: &Self) {
        if !self.values.iter().map(address).eq(source.values.iter().map(address)) {
            *self = source.clone();
        }
    }

    #[inline]
    pub fn for_port(&self, port: usize) -> &dyn Any {
        &*self.values[self.uses[port] as usize]
    }

    pub fn get<T: 'static>(&self) -> Option<&T> {
        self.values.iter().find_map(|value| value.downcast_ref())
    }

    pub fn find_mut<T: 'static>(&mut self) -> Option<&mut Resource> {
        self.values.iter_mut().find(|value| value.is::<T>())
    }
}

fn address(value: &Resource) -> *const () {
    Arc::as_ptr(value).cast()
}
