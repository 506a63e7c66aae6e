//! Carries the model's untyped values to and from the engine's typed API.

use cascade::{Builder, Destroy, Entity, Event, Fact, Output, Prefab, Simulation, Timer, failure::AnyFact};

use crate::{
    model::{Change, Datum, Mutation, Type, Value, type_of},
    rule_sets,
};

/// The engine's API for one type. What does not apply to the type finds nothing.
pub struct Port {
    pub ty: Type,
    pub emit: Option<fn(&mut Simulation, Entity, &Value)>,
    pub timers: Option<TimerPort>,
    pub insert: Option<fn(&mut Prefab, &Value)>,
    pub give_global: Option<fn(Builder, &Value) -> Builder>,
    pub reaction: Option<fn(&Change) -> Value>,
    /// Recognises the fact, or the output's reaction.
    pub recognise: fn(&AnyFact) -> Option<Value>,
    pub get: fn(&Simulation, Entity) -> Option<Value>,
    pub get_from_prefab: fn(&Prefab) -> Option<Value>,
    pub mutations: fn(&Simulation) -> Vec<Change>,
    pub subscribe: Option<fn(&mut Simulation) -> Subscriber>,
    pub events: fn(&Simulation) -> Vec<(Entity, Value)>,
}

/// Reads a subscription to an output.
pub type Subscriber = Box<dyn Fn() -> Vec<Change>>;

/// The engine's API for the timers of one fact. A handle is a value too.
pub struct TimerPort {
    handle: Type,
    pub after: fn(&mut Simulation, u32, Entity, &Value) -> Value,
    pub cancel: fn(&mut Simulation, &Value) -> bool,
    pub due: fn(&Simulation, &Value) -> Option<u64>,
}

impl TimerPort {
    pub fn find<'a>(ports: &'a [Port], handle: &Value) -> &'a Self {
        ports.iter().flat_map(|port| &port.timers).find(|port| port.handle == handle.ty).expect("each fact has a port")
    }
}

impl Port {
    /// The types that every game has.
    pub fn common() -> impl Iterator<Item = Self> {
        rule_sets::common_ports().into_iter().chain([Self::fact::<Destroy>()])
    }

    pub fn find(ports: &[Self], ty: Type) -> &Self {
        ports.iter().find(|port| port.ty == ty).expect("each type has a port")
    }

    pub fn fact<F: Fact + Datum>() -> Self {
        Self {
            emit: Some(|sim, entity, fact| sim.emit(entity, fact.get::<F>().clone())),
            timers: Some(TimerPort {
                handle: type_of::<Timer<F>>(),
                after: |sim, ticks, entity, fact| Value::new(sim.after(ticks, entity, fact.get::<F>().clone())),
                cancel: |sim, handle| sim.cancel(*handle.get::<Timer<F>>()),
                due: |sim, handle| sim.due(*handle.get::<Timer<F>>()),
            }),
            recognise: |fact| copy(fact.get::<F>()),
            ..Self::closed::<F>()
        }
    }

    pub fn output<S: Output + Datum + Send + Sync>() -> Self {
        Self {
            insert: Some(|prefab, output| prefab.insert(output.get::<S>().clone())),
            give_global: Some(|builder, output| builder.global(output.get::<S>().clone())),
            reaction: Some(|change| {
                let [previous, next] =
                    [&change.previous, &change.next].map(|value| value.as_ref().map(Value::get::<S>));
                Value::new(Mutation(previous.cloned(), next.cloned()))
            }),
            recognise: |fact| {
                let (previous, next) = fact.get::<cascade::Mutation<S>>()?.clone().into_values();
                Some(Value::new(Mutation(previous, next)))
            },
            get: |sim, entity| copy(sim.get::<S>(entity)),
            get_from_prefab: |prefab| copy(prefab.get::<S>()),
            mutations: |sim| {
                let changes = sim.mutations::<S>();
                changes
                    .map(|m| Change { entity: m.entity(), previous: copy(m.previous()), next: copy(m.next()) })
                    .collect()
            },
            subscribe: Some(|sim| {
                let subscription = sim.subscribe::<S>();
                let change = |m: &cascade::Mutation<S>| Change {
                    entity: m.entity(),
                    previous: copy(m.previous()),
                    next: copy(m.next()),
                };
                Box::new(move || subscription.read().iter().map(change).collect())
            }),
            ..Self::closed::<S>()
        }
    }

    pub fn event<E: Event + Datum>() -> Self {
        Self {
            // Every game has a port for the events that only some publish.
            events: |sim| {
                let events = sim.schema().has_event::<E>().then(|| sim.events::<E>());
                events.into_iter().flatten().map(|(entity, event)| (entity, Value::new(event.clone()))).collect()
            },
            ..Self::closed::<E>()
        }
    }

    fn closed<T>() -> Self {
        Self {
            ty: type_of::<T>(),
            emit: None,
            timers: None,
            insert: None,
            give_global: None,
            reaction: None,
            recognise: |_| None,
            get: |_, _| None,
            get_from_prefab: |_| None,
            mutations: |_| Vec::new(),
            subscribe: None,
            events: |_| Vec::new(),
        }
    }
}

fn copy<T: Datum>(datum: Option<&T>) -> Option<Value> {
    datum.cloned().map(Value::new)
}
