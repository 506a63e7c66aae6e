//! What a view can take after its output or event.

use std::{
    any::{TypeId, type_name},
    ops::Deref,
};

use super::scene::{Outputs, Scene};
use crate::{Entity, Output, Res, base::for_each_tuple, schema::TypeInfo, world::World};

/// A parameter of a [`View`](super::View) after its first.
///
/// | Parameter | Is | When it changes, the view is called again for |
/// |---|---|---|
/// | `Entity` | The subject | |
/// | `&T` | Another output of the subject | That subject and every viewer |
/// | [`Viewer`] | The viewer's entity | |
/// | [`OfViewer<T>`] | An output of the viewer's entity | That viewer and every subject |
/// | [`OfAny<T>`] | The `T` of any entity | Every subject and viewer |
/// | [`Res<T>`] | A resource | Every subject and viewer |
///
/// If the entity lacks a `&T` or an `OfViewer<T>`, the viewer sees nothing, unless the parameter is an `Option`. A
/// tuple of parameters is also a parameter.
pub trait ViewParam {
    #[doc(hidden)]
    type Item<'a>;
    /// The part of the parameter that is looked up once for all the subjects.
    #[doc(hidden)]
    type Prepared<'a>;

    #[doc(hidden)]
    fn declare(_: &mut Reads) {}
    #[doc(hidden)]
    fn prepare(scene: Scene<'_>, viewer: Entity) -> Option<Self::Prepared<'_>>;
    #[doc(hidden)]
    fn fetch<'a>(prepared: &Self::Prepared<'a>, subject: Entity) -> Option<Self::Item<'a>>;
}

/// All that a view reads.
#[derive(Default)]
pub struct Reads {
    pub(crate) of_subject: Vec<&'static TypeInfo>,
    pub(crate) of_viewer: Vec<&'static TypeInfo>,
    /// The viewer's outputs that say where it is and how far it sees.
    pub(crate) of_place: Vec<&'static TypeInfo>,
    pub(crate) of_any: Vec<&'static TypeInfo>,
    pub(crate) resources: Vec<Resource>,
    /// Whether the function can tell viewers apart.
    pub(crate) has_viewer: bool,
}

pub(crate) struct Resource {
    pub id: TypeId,
    pub name: &'static str,
    pub is_in: fn(&World) -> bool,
}

impl Reads {
    /// All the outputs that the view reads, of any entity.
    pub(crate) fn types(&self) -> impl Iterator<Item = &'static TypeInfo> {
        [&self.of_subject, &self.of_viewer, &self.of_place, &self.of_any].into_iter().flatten().copied()
    }
}

/// The entity that a client sees the world as. It need not be alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Viewer(pub Entity);

/// An output of the viewer's entity. It derefs to `T`.
#[derive(Debug)]
pub struct OfViewer<'a, T>(&'a T);

crate::base::copy!([T] OfViewer<'_, T>);

impl<'a, T> OfViewer<'a, T> {
    /// Wraps `value`, so that a test can call a view as the function that it is.
    pub fn new(value: &'a T) -> Self {
        Self(value)
    }
}

impl<T> Deref for OfViewer<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0
    }
}

/// The `T` of any entity, such as the phase on [`Entity::GLOBAL`]. It suits an output that seldom changes.
pub struct OfAny<'a, T>(Outputs<'a, T>);

crate::base::copy!([T] OfAny<'_, T>);

impl<'a, T: Output> OfAny<'a, T> {
    /// The entity's `T`, if it has one.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&'a T> {
        self.0.get(entity)
    }
}

impl ViewParam for Entity {
    type Item<'a> = Self;
    type Prepared<'a> = ();

    fn prepare(_: Scene<'_>, _: Entity) -> Option<()> {
        Some(())
    }

    #[inline]
    fn fetch<'a>((): &Self::Prepared<'a>, subject: Entity) -> Option<Self::Item<'a>> {
        Some(subject)
    }
}

