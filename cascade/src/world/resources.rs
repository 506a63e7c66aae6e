//! The values that the host lends to rules.

use std::any::Any;

use crate::{Schema, Site, schema::resource_uses};

pub(crate) type Resource = Box<dyn Any + Send + Sync>;

#[derive(Default)]
pub(crate) struct Resources {
    values: Vec<Resource>,
    /// For each `Res` parameter of the schema, its value.
    uses: Vec<u32>,
}

impl Resources {
    /// Matches each use in `schema` with one of `values`, or gives a rule and the type that it lacks.
    pub fn new(schema: &Schema, values: Vec<Resource>) -> Result<Self, (Site, &'static str)> {
        let uses = resource_uses(schema).into_iter().map(|(&rule, wanted)| {
            let position = values.iter().position(|value| (**value).type_id() == wanted.type_id);
            position.map(|at| at as u32).ok_or((rule, (wanted.name)()))
        });
        Ok(Self { uses: uses.collect::<Result<_, _>>()?, values })
    }

    #[inline]
    pub fn for_port(&self, port: usize) -> &dyn Any {
        &*self.values[self.uses[port] as usize]
    }

    pub fn get<T: 'static>(&self) -> Option<&T> {
        self.values.iter().find_map(|value| value.downcast_ref())
    }

    pub fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        self.values.iter_mut().find_map(|value| value.downcast_mut())
    }
}
