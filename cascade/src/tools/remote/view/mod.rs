//! Views: the functions that say what a viewer sees.

mod near;
mod param;
mod scene;

pub use near::Near;
use param::Reads;
pub use param::{OfAny, OfViewer, ViewParam, Viewer};
pub(super) use scene::{Departed, Scene};

use std::any::type_name;

use serde::{Serialize, de::DeserializeOwned};

use super::value::Wire;
use crate::{
    Entity, Event, Output,
    base::for_each_tuple,
    schema::{IsOutput, TypeInfo},
    storage::Borrowed,
};

/// A pure function that says what a viewer sees of an output or an event.
///
/// Its first parameter is a reference to that output or event, whose entity is the *subject*. The others are
/// [`ViewParam`]s, through which it reads everything else. From them the server knows when to call the view again.
///
/// | It returns | The viewer sees |
/// |---|---|
/// | `bool` | The value itself, or nothing |
/// | `V` | This value in its place |
/// | `Option<V>` | This value, or nothing |
///
/// In a view of an output, `V` must be an output, and in a view of an event, an event. The server's schema need not
/// know `V`. The type that the viewer sees must have serde's traits.
///
/// An event's view is called when its tick commits. An entity that the tick has destroyed still has the last value
/// of each of its outputs.
///
/// ```
/// # use cascade::{prelude::*, remote::{Protocol, Viewer}};
/// # use serde::{Deserialize, Serialize};
/// # #[output] #[derive(Serialize, Deserialize)] struct Hand(Vec<u8>);
/// # #[output] #[derive(Serialize, Deserialize)] struct HandSize(usize);
/// # #[cascade::schema(Hand)] struct Game;
/// fn own_hand(_: &Hand, holder: Entity, viewer: Viewer) -> bool {
///     holder == viewer.0
/// }
///
/// fn hand_size(hand: &Hand) -> HandSize {
///     HandSize(hand.0.len())
/// }
///
/// let protocol = Protocol::builder(Game).view(own_hand).view(hand_size).build()?;
/// # Ok::<(), cascade::remote::ProtocolError>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a view",
    label = "expected a view",
    note = "a view first takes `&S`, where `S` is an output or an event",
    note = "then it may take `Entity`, `&T`, `Viewer`, `OfViewer<T>`, `OfAny<T>`, `Res<T>`, or an `Option` or a tuple of those",
    note = "it returns `bool`, `V` or `Option<V>`, where `V` is of the same kind as `S`",
    note = "what it shows, `S` or `V`, must implement `Serialize` and `Deserialize`"
)]
pub trait View<Signature>: Send + Sync + 'static {
    #[doc(hidden)]
    fn describe(self) -> ViewRule;
}

/// What a view is asked about.
#[derive(Clone, Copy)]
pub struct Subject {
    pub(super) entity: Entity,
    /// The subject's slot, or for an event the event's row.
    pub(super) key: u32,
}

/// A callback that gets each subject of which the viewer sees something, in order.
pub(super) type See<'a> = dyn FnMut(Subject, Borrowed<'_>) + 'a;
type Evaluate = dyn Fn(Scene<'_>, Entity, &[Subject], &mut See<'_>) + Send + Sync;

/// A type-erased view.
pub struct ViewRule {
    pub(super) name: &'static str,
    /// The output or event that it is a view of.
    pub(super) source: &'static TypeInfo,
    /// The functions that send the type which the view shows.
    pub(super) wire: Wire,
    pub(super) reads: Reads,
    /// Whether two viewers who both see a subject may see different values.
    pub(super) is_personal: bool,
    pub(super) near: Option<Near>,
    evaluate: Box<Evaluate>,
}

impl ViewRule {
    fn new<S: Source<K>, P: ViewParam + 'static, R: Shown<S, K, M>, K, M>(
        name: &'static str,
        call: impl for<'a> Fn(&'a S, P::Item<'a>) -> R + Send + Sync + 'static,
    ) -> Self {
        let mut reads = Reads::default();
        reads.of_subject.extend(S::INFO.output().map(|_| S::INFO));
        P::declare(&mut reads);
        let evaluate: Box<Evaluate> = Box::new(move |scene, viewer, subjects, see| {
            let (values, Some(params)) = (S::values(scene), P::prepare(scene, viewer)) else { return };
            for &subject in subjects {
                let Some(value) = values(subject) else { continue };
                if let Some(params) = P::fetch(&params, subject.entity) {
                    call(value, params).show(value, |shown| see(subject, shown));
                }
            }
        });
        let is_personal = R::IS_MADE && reads.has_viewer;
        Self { name, source: S::INFO, wire: R::wire(), reads, is_personal, near: None, evaluate }
    }

    pub(super) fn near(mut self, near: Near) -> Self {
        near.declare(&mut self.reads);
        Self { near: Some(near), ..self }
    }

    pub(super) fn is_event(&self) -> bool {
        self.source.output().is_none()
    }

    /// Tells `see` what `viewer` sees of `subjects`. `nearby` is scratch space.
    pub(super) fn look(
        &self,
        scene: Scene<'_>,
        viewer: Entity,
        subjects: &[Subject],
        nearby: &mut Vec<Subject>,
        see: &mut See<'_>,
    ) {
        let Some(near) = &self.near else { return (self.evaluate)(scene, viewer, subjects, see) };
        nearby.clear();
        near.filter(scene, viewer, subjects, nearby);
        (self.evaluate)(scene, viewer, nearby, see);
    }
}