impl<T: Output> ViewParam for &T {
    type Item<'a> = &'a T;
    type Prepared<'a> = Outputs<'a, T>;

    fn declare(reads: &mut Reads) {
        reads.of_subject.push(T::INFO);
    }

    fn prepare(scene: Scene<'_>, _: Entity) -> Option<Outputs<'_, T>> {
        Some(scene.outputs())
    }

    #[inline]
    fn fetch<'a>(values: &Self::Prepared<'a>, subject: Entity) -> Option<Self::Item<'a>> {
        values.get(subject)
    }
}

/// The parameters that are the same for every subject.
macro_rules! constant {
    ($([$($generics:tt)*] $type:ty => $item:ty, |$reads:ident| $declare:expr, |$scene:pat_param, $viewer:pat_param| $prepare:expr;)*) => {$(
        impl<$($generics)*> ViewParam for $type {
            type Item<'a> = $item;
            type Prepared<'a> = $item;

            fn declare($reads: &mut Reads) {
                $declare;
            }

            fn prepare($scene: Scene<'_>, $viewer: Entity) -> Option<Self::Prepared<'_>> {
                $prepare
            }

            #[inline]
            fn fetch<'a>(prepared: &Self::Prepared<'a>, _: Entity) -> Option<Self::Item<'a>> {
                Some(*prepared)
            }
        }
    )*};
}

constant! {
    [] Viewer => Viewer, |reads| reads.has_viewer = true, |_, viewer| Some(Viewer(viewer));
    [T: Output] OfViewer<'_, T> => OfViewer<'a, T>,
        |reads| { reads.of_viewer.push(T::INFO); reads.has_viewer = true },
        |scene, viewer| scene.outputs().get(viewer).map(OfViewer);
    [T: Output] OfAny<'_, T> => OfAny<'a, T>, |reads| reads.of_any.push(T::INFO), |scene, _| Some(OfAny(scene.outputs()));
    [T: Send + Sync + 'static] Res<'_, T> => Res<'a, T>,
        |reads| reads.resources.push(Resource {
            id: TypeId::of::<T>(),
            name: type_name::<T>(),
            is_in: |world| world.resources.get::<T>().is_some(),
        }),
        |scene, _| scene.world.resources.get().map(Res::new);
}

impl<P: ViewParam> ViewParam for Option<P> {
    type Item<'a> = Option<P::Item<'a>>;
    type Prepared<'a> = Option<P::Prepared<'a>>;

    fn declare(reads: &mut Reads) {
        P::declare(reads);
    }

    fn prepare(scene: Scene<'_>, viewer: Entity) -> Option<Self::Prepared<'_>> {
        Some(P::prepare(scene, viewer))
    }

    #[inline]
    fn fetch<'a>(prepared: &Self::Prepared<'a>, subject: Entity) -> Option<Self::Item<'a>> {
        Some(prepared.as_ref().and_then(|prepared| P::fetch(prepared, subject)))
    }
}

macro_rules! tuples {
    ($($P:ident $index:tt),*) => {
        impl<$($P: ViewParam),*> ViewParam for ($($P,)*) {
            type Item<'a> = ($($P::Item<'a>,)*);
            type Prepared<'a> = ($($P::Prepared<'a>,)*);

            fn declare(_reads: &mut Reads) {
                $($P::declare(_reads);)*
            }

            fn prepare(_scene: Scene<'_>, _viewer: Entity) -> Option<Self::Prepared<'_>> {
                Some(($($P::prepare(_scene, _viewer)?,)*))
            }

            #[inline]
            fn fetch<'a>(_prepared: &Self::Prepared<'a>, _subject: Entity) -> Option<Self::Item<'a>> {
                Some(($($P::fetch(&_prepared.$index, _subject)?,)*))
            }
        }
    };
}

for_each_tuple!(tuples);
