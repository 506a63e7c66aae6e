//! Hierarchical streaming and level of detail, along a road.
//!
//! The road is a tree of chunks. One near the camera splits in two, and one far from it drops all
//! that is below it. However far the camera jumps, the tree settles in one tick, so the renderer
//! never sees a gap or an overlap, and it hears only of the chunks that changed.
//!
//! Cars drive along the road. Their relevance is derived from where the camera is, so those far from it
//! are dormant and cost nothing, and the host never sets one.

use std::collections::BTreeMap;

use cascade::{Relevance, prelude::*};

use streaming::{CameraMoved, Chunk, Lod, Span};
use traffic::Car;

#[cascade::feature(include = [cascade::hierarchy])]
mod streaming {
    use cascade::{hierarchy::Parent, prelude::*};

    const SHORTEST: u32 = 16;

    /// A stretch of the road.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Span {
        pub start: u32,
        pub length: u32,
    }

    #[output]
    pub struct Chunk(pub Span);

    /// How a chunk is drawn. One that has split has none, as its children are drawn instead.
    #[output(affected_by = Chosen)]
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Lod {
        Full,
        Proxy,
    }

    /// Input, on the root.
    #[fact(set)]
    pub struct CameraMoved(pub u32);

    #[fact]
    struct Visit {
        camera: u32,
    }

    #[fact]
    struct Chosen(Option<Lod>);

    #[reduce_when(CameraMoved)]
    fn look(moves: Facts<CameraMoved>) -> Option<Visit> {
        Some(Visit { camera: moves.latest()?.0 })
    }

    /// Recurses down the tree, and only where the camera is near. It gets the `Chunk` of a newborn too.
    #[reducer(on = Visit)]
    fn refine(
        chunk: Entity,
        &Chunk(span): &Chunk,
        &Visit { camera }: &Visit,
        state: State,
        spawn: Spawn<(Chunk, Parent)>,
        visit: Emit<Visit>,
        destroy: Emit<Destroy>,
    ) -> Chosen {
        let children = || state.index(Parent::CHILDREN).get(&chunk);
        if camera.abs_diff(span.start + span.length / 2) > span.length {
            // The hierarchy destroys the children's descendants.
            children().for_each(|child| destroy.emit(child, Destroy));
            return Chosen(Some(Lod::Proxy));
        }
        if span.length <= SHORTEST {
            return Chosen(Some(Lod::Full));
        }
        let half = span.length / 2;
        for span in [Span { length: half, ..span }, Span { start: span.start + half, length: span.length - half }] {
            let loaded = children().find(|&child| state.get::<Chunk>(child).is_some_and(|child| child.0 == span));
            let child = loaded.unwrap_or_else(|| spawn.spawn((Chunk(span), Parent(chunk))));
            visit.emit(child, Visit { camera });
        }
        Chosen(None)
    }

    /// Choosing the same again is no mutation.
    #[committer]
    fn switch(chosen: &Chosen) -> Commit<Lod> {
        chosen.0.map_or(Commit::Remove, Commit::Set)
    }
}

#[cascade::feature]
mod traffic {
    use cascade::{Relevance, prelude::*};

    use super::{CameraMoved, ROAD};

    const SIGHT: u32 = 50;
    const EARSHOT: u32 = 150;

    #[output]
    pub struct Car(pub u32);

    #[output]
    struct Camera(u32);

    #[fact(bag)]
    struct Drive;

    #[committer(on = CameraMoved)]
    fn follow(camera: &mut Option<Camera>, moved: &CameraMoved) {
        *camera = Some(Camera(moved.0));
    }

    /// By the nearest camera. It is worked out again only when the car or a camera has moved.
    #[derived]
    fn matter(car: &Car, cameras: StateOf<Camera>) -> Relevance {
        match cameras.iter().map(|(_, camera)| camera.0.abs_diff(car.0)).min() {
            Some(distance @ ..SIGHT) => Relevance::Visible((EARSHOT - distance) as u16),
            Some(distance @ SIGHT..EARSHOT) => Relevance::Hidden((EARSHOT - distance) as u16),
            _ => Relevance::Dormant,
        }
    }

    #[reducer(each_tick)]
    fn think(_: &Car) -> Drive {
        Drive
    }

    #[committer(on = Drive)]
    fn drive(car: &mut Car) {
        car.0 = (car.0 + 1) % ROAD.length;
    }
}