macro_rules! views {
    ($($P:ident $index:tt),*) => {
        #[diagnostic::do_not_recommend]
        impl<Function, S, R, Kind, Mode, $($P),*> View<(fn(&S, $($P),*) -> R, Kind, Mode)> for Function
        where
            // The first bound infers the parameters' types, and the second lets them borrow from the world.
            Function: Fn(&S, $($P),*) -> R + for<'a> Fn(&'a S, $($P::Item<'a>),*) -> R + Send + Sync + 'static,
            S: Source<Kind>,
            R: Shown<S, Kind, Mode>,
            $($P: ViewParam + 'static,)*
        {
            fn describe(self) -> ViewRule {
                // A direct call could not choose between the two bounds.
                fn call<S, R, $($P),*>(view: &impl Fn(S, $($P),*) -> R, value: S, _params: ($($P,)*)) -> R {
                    view(value, $(_params.$index),*)
                }
                ViewRule::new::<S, ($($P,)*), R, Kind, Mode>(type_name::<Function>(), move |value, params| {
                    call::<&S, R, $($P::Item<'_>),*>(&self, value, params)
                })
            }
        }
    };
}

for_each_tuple!(views);

/// The kind of an event, as [`IsOutput`] is that of an output.
pub enum IsEvent {}

/// An output or an event. Being a type argument, `Kind` lets the two blanket impls coexist.
pub trait Source<Kind>: Sized + 'static {
    const INFO: &'static TypeInfo;

    fn values<'a>(scene: Scene<'a>) -> impl Fn(Subject) -> Option<&'a Self>;
}

impl<S: Output> Source<IsOutput> for S {
    const INFO: &'static TypeInfo = <S as crate::schema::Data>::INFO;

    fn values<'a>(scene: Scene<'a>) -> impl Fn(Subject) -> Option<&'a S> {
        let values = scene.outputs::<S>();
        move |subject| values.get(subject.entity)
    }
}

impl<E: Event> Source<IsEvent> for E {
    const INFO: &'static TypeInfo = <E as Event>::INFO;

    fn values<'a>(scene: Scene<'a>) -> impl Fn(Subject) -> Option<&'a E> {
        let values = scene.events::<E>();
        move |subject| values.get(subject.key as usize)
    }
}

/// What a view of `S` can return. The type argument `Mode` lets the blanket impls coexist.
pub trait Shown<S, Kind, Mode> {
    /// Whether the view shows a value that it makes, as opposed to the `S` itself.
    const IS_MADE: bool = true;

    fn wire() -> Wire;
    fn show(self, value: &S, see: impl FnOnce(Borrowed<'_>));
}

pub enum Whole {}
pub enum Always {}
pub enum Sometimes {}

impl<S: Source<K> + Serialize + DeserializeOwned, K> Shown<S, K, Whole> for bool {
    const IS_MADE: bool = false;

    fn wire() -> Wire {
        Wire::of::<S>(S::INFO)
    }

    #[inline]
    fn show(self, value: &S, see: impl FnOnce(Borrowed<'_>)) {
        if self {
            see(Borrowed::new(value, &S::INFO.shape));
        }
    }
}

impl<S, V: Source<K> + Serialize + DeserializeOwned, K> Shown<S, K, Always> for V {
    fn wire() -> Wire {
        Wire::of::<V>(V::INFO)
    }

    #[inline]
    fn show(self, _: &S, see: impl FnOnce(Borrowed<'_>)) {
        see(Borrowed::new(&self, &V::INFO.shape));
    }
}

impl<S, V: Shown<S, K, Always>, K> Shown<S, K, Sometimes> for Option<V> {
    fn wire() -> Wire {
        V::wire()
    }

    #[inline]
    fn show(self, value: &S, see: impl FnOnce(Borrowed<'_>)) {
        if let Some(shown) = self {
            shown.show(value, see);
        }
    }
}
