//! A view's radius, through a spatial index.

use std::sync::Arc;

use super::{Reads, Scene, Subject};
use crate::{
    Entity, Output, Point, State,
    schema::TypeInfo,
    world::{SpatialIndex, SpatialView},
};

/// Limits a view to the subjects within a radius of the viewer, for
/// [`view_near`](crate::remote::ProtocolBuilder::view_near). The viewer and the subject must both have the output that
/// the spatial index is on.
///
/// A view could compare the positions itself, but then each move of a viewer would call the view for every entity in
/// the world. With `Near`, the index finds the entities that have come into range or left it.
#[derive(Clone)]
pub struct Near {
    position: &'static TypeInfo,
    /// The output that the radius comes from.
    sight: Option<&'static TypeInfo>,
    reach: Arc<dyn Reach>,
}

impl Near {
    /// The viewer sees subjects within `radius`, as [`SpatialView::within_radius`] measures it.
    pub fn new<S: Output, P: Point>(index: SpatialIndex<S, P>, radius: impl Into<f64>) -> Self {
        let radius = radius.into();
        Self {
            position: S::INFO,
            sight: None,
            reach: Arc::new(Circle { index, radius: move |_: Scene<'_>, _| Some(radius) }),
        }
    }

    /// The viewer sees subjects within a radius that is computed from its own output `T`. A viewer without a `T` sees
    /// none.
    pub fn by<S: Output, P: Point, T: Output, R: Into<f64>>(
        index: SpatialIndex<S, P>,
        radius: impl Fn(&T) -> R + Send + Sync + 'static,
    ) -> Self {
        let radius = move |scene: Scene<'_>, viewer| scene.outputs::<T>().get(viewer).map(|sight| radius(sight).into());
        Self { position: S::INFO, sight: Some(T::INFO), reach: Arc::new(Circle { index, radius }) }
    }

    pub(super) fn declare(&self, reads: &mut Reads) {
        reads.of_subject.push(self.position);
        reads.of_place.extend([self.position].into_iter().chain(self.sight));
    }

    /// Visits the entities in range, and perhaps spawns that are not published yet.
    pub(crate) fn around(&self, scene: Scene<'_>, viewer: Entity, visit: &mut dyn FnMut(Entity)) {
        self.reach.around(scene, viewer, visit);
    }

    /// Adds to `nearby` those of `subjects` that are in range.
    pub(super) fn filter(&self, scene: Scene<'_>, viewer: Entity, subjects: &[Subject], nearby: &mut Vec<Subject>) {
        self.reach.filter(scene, viewer, subjects, nearby);
    }
}

trait Reach: Send + Sync {
    fn around(&self, scene: Scene<'_>, viewer: Entity, visit: &mut dyn FnMut(Entity));
    fn filter(&self, scene: Scene<'_>, viewer: Entity, subjects: &[Subject], nearby: &mut Vec<Subject>);
}

struct Circle<S, P, F> {
    index: SpatialIndex<S, P>,
    radius: F,
}

impl<S: Output, P: Point, F: Fn(Scene<'_>, Entity) -> Option<f64>> Circle<S, P, F> {
    /// The index, the viewer's position and its radius.
    fn of<'a>(&self, scene: Scene<'a>, viewer: Entity) -> Option<(SpatialView<'a, S, P>, &'a P, f64)> {
        let index = State { world: scene.world }.index(self.index);
        let centre = index.point_of(scene.outputs().get(viewer)?);
        Some((index, centre, (self.radius)(scene, viewer)?))
    }
}

impl<S: Output, P: Point, F: Fn(Scene<'_>, Entity) -> Option<f64> + Send + Sync> Reach for Circle<S, P, F> {
    fn around(&self, scene: Scene<'_>, viewer: Entity, visit: &mut dyn FnMut(Entity)) {
        if let Some((index, centre, radius)) = self.of(scene, viewer) {
            index.within_radius(centre, radius).for_each(visit);
        }
    }

    fn filter(&self, scene: Scene<'_>, viewer: Entity, subjects: &[Subject], nearby: &mut Vec<Subject>) {
        let Some((index, centre, radius)) = self.of(scene, viewer) else { return };
        let (positions, is_within) =
            (scene.outputs::<S>(), SpatialView::<S, P>::is_within(centre.coordinates(), radius));
        let is_near = |at| is_within(index.point_of(at).coordinates());
        nearby.extend(subjects.iter().filter(|subject| positions.get(subject.entity).is_some_and(is_near)));
    }
}
