//! What a rule can take, under the names and with the methods of the engine's parameters.

use std::marker::PhantomData;

use cascade::{Entity, Res, Tick};

use super::{
    Datum, Kind, Rule, Value, Weather,
    call::Call,
    facts::{FactId, Origin},
    type_of,
};

pub trait Param<'a>: Sized {
    fn declare(_: &mut Rule) {}
    /// `None` skips the call.
    fn bind(call: Call<'a>) -> Option<Self>;
}

impl Param<'_> for Entity {
    fn bind(call: Call<'_>) -> Option<Self> {
        Some(call.subject.entity)
    }
}

impl Param<'_> for Tick {
    fn bind(call: Call<'_>) -> Option<Self> {
        Some(Tick(call.attempt.world.tick))
    }
}

impl<'a> Param<'a> for Res<'a, Weather> {
    fn bind(call: Call<'a>) -> Option<Self> {
        Some(Res::new(&call.attempt.world.weather))
    }
}

impl<'a, T: Datum> Param<'a> for &'a T {
    fn declare(rule: &mut Rule) {
        rule.needs.extend(matches!(T::KIND, Kind::Output(_)).then(type_of::<T>));
        Option::<&T>::declare(rule);
    }

    fn bind(call: Call<'a>) -> Option<Self> {
        Option::<&T>::bind(call)?
    }
}

impl<'a, T: Datum> Param<'a> for Option<&'a T> {
    fn declare(rule: &mut Rule) {
        match T::KIND {
            Kind::Output(_) => rule.names.push(type_of::<T>()),
            _ => rule.takes.push(type_of::<T>()),
        }
    }

    fn bind(call: Call<'a>) -> Option<Self> {
        let value = match T::KIND {
            Kind::Output(_) => call.output(type_of::<T>()),
            _ => call.the_fact(type_of::<T>()),
        };
        Some(value.map(Value::get))
    }
}

pub struct Facts<'a, F> {
    call: Call<'a>,
    ids: Vec<FactId>,
    fact: PhantomData<F>,
}

impl<'a, F: Datum> Param<'a> for Facts<'a, F> {
    fn declare(rule: &mut Rule) {
        rule.takes.push(type_of::<F>());
    }

    fn bind(call: Call<'a>) -> Option<Self> {
        let ids = call.facts(call.subject.entity, type_of::<F>());
        Some(Self { call, ids, fact: PhantomData })
    }
}

impl<'a, F: Datum> Facts<'a, F> {
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a F> {
        self.ordered().map(|(_, fact)| fact)
    }

    pub fn latest(&self) -> Option<&'a F> {
        self.iter().last()
    }

    pub fn ordered(&self) -> impl Iterator<Item = (Origin, &'a F)> {
        self.ids.iter().map(|&id| (self.call.attempt.facts.age(id), self.call.value(id).get()))
    }

    pub fn fresh(&self) -> impl Iterator<Item = &'a F> {
        self.ids.iter().filter(|&&id| self.call.attempt.is_fresh(id)).map(|&id| self.call.value(id).get())
    }

    pub fn earlier(&self) -> impl Iterator<Item = &'a F> {
        self.ids.iter().filter(|&&id| !self.call.attempt.is_fresh(id)).map(|&id| self.call.value(id).get())
    }

    pub fn of(&self, entity: Entity) -> Self {
        Self { ids: self.call.facts(entity, type_of::<F>()), ..*self }
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        let attempt = self.call.attempt;
        attempt.world.shuffled(attempt.facts.holders(&[type_of::<F>()])).into_iter()
    }
}

pub type Batch<T> = std::vec::IntoIter<T>;

impl<'a, T: Param<'a>> Param<'a> for Batch<T> {
    fn declare(rule: &mut Rule) {
        T::declare(rule);
    }

    fn bind(call: Call<'a>) -> Option<Self> {
        let mut members = Vec::new();
        for subject in call.batch {
            // A member that is left out raises no conflict.
            let before = call.effects.borrow().clone();
            match T::bind(Call { subject, ..call }) {
                Some(member) => {
                    members.push(member);
                    call.effects.borrow_mut().members.push((subject.entity, subject.origin));
                }
                None => *call.effects.borrow_mut() = before,
            }
        }
        (!members.is_empty()).then(|| members.into_iter())
    }
}

impl<'a, A: Param<'a>, B: Param<'a>, C: Param<'a>> Param<'a> for (Entity, A, B, C) {
    fn declare(rule: &mut Rule) {
        A::declare(rule);
        B::declare(rule);
        C::declare(rule);
    }

    fn bind(call: Call<'a>) -> Option<Self> {
        Some((call.subject.entity, A::bind(call)?, B::bind(call)?, C::bind(call)?))
    }
}

/// Sends facts or events.
pub struct Emit<'a, T>(Call<'a>, PhantomData<T>);

pub type Publish<'a, E> = Emit<'a, E>;

impl<'a, T: Datum> Param<'a> for Emit<'a, T> {
    fn declare(rule: &mut Rule) {
        rule.emits.push(type_of::<T>());
    }

    fn bind(call: Call<'a>) -> Option<Self> {
        Some(Self(call, PhantomData))
    }
}

impl<T: Datum> Emit<'_, T> {
    pub fn emit(&self, entity: Entity, fact: T) {
        self.0.send(entity, Value::new(fact));
    }

    pub fn publish(&self, entity: Entity, event: T) {
        self.emit(entity, event);
    }
}

pub struct Spawn<'a, B>(Call<'a>, PhantomData<B>);

impl<'a, B> Param<'a> for Spawn<'a, B> {
    fn bind(call: Call<'a>) -> Option<Self> {
        Some(Self(call, PhantomData))
    }
}

impl<B: Bundle> Spawn<'_, B> {
    pub fn spawn(&self, bundle: B) -> Entity {
        let entity = self.0.attempt.next_entity(self.0.rule);
        self.0.effects.borrow_mut().spawned.push((entity, bundle.values()));
        entity
    }
}

pub trait Bundle {
    fn values(self) -> Vec<Value>;
}

impl Bundle for () {
    fn values(self) -> Vec<Value> {
        Vec::new()
    }
}

impl<A: Datum, B: Datum> Bundle for (A, B) {
    fn values(self) -> Vec<Value> {
        vec![Value::new(self.0), Value::new(self.1)]
    }
}
