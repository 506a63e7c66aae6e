//! Spatial indexes, in two and three dimensions.

use cascade::{Point, index::SpatialIndex, prelude::*};
use cascade_tests::simulation;
use fastrand::Rng;

#[output]
struct Tile(#[index(spatial, cell = 4)] [i32; 2]);

#[output]
struct Spot(#[index(spatial, cell = 2.5)] (f64, f64, f64));

#[fact]
struct Step([i32; 2]);

#[fact]
struct Fly((f64, f64, f64));

#[committer]
fn step(step: &Step) -> Tile {
    Tile(step.0)
}

#[committer]
fn fly(fly: &Fly) -> Spot {
    Spot(fly.0)
}

fn sorted(entities: impl Iterator<Item = Entity>) -> Vec<Entity> {
    let mut entities = Vec::from_iter(entities);
    entities.sort();
    entities
}

#[test]
fn bounds_are_inclusive_and_cells_round_down() {
    let mut sim = simulation!(step);
    let [origin, edge, corner, negative] = [[0, 0], [3, 4], [3, 3], [-1, 0]].map(|at| sim.spawn(Tile(at)));
    let tiles = sim.state().index(Tile::NEAR_VALUE);
    assert_eq!(sorted(tiles.at(&[3, 4])), [edge]);
    assert_eq!(sorted(tiles.in_cell(&[1, 1])), [origin, corner]);
    assert_eq!(sorted(tiles.in_cell(&[-4, 3])), [negative]);
    assert_eq!(sorted(tiles.within_box(&[0, 0], &[3, 3])), [origin, corner]);
    assert_eq!(sorted(tiles.within_radius(&[0, 0], 5)), [origin, edge, corner, negative]);
    assert_eq!(sorted(tiles.within_radius(&[0, 0], 4.99)), [origin, corner, negative]);
    assert_eq!(sorted(tiles.within_radius(&[0, 0], 0)), [origin]);
}

#[test]
fn an_inverted_box_and_a_negative_radius_hold_nothing() {
    let mut sim = simulation!(step);
    sim.spawn(Tile([1, 1]));
    let tiles = sim.state().index(Tile::NEAR_VALUE);
    assert_eq!((tiles.within_box(&[2, 2], &[0, 0]).count(), tiles.within_radius(&[1, 1], -1).count()), (0, 0));
}

#[test]
fn the_ends_of_the_integers_are_places_like_any_other() {
    let mut sim = simulation!(step);
    let [low, high] = [[i32::MIN; 2], [i32::MAX; 2]].map(|at| sim.spawn(Tile(at)));
    let tiles = sim.state().index(Tile::NEAR_VALUE);
    assert_eq!(sorted(tiles.within_radius(&[i32::MAX; 2], 9)), [high]);
    assert_eq!(sorted(tiles.within_box(&[i32::MIN; 2], &[i32::MAX; 2])), [low, high]);
}

#[test]
fn nothing_is_near_a_nan_and_an_entity_can_leave_one() {
    let mut sim = simulation!(fly);
    let [lost, home] = [f64::NAN, 0.0].map(|x| sim.spawn(Spot((x, 0.0, 0.0))));
    let spots = sim.state().index(Spot::NEAR_VALUE);
    assert_eq!(sorted(spots.within_radius(&(0.0, 0.0, 0.0), f64::INFINITY)), [home]);
    assert_eq!(spots.at(&(f64::NAN, 0.0, 0.0)).chain(spots.within_radius(&(0.0, 0.0, 0.0), f64::NAN)).count(), 0);

    sim.emit(lost, Fly((-0.0, 0.0, 0.0)));
    sim.tick().unwrap();
    assert_eq!(sorted(sim.state().index(Spot::NEAR_VALUE).at(&(0.0, 0.0, 0.0))), [lost, home]);
}

#[test]
fn huge_coordinates_are_told_apart() {
    let mut sim = simulation!(fly);
    let [near, far, farthest, beyond] = [1e12, 1e200, f64::MAX, f64::INFINITY].map(|x| sim.spawn(Spot((x, 0.0, 0.0))));
    let spots = sim.state().index(Spot::NEAR_VALUE);
    assert_eq!(sorted(spots.at(&(f64::INFINITY, 0.0, 0.0))), [beyond]);
    assert_eq!(sorted(spots.within_box(&(1e13, 0.0, 0.0), &(f64::MAX, 0.0, 0.0))), [far, farthest]);
    assert_eq!(sorted(spots.within_radius(&(1e12, 0.0, 0.0), 1)), [near]);
}

#[test]
fn a_huge_radius_is_exact() {
    let mut sim = simulation!(fly);
    let [inside, ..] = [1e200, f64::MAX, f64::INFINITY].map(|x| sim.spawn(Spot((x, 0.0, 0.0))));
    assert_eq!(sorted(sim.state().index(Spot::NEAR_VALUE).within_radius(&(0.0, 0.0, 0.0), 1e250)), [inside]);
}

#[test]
fn a_nan_is_in_no_cell() {
    let mut sim = simulation!(fly);
    let [_, home] = [f64::NAN, 0.0].map(|x| sim.spawn(Spot((x, 0.0, 0.0))));
    let spots = sim.state().index(Spot::NEAR_VALUE);
    assert_eq!([0.0, f64::NAN].map(|x| sorted(spots.in_cell(&(x, 0.0, 0.0)))), [vec![home], vec![]]);
}

/// Spawns, moves and destroys at random, and compares each kind of look-up with a full scan.
fn compare_with_a_scan<S: cascade::Output, P: Point + Copy>(
    index: SpatialIndex<S, P>,
    position: fn(&S) -> P,
    random: fn(&mut Rng) -> P,
    send: fn(&mut Simulation, Entity, P),
) {
    let (mut sim, mut rng, mut hits) = (simulation!(step, fly), Rng::with_seed(4), 0);
    for _ in 0..40 {
        (0..30).for_each(|_| _ = sim.spawn(()));
        for entity in Vec::from_iter(sim.state().query::<Entity>()) {
            match rng.u8(..10) {
                0 => sim.destroy(entity),
                1..6 => send(&mut sim, entity, random(&mut rng)),
                _ => {}
            }
        }
        sim.tick().unwrap();

        let scan = |matches: &dyn Fn([f64; 3]) -> bool| {
            let all = sim.state().query::<(Entity, &S)>().iter();
            sorted(all.filter(|(_, output)| matches(position(output).coordinates())).map(|(entity, _)| entity))
        };
        for _ in 0..10 {
            let (view, from, to) = (sim.state().index(index), random(&mut rng), random(&mut rng));
            let (radius, low, high) = (rng.f64() * 15.0, from.coordinates(), to.coordinates());
            let distance = |at: [f64; 3]| (at[0] - low[0]).hypot(at[1] - low[1]).hypot(at[2] - low[2]);
            let near = scan(&|at| distance(at) <= radius);
            assert_eq!(sorted(view.within_radius(&from, radius)), near);
            let inside = scan(&|at| (0..3).all(|axis| low[axis] <= at[axis] && at[axis] <= high[axis]));
            assert_eq!(sorted(view.within_box(&from, &to)), inside);
            assert_eq!(sorted(view.at(&from)), scan(&|at| at == low));
            hits += near.len().min(inside.len());
        }
    }
    assert!(hits > 100, "only {hits} entities were found");
}

#[test]
fn an_integer_plane_equals_a_full_scan_after_random_ticks() {
    let random = |rng: &mut Rng| [rng.i32(-12..12), rng.i32(-12..12)];
    compare_with_a_scan(Tile::NEAR_VALUE, |tile| tile.0, random, |sim, entity, to| sim.emit(entity, Step(to)));
}

#[test]
fn crowded_cells_equal_a_full_scan_after_random_ticks() {
    let random = |rng: &mut Rng| [rng.i32(-1..4), rng.i32(0..4)];
    compare_with_a_scan(Tile::NEAR_VALUE, |tile| tile.0, random, |sim, entity, to| sim.emit(entity, Step(to)));
}

#[test]
fn a_float_space_equals_a_full_scan_after_random_ticks() {
    let random = |rng: &mut Rng| {
        <(f64, f64, f64)>::from([(); 3].map(|()| match rng.u8(..60) {
            0 => rng.choice([f64::NAN, f64::INFINITY, -1e30, 1e30]).unwrap(),
            _ => rng.f64() * 16.0 - 8.0,
        }))
    };
    compare_with_a_scan(Spot::NEAR_VALUE, |spot| spot.0, random, |sim, entity, to| sim.emit(entity, Fly(to)));
}

#[test]
fn the_order_of_an_answer_does_not_depend_on_history() {
    let places = [[0, 0], [1, 1], [5, 0], [2, 2], [-3, 1], [1, 0]];
    let (mut born, mut moved) = (simulation!(step), simulation!(step));
    let entities = places.map(|at| born.spawn(Tile(at)));
    assert_eq!(places.map(|_| moved.spawn(Tile([50, 50]))), entities);
    for (entity, at) in entities.into_iter().zip(places).rev() {
        moved.emit(entity, Step(at));
        moved.tick().unwrap();
    }
    let [born, moved] =
        [born, moved].map(|sim| Vec::from_iter(sim.state().index(Tile::NEAR_VALUE).within_box(&[-4, 0], &[7, 3])));
    assert_eq!((born.len(), &born), (places.len(), &moved));
}

#[test]
fn glam_vectors_are_fields_and_points() {
    use glam::{IVec2, Vec3};

    #[fact]
    struct Push(Vec3);

    #[output]
    struct Body {
        #[index(spatial)]
        at: Vec3,
        #[index(unique)]
        #[index(spatial)]
        chunk: IVec2,
    }

    #[committer]
    fn push(body: &Body, push: &Push) -> Body {
        Body { at: body.at + push.0, ..*body }
    }

    let mut sim = simulation!(push);
    let ball = sim.spawn(Body { at: Vec3::ZERO, chunk: IVec2::ONE });
    sim.emit_all([0.0, -0.0].map(|x| (ball, Push(Vec3::new(x, 0.0, 9.0)))));
    assert_eq!(sim.tick().unwrap().duplicates, 1);
    let state = sim.state();
    assert_eq!([8.9, 9.0].map(|radius| state.index(Body::NEAR_AT).within_radius(&Vec3::ZERO, radius).count()), [0, 1]);
    assert_eq!(state.index(Body::BY_CHUNK).get(&IVec2::ONE), Some(ball));
    assert!(state.index(Body::NEAR_CHUNK).at(&IVec2::ONE).eq([ball]));
}
