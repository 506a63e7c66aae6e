//! Facts, outputs and events as values of one type.

use std::{any::Any, fmt, rc::Rc};

use cascade::Destroy;

use super::Key;

/// The path of a fact, output or event.
pub type Type = &'static str;

pub fn type_of<T>() -> Type {
    std::any::type_name::<T>()
}

#[derive(Clone, Copy)]
pub enum Kind {
    Set,
    Bag,
    Output(Policy),
    Event,
}

#[derive(Clone, Copy)]
pub enum Policy {
    Fold,
    /// With the ranks that are given in `affected_by`.
    Priority(fn() -> Vec<(Type, i32)>),
    Latest,
    Marker,
}

/// A fact, output or event.
pub trait Datum: Any + Clone + fmt::Debug + PartialEq {
    const KIND: Kind;

    fn priority(&self) -> i64 {
        0
    }

    fn keys(&self) -> Vec<Key> {
        Vec::new()
    }

    /// If this is a reaction, the one that it makes with a `newer` one, unless that is no change.
    fn join(&self, _newer: &Self) -> Option<Self> {
        None
    }

    /// If this event announces a timer, the rule that set it and its handle.
    fn announced_timer(&self) -> Option<(&'static str, Value)> {
        None
    }
}

impl Datum for Destroy {
    const KIND: Kind = Kind::Set;
}

/// Any [`Datum`]. `==` compares the printed text, so it tells `0.0` from `-0.0`.
#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    pub kind: Kind,
    pub priority: i64,
    pub keys: Rc<[Key]>,
    pub announced_timer: Option<Rc<(&'static str, Value)>>,
    text: Rc<str>,
    datum: Rc<dyn Any>,
    partial_eq: fn(&Value, &Value) -> bool,
    pub join: fn(&Value, &Value) -> Option<Value>,
}

impl Value {
    pub fn new<T: Datum>(datum: T) -> Self {
        Self {
            ty: type_of::<T>(),
            kind: T::KIND,
            priority: datum.priority(),
            keys: datum.keys().into(),
            announced_timer: datum.announced_timer().map(Rc::new),
            text: format!("{datum:?}").into(),
            datum: Rc::new(datum),
            partial_eq: |a, b| a.get::<T>() == b.get::<T>(),
            join: |older, newer| older.get::<T>().join(newer.get()).map(Self::new),
        }
    }

    pub fn get<T: Datum>(&self) -> &T {
        self.datum.downcast_ref().expect("values are filed by type")
    }

    /// The contract's equality, for data with at most one float: NaNs print alike, and zeros are `==`.
    pub fn equals(&self, other: &Self) -> bool {
        self.ty == other.ty && (self == other || (self.partial_eq)(self, other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The fact that a change of `S` becomes in the next tick.
#[derive(Clone, Debug, PartialEq)]
pub struct Mutation<S>(pub Option<S>, pub Option<S>);

impl<S> Mutation<S> {
    pub fn previous(&self) -> Option<&S> {
        self.0.as_ref()
    }

    pub fn next(&self) -> Option<&S> {
        self.1.as_ref()
    }
}

impl<S: Datum> Datum for Mutation<S> {
    const KIND: Kind = Kind::Bag;

    fn join(&self, newer: &Self) -> Option<Self> {
        let is_change = match [&self.0, &newer.1].map(|value| value.clone().map(Value::new)) {
            [Some(previous), Some(next)] => !super::writes::is_no_change(&previous, &next),
            [previous, next] => previous.is_some() || next.is_some(),
        };
        is_change.then(|| Self(self.0.clone(), newer.1.clone()))
    }
}