#[cascade::schema(streaming, traffic)]
struct Game;

const ROAD: Span = Span { start: 0, length: 1024 };

/// The host: a simulation, and a renderer that knows only what mutations have told it.
struct Viewer {
    sim: Simulation,
    root: Entity,
    meshes: BTreeMap<Entity, (Span, Lod)>,
}

impl Viewer {
    fn new() -> Self {
        let mut sim = Simulation::new(Game);
        let root = sim.spawn(Chunk(ROAD));
        Self { sim, root, meshes: BTreeMap::new() }
    }

    /// Gives the number of meshes that were loaded, switched or unloaded.
    fn move_camera(&mut self, to: u32) -> Result<usize, TickError> {
        self.sim.emit(self.root, CameraMoved(to));
        self.sim.tick()?;
        for change in self.sim.mutations::<Lod>() {
            match change.next().zip(self.sim.get::<Chunk>(change.entity())) {
                Some((&lod, chunk)) => self.meshes.insert(change.entity(), (chunk.0, lod)),
                None => self.meshes.remove(&change.entity()),
            };
        }
        Ok(self.sim.mutations::<Lod>().len())
    }

    /// The meshes, from the start of the road.
    fn scene(&self) -> Vec<(Span, Lod)> {
        let mut scene: Vec<_> = self.meshes.values().copied().collect();
        scene.sort_by_key(|&(span, _)| span);
        scene
    }
}

fn main() -> Result<(), TickError> {
    let mut viewer = Viewer::new();
    let cars = Vec::from_iter((0..ROAD.length).step_by(32).map(|at| viewer.sim.spawn(Car(at))));
    for camera in [10, 11, 30, 1000, 5000] {
        let changes = viewer.move_camera(camera)?;
        let scene: Vec<String> = viewer.scene().iter().map(|(span, lod)| format!("{lod:?} {}", span.length)).collect();
        println!("camera at {camera}, {changes} changes: {}", scene.join(", "));
        let awake = cars.iter().filter(|&&car| viewer.sim.relevance(car) != Some(Relevance::Dormant));
        println!("  {} of {} cars are awake", awake.count(), cars.len());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_any_jump_the_meshes_cover_the_road_once_with_full_detail_at_the_camera() {
        let (mut viewer, mut rng) = (Viewer::new(), fastrand::Rng::with_seed(1));
        for _ in 0..100 {
            let camera = rng.u32(..ROAD.length);
            viewer.move_camera(camera).unwrap();
            let mut end = 0;
            for (span, lod) in viewer.scene() {
                assert_eq!(span.start, end, "camera at {camera}");
                end += span.length;
                assert!(lod == Lod::Full || !(span.start..end).contains(&camera), "camera at {camera}");
            }
            assert_eq!(end, ROAD.length);
        }
    }

    #[test]
    fn only_the_chunks_that_change_are_published() {
        let mut viewer = Viewer::new();
        let changes = [2, 3, 9].map(|camera| viewer.move_camera(camera).unwrap());
        // The first look loads seven meshes, and at 9 the second of them switches to full detail.
        assert_eq!(changes, [7, 0, 1]);
    }

    #[test]
    fn only_the_cars_near_the_camera_drive() {
        let mut viewer = Viewer::new();
        let cars = [0, 100, 900].map(|at| viewer.sim.spawn(Car(at)));
        // Each tick's calls go by where the camera was after the last.
        for camera in [0, 0, 0, 900, 900] {
            viewer.move_camera(camera).unwrap();
        }
        assert_eq!(cars.map(|car| viewer.sim.get::<Car>(car).unwrap().0), [3, 103, 901]);
        let relevances = cars.map(|car| viewer.sim.relevance(car).unwrap());
        assert_eq!(relevances, [Relevance::Dormant, Relevance::Dormant, Relevance::Visible(149)]);
    }

    #[test]
    fn leaving_unloads_the_whole_tree_in_one_tick() {
        let mut viewer = Viewer::new();
        viewer.move_camera(500).unwrap();
        assert!(viewer.sim.state().entity_count() > 20);
        viewer.move_camera(5000).unwrap();
        assert_eq!((viewer.sim.state().entity_count(), viewer.scene()), (1, vec![(ROAD, Lod::Proxy)]));
    }
}
