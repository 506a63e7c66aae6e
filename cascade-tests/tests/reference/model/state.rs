//! The parameters that read any entity's outputs.

use std::marker::PhantomData;

use cascade::Entity;

use super::{
    Datum, Outputs, Rule, Value, World, call::Call, index::IndexView, param::Param, stacks::WaitingStacks, type_of,
};

#[derive(Clone, Copy)]
pub struct State<'a> {
    pub world: &'a World,
    /// The world's, or within a tick the last step's.
    pub outputs: &'a Outputs,
    pub stacks: &'a WaitingStacks,
}

impl<'a> Param<'a> for State<'a> {
    fn bind(call: Call<'a>) -> Option<Self> {
        Some(Self { world: call.attempt.world, outputs: call.outputs, stacks: &call.attempt.decisions.stacks })
    }
}

impl<'a> State<'a> {
    pub fn get<S: Datum>(&self, entity: Entity) -> Option<&'a S> {
        self.outputs.get(&entity)?.get(type_of::<S>()).map(Value::get)
    }

    pub fn is_alive(&self, entity: Entity) -> bool {
        self.outputs.contains_key(&entity)
    }

    pub fn is_waiting(&self, entity: Entity) -> bool {
        self.stacks.iter().any(|stack| stack.entity == entity)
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
    earlier: State<'a>,
    subject: Entity,
    output: PhantomData<S>,
}

impl<'a, S> Param<'a> for Previous<'a, S> {
    fn declare(rule: &mut Rule) {
        rule.names.push(type_of::<S>());
        rule.looks_back.push(type_of::<S>());
    }

    fn bind(call: Call<'a>) -> Option<Self> {
        let outputs = if call.rule.is_on_change { &call.attempt.before_step } else { &call.attempt.world.published };
        Some(Self {
            earlier: State { outputs, ..State::bind(call)? },
            subject: call.subject.entity,
            output: PhantomData,
        })
    }
}

impl<'a, S: Datum> Previous<'a, S> {
    pub fn get(&self) -> Option<&'a S> {
        self.of(self.subject)
    }

    pub fn of(&self, entity: Entity) -> Option<&'a S> {
        self.earlier.get(entity)
    }
}
