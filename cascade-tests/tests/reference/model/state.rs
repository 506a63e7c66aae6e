//! The parameters that read any entity's outputs.

use std::marker::PhantomData;

use cascade::Entity;

use super::{Datum, Outputs, Rule, Value, World, call::Call, index::IndexView, param::Param, type_of};

#[derive(Clone, Copy)]
pub struct State<'a> {
    pub world: &'a World,
    /// The world's, or within a tick the last step's.
    pub outputs: &'a Outputs,
}

impl<'a> Param<'a> for State<'a> {
    fn bind(call: Call<'a>) -> Option<Self> {
        Some(Self { world: call.attempt.world, outputs: call.outputs })
    }
}

impl<'a> State<'a> {
    pub fn get<S: Datum>(&self, entity: Entity) -> Option<&'a S> {
        self.outputs.get(&entity)?.get(type_of::<S>()).map(Value::get)
    }

    pub fn is_alive(&self, entity: Entity) -> bool {
        self.outputs.contains_key(&entity)
    }

    pub fn index<I>(&self, _: I) -> IndexView<'a, I> {
        IndexView(*self, PhantomData)
    }
}

pub struct StateOf<'a, S>(State<'a>, PhantomData<S>);

impl<'a, S> Param<'a> for StateOf<'a, S> {
    fn bind(call: Call<'a>) -> Option<Self> {
        Some(Self(State::bind(call)?, PhantomData))
    }
}

impl<'a, S: Datum> StateOf<'a, S> {
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &'a S)> {
        self.0.outputs.keys().filter_map(|&entity| Some((entity, self.0.get(entity)?)))
    }

    pub fn index<I>(&self, index: I) -> IndexView<'a, I> {
        self.0.index(index)
    }
}

pub struct Previous<'a, S> {
    published: State<'a>,
    subject: Entity,
    output: PhantomData<S>,
}

impl<'a, S> Param<'a> for Previous<'a, S> {
    fn declare(rule: &mut Rule) {
        rule.names.push(type_of::<S>());
    }

    fn bind(call: Call<'a>) -> Option<Self> {
        let world = call.attempt.world;
        let published = State { world, outputs: &world.published };
        Some(Self { published, subject: call.subject.entity, output: PhantomData })
    }
}

impl<'a, S: Datum> Previous<'a, S> {
    pub fn get(&self) -> Option<&'a S> {
        self.of(self.subject)
    }

    pub fn of(&self, entity: Entity) -> Option<&'a S> {
        self.published.get(entity)
    }
}
