//! A grid that the only writer keeps by hand. It records each change as it makes it.

use bevy_ecs::prelude::*;
use workloads::{Checksum, Engine};

use super::{Point, Radius, grid::Grid, record};
use crate::{Handles, Request, record_answer};

#[derive(Component)]
struct Position(Point);

pub struct Peer<G> {
    world: World,
    handles: Handles,
    positions: QueryState<&'static mut Position>,
    grid: G,
}

impl<G: Grid<Entity>> Engine<Radius> for Peer<G> {
    fn new(points: &Vec<Point>) -> Self {
        let mut world = World::new();
        let handles: Handles = world.spawn_batch(points.iter().copied().map(Position)).collect();
        let grid = G::of((0..).zip(points).map(|(index, &point)| (handles.handle(index), point)));
        Self { positions: world.query(), world, handles, grid }
    }

    fn tick(&mut self, requests: &[Request<Point>]) -> Checksum {
        let ((changes, questions), mut sum) = (Request::split(requests), Checksum::default());
        let (handles, mut positions) = (self.handles, self.positions.query_mut(&mut self.world));
        for (index, to) in changes {
            let entity = handles.handle(index);
            let Ok(mut position) = positions.get_mut(entity) else { continue };
            self.grid.shift(entity, std::mem::replace(&mut position.bypass_change_detection().0, to), to);
            record(index, to, &mut sum);
        }
        for (question, centre) in questions {
            record_answer(question, self.grid.sum_near(centre, |entity| handles.index(entity)), &mut sum);
        }
        sum
    }
}
