//! Bevy's own vectors, directions and rectangles as fields.

use bevy_math::{Affine3, CompassOctant, Dir4, prelude::*};
use cascade::{SaveFormat, prelude::*};
use serde::{Deserialize, Serialize};

#[output]
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Position(#[index(spatial)] Vec3);

#[output]
#[derive(Serialize, Deserialize)]
struct Tile(#[index(spatial)] IVec2);

#[output]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Body {
    rotations: (Quat, Rot2),
    poses: (Isometry2d, Isometry3d),
    matrices: (Mat3A, Mat4, Affine3),
    directions: Option<(Dir2, Dir3, Dir3A, Dir4)>,
    bounds: (Rect, IRect, URect),
    heading: Option<CompassOctant>,
}

#[fact(set)]
struct Push(Vec3);

#[committer(on = Push)]
fn push(at: &mut Position, push: &Push) {
    at.0 += push.0;
}

#[cascade::schema(push, Tile, Body)]
struct Game;

/// Each differs from the default, and from the others, in one part.
fn bodies() -> Vec<Body> {
    let changes: [fn(&mut Body); 17] = [
        |_| {},
        |body| body.rotations.0 = Quat::from_rotation_y(0.3),
        |body| body.rotations.1 = Rot2::radians(0.3),
        |body| body.rotations.1 = Rot2::radians(-0.3),
        |body| body.poses.0.rotation = Rot2::radians(0.3),
        |body| body.poses.0.translation.y = 0.1,
        |body| body.poses.1.rotation = Quat::from_rotation_y(0.3),
        |body| body.poses.1.translation.z = 0.1,
        |body| body.matrices.0.z_axis.x = 0.1,
        |body| body.matrices.1.w_axis.x = 0.1,
        |body| body.matrices.2.translation.x = 0.1,
        |body| body.directions = Some((Dir2::X, Dir3::X, Dir3A::X, Dir4::X)),
        |body| body.directions = Some((Dir2::X, Dir3::new(vec3(1.0, 2.0, 3.0)).unwrap(), Dir3A::X, Dir4::X)),
        |body| body.bounds.0.max.x = 0.1,
        |body| body.bounds.1.min.y = -1,
        |body| body.bounds.2.max.y = 1,
        |body| body.heading = Some(CompassOctant::North),
    ];
    Vec::from_iter(changes.map(|change| {
        let mut body = Body::default();
        change(&mut body);
        body
    }))
}

#[test]
fn equal_vectors_collapse_and_the_spatial_index_follows_a_move() {
    let mut sim = Simulation::new(Game);
    let ball = sim.spawn((Position(Vec3::ZERO), Tile(ivec2(3, 4))));
    sim.emit_all([Vec3::Z * 9.0, Vec3::Z * 9.0, Vec3::X].map(|force| (ball, Push(force))));
    assert_eq!(sim.tick().unwrap().duplicates, 1);

    let near = |point: Vec3| Vec::from_iter(sim.state().index(Position::NEAR_VALUE).within_radius(&point, 0.5));
    assert_eq!((near(vec3(1.0, 0.0, 9.0)), near(Vec3::X)), (vec![ball], vec![]));
    let tiles = |radius: f64| sim.state().index(Tile::NEAR_VALUE).within_radius(&IVec2::ZERO, radius).count();
    assert_eq!((tiles(4.9), tiles(5.1)), (0, 1));
}

#[test]
fn every_part_is_saved_and_hashed() {
    let mut hashes = std::collections::BTreeSet::new();
    for body in bodies() {
        let mut sim = Simulation::new(Game);
        let ball = sim.spawn((body, Position(vec3(0.1, 2.0, -3.0))));
        assert!(hashes.insert(sim.state_hash().unwrap()), "{body:?}");
        for format in [SaveFormat::Binary, SaveFormat::Json] {
            let mut loaded = Simulation::new(Game);
            loaded.load(&sim.save(format).unwrap()).unwrap();
            assert_eq!(loaded.get(ball), Some(&body));
            assert_eq!(loaded.state_hash(), sim.state_hash());
            assert!(loaded.state().index(Position::NEAR_VALUE).within_radius(&vec3(0.0, 2.0, -3.0), 0.5).eq([ball]));
        }
    }
}
