//! Indexes. The model keeps none: each look-up goes over all the entities.

use std::{fmt::Debug, marker::PhantomData};

use cascade::{
    Entity,
    index::{MultiIndex, SpatialIndex, UniqueIndex},
};

use super::{Outputs, State, Type, Value, type_of};

/// An indexed field. The type of the engine's constant names the index, so an output's indexes must differ in it.
#[derive(Clone, PartialEq)]
pub enum Key {
    Unique(Type, String),
    Shared(Type, String),
    Spatial { index: Type, point: Vec<f64>, cell: f64 },
}

impl Key {
    pub fn unique<S, K: Debug>(key: &K) -> Self {
        Self::Unique(type_of::<UniqueIndex<S, K>>(), format!("{key:?}"))
    }

    pub fn shared<S, K: Debug>(key: &K) -> Self {
        Self::Shared(type_of::<MultiIndex<S, K>>(), format!("{key:?}"))
    }

    pub fn spatial<S, P: Point>(point: &P, cell: f64) -> Self {
        Self::Spatial { index: type_of::<SpatialIndex<S, P>>(), point: point.coordinates(), cell }
    }

    /// By slot.
    pub fn holders(&self, outputs: &Outputs) -> Vec<Entity> {
        entities_where(outputs, |key| key == self)
    }
}

pub fn unique_keys(output: &Value) -> impl Iterator<Item = &Key> {
    output.keys.iter().filter(|key| matches!(key, Key::Unique(..)))
}

fn entities_where(outputs: &Outputs, matches: impl Fn(&Key) -> bool) -> Vec<Entity> {
    let found = outputs.iter().filter(|(_, held)| held.values().any(|output| output.keys.iter().any(&matches)));
    let mut entities = Vec::from_iter(found.map(|(&entity, _)| entity));
    entities.sort_by_key(|entity| entity.slot());
    entities
}

pub trait Point {
    fn coordinates(&self) -> Vec<f64>;
}

impl<T: Copy + Into<f64>, const N: usize> Point for [T; N] {
    fn coordinates(&self) -> Vec<f64> {
        self.map(Into::into).to_vec()
    }
}

/// The look-ups of the index `I`.
pub struct IndexView<'a, I>(pub State<'a>, pub PhantomData<I>);

impl<S, K: Debug> IndexView<'_, UniqueIndex<S, K>> {
    pub fn get(&self, key: &K) -> Option<Entity> {
        Key::unique::<S, K>(key).holders(self.0.outputs).pop()
    }
}

impl<S, K: Debug> IndexView<'_, MultiIndex<S, K>> {
    pub fn get(&self, key: &K) -> std::vec::IntoIter<Entity> {
        Key::shared::<S, K>(key).holders(self.0.outputs).into_iter()
    }
}

impl<S, P: Point> IndexView<'_, SpatialIndex<S, P>> {
    pub fn at(&self, point: &P) -> Vec<Entity> {
        let wanted = point.coordinates();
        self.search(|point, _| point == wanted)
    }

    pub fn in_cell(&self, point: &P) -> Vec<Entity> {
        let wanted = point.coordinates();
        self.search(|point, cell| point.iter().zip(&wanted).all(|(a, b)| (a / cell).floor() == (b / cell).floor()))
    }

    pub fn within_box(&self, min: &P, max: &P) -> Vec<Entity> {
        let (min, max) = (min.coordinates(), max.coordinates());
        self.search(|point, _| (0..point.len()).all(|axis| min[axis] <= point[axis] && point[axis] <= max[axis]))
    }

    pub fn within_radius(&self, centre: &P, radius: impl Into<f64>) -> Vec<Entity> {
        let (centre, radius) = (centre.coordinates(), radius.into());
        self.search(|point, _| point.iter().zip(&centre).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt() <= radius)
    }

    /// `accepts` gets a point and the side of a cell.
    fn search(&self, accepts: impl Fn(&[f64], f64) -> bool) -> Vec<Entity> {
        self.0.world.shuffled(entities_where(self.0.outputs, |key| match key {
            Key::Spatial { index, point, cell } => *index == type_of::<SpatialIndex<S, P>>() && accepts(point, *cell),
            _ => false,
        }))
    }
}
